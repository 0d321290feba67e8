#pragma once

#include "base/text.hpp"

namespace cairn {

/// Runs the command line, without the program's name, and returns the exit status.
int run_command_line(const Strings& arguments);

}  // namespace cairn
