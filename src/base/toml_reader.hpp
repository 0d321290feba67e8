#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cairn {

/// A value from a TOML document. Asking for the wrong type is an error that names the key and its place.
class TomlValue {
 public:
  /// The top-level table. `origin` names the file in errors.
  static TomlValue parse(std::string_view text, const std::string& origin);

  Place place() const { return place_at(position_); }
  /// The key that it stands under; for an item of a list, the list's.
  const std::string& key() const { return key_; }

  bool is_string() const { return std::holds_alternative<std::string>(scalar_); }
  bool is_boolean() const { return std::holds_alternative<bool>(scalar_); }
  bool is_list() const { return shape_ == Shape::list; }
  bool is_table() const { return shape_ == Shape::table; }

  const std::string& string() const;
  bool boolean() const;
  std::int64_t integer() const;
  /// An integer counts too.
  double number() const;
  /// A list of strings.
  Strings strings() const;
  const std::vector<TomlValue>& list() const;
  /// A table's values, in the file's order.
  const std::vector<TomlValue>& entries() const;

  /// Refuses a table that has any other key, and suggests the nearest.
  const TomlValue& allow_only(const std::vector<std::string_view>& keys) const;
  const TomlValue* find(std::string_view key) const;
  /// A missing key is an error.
  const TomlValue& at(std::string_view key) const;
  /// The list or table under `key`; empty if the key is missing.
  const std::vector<TomlValue>& list_at(std::string_view key) const;
  const std::vector<TomlValue>& entries_at(std::string_view key) const;

  /// If the key is there: replaces a single value, appends to a list, or merges into a table.
  void read(std::string_view key, std::string& into) const;
  void read(std::string_view key, bool& into) const;
  void read(std::string_view key, int& into) const;
  void read(std::string_view key, double& into) const;
  void read(std::string_view key, Strings& into) const;
  void read(std::string_view key, std::map<std::string, std::string>& into) const;

  /// Refuses a top-level `format` above `newest`.
  void check_format(int newest = 1) const;
  /// "'KEY' must be EXPECTED, but is ..."
  Error mismatch(std::string_view expected) const;

 private:
  friend struct TomlConversion;
  enum class Shape { scalar, list, table };

  struct Position {
    int line = 0;
    int column = 0;
  };

  std::string_view type_name() const;
  Place place_at(Position position) const { return {origin_ ? *origin_ : "", position.line, position.column}; }

  std::string key_;
  std::shared_ptr<const std::string> origin_;
  Position position_;
  Position key_position_;
  Shape shape_ = Shape::scalar;
  std::variant<std::monostate, std::string, bool, std::int64_t, double> scalar_;
  std::vector<TomlValue> children_;
};

}  // namespace cairn
