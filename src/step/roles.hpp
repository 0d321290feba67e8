#pragma once

#include "base/process.hpp"
#include "step/compiler_call.hpp"
#include "step/control.hpp"

// What cairn-step can act as. Each role has a file of its own.

namespace cairn {

/// Runs the steps that cairn asks for over `link`, one by one, until it hangs up. Relays each one's output, and reports
/// its end once no descendant is left.
///
/// On SIGTERM, or when cairn hangs up, however it came to that, the step is asked to stop before it is killed: that is
/// when make deletes the targets it was writing.
void supervise(const Descriptor& link, const Environment& environment);

/// Runs a compiler for a build: once the pool admits it, through the compiler cache if there is one, and with its
/// output on record as unfinished until it is whole. Returns the compiler's status.
int run_compile_job(const CompilerCall& call, const Control& control, const Environment& environment);

/// Stands in for the libtool script that is the first word. The script takes longer to start than most C files take to
/// compile, so a plain compile for a shared library is done here; everything else is handed to it.
int run_libtool(const Strings& words, const Environment& environment);

/// The words without their `-jN` in any spelling, which would bypass the pool. `-j1` asks for order, and stays.
Strings without_job_count(const Strings& words);

/// Becomes make, drawing on the pool even where a parent has closed the descriptors or named a job count.
[[noreturn]] void become_make(const Strings& words, const Control& control, Environment environment);

/// Runs Ninja, which before 1.13 knows no jobserver, with as many slots as the pool can spare as it starts.
int run_ninja(const Strings& words, const Control& control, const Environment& environment);

}  // namespace cairn
