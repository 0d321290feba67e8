#!/bin/sh
# hipcc and CMake build for what this prints when they are given no target. A login node has no GPU to ask.
targets='{amdgpu_target}'
IFS=,
for target in $targets; do echo "$target"; done
