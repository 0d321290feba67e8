#pragma once

#include <optional>
#include <string>

#include "solve/problem.hpp"
#include "spec/spec.hpp"

// How rules and their conflicts are put into words.

namespace cairn {

/// `TEXT when WHEN: REASON`, without the parts that are empty.
std::string qualified(std::string text, const Spec& when, const std::string& reason);

/// A name and what is said of it, spaced as in a spec: `ucx+rocm`, but `ucx fabrics=ofi`.
std::string attached(const std::string& name, const std::string& rest);

/// What is left of `spec` without the parts that the package has no choice about.
PackageSpec applicable_part(const Candidate& package, PackageSpec spec);

/// Why no choice can make the package what `spec` describes, with a hint; nothing if there is no such plain reason.
std::optional<Error> plain_mismatch(const Candidate& package, const PackageSpec& spec);

}  // namespace cairn
