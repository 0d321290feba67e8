#pragma once

#include <optional>

#include "base/toml_reader.hpp"
#include "site/site.hpp"

namespace cairn {

/// A file of cairn's own configuration. docs/configuration.md lists its keys.
class TomlConfig {
 public:
  TomlConfig(std::string_view text, const fs::path& file, const Environment& environment);

  /// Apart from the rest, because the root has a configuration file of its own.
  std::optional<fs::path> root() const;
  /// Replaces single values, and puts its lists in front of those that `site` has.
  void apply_to(Site& site) const;

 private:
  std::string location(const TomlValue& value) const;
  fs::path path(const TomlValue& value) const;
  void read_path(const TomlValue& table, std::string_view key, fs::path& into) const;
  void read_paths(std::string_view key, Paths& into) const;
  void read_locations(std::string_view key, Strings& into) const;
  Compiler compiler(const TomlValue& table) const;
  void read_package(const TomlValue& table, Site& site) const;

  TomlValue document_;
  fs::path directory_;
  const Environment* environment_;
};

}  // namespace cairn
