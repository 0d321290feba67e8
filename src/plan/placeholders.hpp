#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "plan/plan.hpp"

namespace cairn {

/// Fills in the `{NAME}`s of a recipe's text. docs/recipes.md lists them.
class Placeholders {
 public:
  /// Knows the prefixes, versions, variants, compilers and GPU targets.
  Placeholders(const Plan& plan, const Node& node, const Prefixes& prefixes);

  /// For the names that only a later stage knows, such as `source` and `stack`.
  void set(const std::string& name, std::string value);

  /// An unknown name is an error. `${NAME}` and braces around anything but a name stay as they are.
  /// Nothing for one that has no value here.
  std::optional<std::string> value(const std::string& name) const;
  std::string expand(std::string_view text) const;
  Strings expand_all(const Strings& texts) const;

 private:
  std::string package_;
  std::map<std::string, std::string> values_;
};

}  // namespace cairn
