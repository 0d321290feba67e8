#pragma once

#include <string>

#include "site/site.hpp"

namespace cairn {

// The rules for declarations that cairn's TOML and Spack's YAML share.

/// Lower case; refuses what is not a package's name.
std::string declared_package_name(const std::string& name, const Place& place);

bool is_known_compiler(const std::string& name);
/// A compiler without its programs, from a spec such as `gcc@8.3.1`.
Compiler declared_compiler(const Spec& spec);

Error misplaced_external(const std::string& package, const Spec& spec);
/// `spec` has to name `package` and one version.
External declared_external(const std::string& package, const Spec& spec, const fs::path& prefix);

/// A requirement or preference of `package`. It may repeat the name, which is dropped.
Spec declared_constraint(const std::string& package, const std::string& text, const Place& place);

/// Puts what a later file says in front of what earlier ones said.
template <typename List>
void prepend(List& list, const List& later) {
  list.insert(list.begin(), later.begin(), later.end());
}

}  // namespace cairn
