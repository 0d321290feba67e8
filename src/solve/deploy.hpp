#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "plan/deployment.hpp"
#include "solve/conflict.hpp"
#include "solve/stack_file.hpp"

namespace cairn {

class Catalog;

using SolveSpecs = std::function<std::variant<Plan, Conflict>(const std::vector<Spec>&)>;

/// Refuses a partition whose spec has a variant that none of its packages knows, or an unknown dependency.
void check_partitions(const StackFile& file, const Catalog& catalog);

/// Plans the file's entries for each of its partitions, or once if it has none. A conflict is thrown.
Deployment plan_deployment(const StackFile& file, const Catalog& catalog, const SolveSpecs& solve);

}  // namespace cairn
