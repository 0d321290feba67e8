#pragma once

#include <string_view>

#include "site/site.hpp"
#include "site/yaml_reader.hpp"

namespace cairn {

/// One of Spack's files, while it is being read into a site.
struct SpackFile {
  Site& site;
  fs::path directory;
  std::vector<Compiler> compilers;  ///< Those that it has declared so far.

  /// Records a setting that has no effect here, for `doctor`.
  void ignore(const Place& place, std::string_view what) const;
  /// As Spack does, fills in `$NAME` and `${NAME}` and leaves alone those that are not set.
  std::string expanded(const std::string& text) const;
  /// Empty for a missing value.
  fs::path path(const YamlValue* value) const;
  /// The `modules` of an external or a compiler.
  Strings modules_of(const YamlValue& entry) const;
  /// The `environment` of a compiler or of an external's `extra_attributes`.
  StringMap environment_of(const YamlValue& holder) const;
};

// The readers of its sections.

/// An entry of `packages:`. What cannot be honoured is kept in the package's policy, for the plans that need it.
void read_spack_package(const YamlValue& package, SpackFile& file);
/// What stands under `- compiler:`.
void read_spack_compiler(const YamlValue& entry, SpackFile& file);
/// Since 1.0, Spack declares a compiler as an external with the paths of its programs.
void read_compiler_external(const External& external, const YamlValue& attributes, SpackFile& file);
/// An entry of `toolchains:`.
void read_spack_toolchain(const YamlValue& entry, SpackFile& file);

}  // namespace cairn
