#pragma once

#include "base/files.hpp"
#include "impact/impact.hpp"

namespace cairn {

/// An item for each program and library under `top`, were the libraries with these sonames missing: it breaks if it
/// would no longer load, and loses a feature if it loads the likely host of a plug-in that breaks. Runs nothing.
Impact tree_impact(const fs::path& top, const Strings& sonames);

}  // namespace cairn
