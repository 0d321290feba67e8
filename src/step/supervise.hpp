#pragma once

#include "base/process.hpp"

namespace cairn {

/// Runs one step of a build, relays its output and returns its status once no descendant is left.
///
/// On SIGTERM, or when the reader of the output dies, however it died, the step is asked to stop before it is killed:
/// that is when make deletes the targets it was writing.
int supervise(const Invocation& step);

}  // namespace cairn
