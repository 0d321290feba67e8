#pragma once

#include "base/process.hpp"

namespace cairn {

/// Runs the steps that cairn asks for over `link`, one by one, until it hangs up. Relays each one's output, and reports
/// its end once no descendant is left.
///
/// On SIGTERM, or when cairn hangs up, however it came to that, the step is asked to stop before it is killed: that is
/// when make deletes the targets it was writing.
void supervise(const Descriptor& link, const Environment& environment);

}  // namespace cairn
