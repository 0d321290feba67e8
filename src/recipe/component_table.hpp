#pragma once

#include <string>

#include "recipe/catalog.hpp"

namespace cairn {

/// The Markdown page of every package and version, whether it is tested, and what its build was measured to cost.
std::string component_table(const Catalog& catalog);

}  // namespace cairn
