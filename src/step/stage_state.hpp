#pragma once

#include "step/control.hpp"

namespace cairn {

/// A build may go on only from a tree that is just as an orderly end left it. After any other end, no one knows which
/// file was being written; and what has changed since is not what the package's hash stands for.
enum class StageState { unknown, changed, intact };

/// Notes the name, size and times of each file in the stage's source, resources and build directories.
void record_stage_state(const Control& control);
/// Compares the stage with that record, and removes the record.
StageState take_stage_state(const Control& control);

}  // namespace cairn
