#include "site/declarations.hpp"

#include <algorithm>

#include "spec/spec_cursor.hpp"

namespace cairn {
namespace {

Version declared_version(const Spec& spec) {
  if (const auto version = spec.root.versions.single()) return *version;
  throw malformed("'{}' has to state one version", spec.str())
      .at(spec.place)
      .with_hint(fmt::format("write {}@VERSION, with the version that is installed", spec.root.name));
}

}  // namespace

std::string declared_package_name(const std::string& name, const Place& place) {
  if (!name.empty() && std::ranges::all_of(name, is_name_character)) return lower(name);
  throw malformed("'{}' is not a package's name", name).at(place).with_hint("versions and variants belong in a spec");
}

bool is_known_compiler(const std::string& name) { return std::ranges::count(compiler_kinds, name) > 0; }

Compiler declared_compiler(const Spec& spec) {
  if (!is_known_compiler(spec.root.name)) {
    throw failure("cairn does not support the compiler '{}'", spec.root.name)
        .at(spec.place)
        .with_hint("the compilers are " + join(compiler_kinds, ", "));
  }
  return {.name = spec.root.name, .version = declared_version(spec)};
}

Error misplaced_external(const std::string& package, const Spec& spec) {
  return malformed("'{}' is among the externals of {}", spec.str(), package)
      .at(spec.place)
      .with_hint(fmt::format("start it with '{}', or move it under its own package", package));
}

External declared_external(const std::string& package, const Spec& spec, const fs::path& prefix) {
  if (spec.root.name != package) throw misplaced_external(package, spec);
  declared_version(spec);
  return {spec, prefix};
}

Spec declared_constraint(const std::string& package, const std::string& text, const Place& place) {
  Spec spec = parse_spec(text, place);
  if (spec.root.name == package) spec.root.name.clear();
  return spec;
}

}  // namespace cairn
