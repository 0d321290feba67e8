#pragma once

#include <string>

#include "base/process.hpp"

namespace cairn {

// What a compiler or an external needs in the environment. A search path holds only the entries that it adds.

bool is_search_path(const std::string& variable);

/// A search path gains the entries that it lacks, at its end. Any other variable keeps the value that it has.
void add_variables(Environment& environment, const Environment& more);

/// `declared` takes precedence over `base`.
Environment with_declared(Environment declared, const Environment& base);

/// The absolute paths among the values, those of PATH first.
Paths paths_named_in(const Environment& environment);

/// For `P/bin`, `P/lib64`, `P/lib/pkgconfig` and the like: P. Any other path stands for itself.
fs::path prefix_holding(fs::path directory);

}  // namespace cairn
