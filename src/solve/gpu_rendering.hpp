#pragma once

#include "plan/plan.hpp"

namespace cairn {

/// Whether a glob names the processor or, if it is a generic one, any of its members.
bool is_listed_in(const Strings& globs, const GpuProcessor& processor);

/// Whether the package supports the processor, and its device compiler knows it.
bool can_be_built_for(const Plan& plan, const Node& node, const GpuProcessor& processor);

/// `wanted`, and the package's own list if `upstream`, in the form that its build takes. Whatever has to change on the
/// way is noted in the plan, which must hold the node's dependencies.
GpuTargets render_gpu_targets(Plan& plan, const Node& node, GpuTargets wanted, bool upstream);

}  // namespace cairn
