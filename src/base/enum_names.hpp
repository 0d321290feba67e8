#pragma once

#include <algorithm>
#include <optional>

#include "base/text.hpp"

namespace cairn {

/// An enum gets its names from an overload `Strings enum_names(E)` beside it, which lists them in its own order.
template <typename E>
concept NamedEnum = std::is_enum_v<E> && requires(E value) {
  enum_names(value);
};

template <NamedEnum E>
std::string name_of(E value) {
  return enum_names(value).at(static_cast<size_t>(value));
}

template <NamedEnum E>
std::optional<E> enum_named(std::string_view name) {
  const Strings names = enum_names(E{});
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<E>(found - names.begin()));
}

}  // namespace cairn
