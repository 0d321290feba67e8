/* The release of ROCm that this stack is. */
#pragma once
