#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cairn {

/// A value from a YAML document. Asking for the wrong shape is an error that names the key and its place.
struct YamlValue {
  enum class Shape { null, scalar, list, mapping };

  std::string key;         ///< For an item of a list, the list's.
  bool overrides = false;  ///< The key was written with Spack's `::`, which discards what earlier files said.
  Place place;             ///< Of its key, if it has one of its own.
  Shape shape = Shape::null;
  std::string scalar;
  std::vector<YamlValue> children;
  bool repeats = false;  ///< An earlier package has the same name, which older releases of Spack let pass.

  /// Refuses a key that appears twice in a mapping, where YAML readers keep one and drop the other. See `repeats`
  /// for the exception.
  static YamlValue parse(std::string_view saved, const std::string& origin);

  const std::string& string() const;
  bool boolean() const;
  /// A list's items. A lone value counts as a list of one, and null as an empty list.
  std::vector<YamlValue> items() const;
  /// A mapping's values, in the file's order. Null counts as an empty mapping.
  const std::vector<YamlValue>& entries() const;

  /// Null if the key is missing or has no value.
  const YamlValue* find(std::string_view name) const;
  const YamlValue& at(std::string_view name) const;
  /// The items or entries under a key; none if it is missing.
  std::vector<YamlValue> items_at(std::string_view name) const;
  const std::vector<YamlValue>& entries_at(std::string_view name) const;
};

}  // namespace cairn
