#pragma once

namespace cairn {

/// How a field departs from the rule: a key of any recipe or case, which is stored in lock files and hashed.
enum FieldTrait : unsigned {
  required_key = 1U << 0U,
  computed = 1U << 1U,    ///< No key of a recipe.
  top_level = 1U << 2U,   ///< No key of a case.
  unhashed = 1U << 3U,    ///< For a member of Instructions: it is left out of `hashed_instructions`.
  inner_path = 1U << 4U,  ///< A relative path that stays inside its directory.
  verbatim = 1U << 5U,    ///< Braces in it are no placeholders.
  comma_list = 1U << 6U,  ///< A string that may be written as a list.
};

/// A struct lists its members once, in an overload `fields(const T*, visit)` beside it. That list drives reading from
/// TOML, errors for unknown keys, the lock file and the hash. Its order is the lock file's.
template <typename Record, typename Value>
struct Field {
  Field(const char* json_key, Value Record::*pointer, unsigned field_traits = 0, const char* recipe_key = nullptr)
      : name(json_key), member(pointer), traits(field_traits), key(recipe_key ? recipe_key : json_key) {}

  bool has(unsigned trait) const { return (traits & trait) != 0; }

  const char* name;
  Value Record::*member;
  unsigned traits;
  const char* key;
};

template <typename T>
concept HasFields = requires(const T* type) {
  fields(type, std::declval<void (&)(...)>());
};

template <typename T>
concept ListOfRecords = HasFields<typename T::value_type>;

template <HasFields T>
void for_each_field(auto&& visit) {
  fields(static_cast<const T*>(nullptr), [&](const auto&... field) { (visit(field), ...); });
}

}  // namespace cairn
