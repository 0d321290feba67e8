#pragma once

#include "base/process.hpp"
#include "step/control.hpp"

namespace cairn {

/// The words without their `-jN` in any spelling, which would bypass the pool. `-j1` asks for order, and stays.
Strings without_job_count(const Strings& words);

/// Becomes make, drawing on the pool even where a parent has closed the descriptors or named a job count.
[[noreturn]] void become_make(const Strings& words, const Control& control, Environment environment);

/// Runs Ninja, which before 1.13 knows no jobserver, with as many slots as the pool can spare as it starts.
int run_ninja(const Strings& words, const Control& control, const Environment& environment);

}  // namespace cairn
