#pragma once

#include <string>

#include "recipe/catalog.hpp"

namespace cairn {

/// The Markdown page of what is tested, with the measured cost of its build, and of what is not.
std::string component_table(const Catalog& catalog);

}  // namespace cairn
