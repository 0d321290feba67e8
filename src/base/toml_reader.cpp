#include "base/toml_reader.hpp"

#include <algorithm>
#include <limits>

// toml++ 3.3 asserts on a line break after `[`, just before it would report that properly.
#define TOML_ASSERT(condition) static_assert(true)
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace cairn {
namespace {

const std::vector<TomlValue> no_toml_values;

/// toml++ 3.3 limits the nesting of values but not of dotted keys, and overflows the stack on a long one.
void refuse_deep_toml_keys(std::string_view text, const std::string& origin) {
  constexpr int most = 1000;
  Place place{origin, 1};
  int dots = 0;
  for (const char c : text) {
    if (c == '\n') ++place.line;
    if (c == '\n' || c == '=' || c == ',') dots = 0;
    if (c == '.' && ++dots > most) throw malformed("a key or a value has over {} dots", most).at(place);
  }
}

toml::table parse_toml_table(std::string_view text, const std::string& origin) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw malformed("the file is UTF-16, and TOML must be UTF-8").at({origin}).with_hint("save it as UTF-8");
  }
  refuse_deep_toml_keys(text, origin);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const toml::source_position& begin = error.source().begin;
    throw malformed("invalid TOML: {}", error.description())
        .at({origin, static_cast<int>(begin.line), static_cast<int>(begin.column)});
  }
}

}  // namespace

struct TomlConversion {
  std::shared_ptr<const std::string> origin;

  static TomlValue::Position position_of(const toml::source_region& region) {
    return {static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
  }

  void fill(TomlValue& value, toml::node& node, std::string_view key) const {
    value.key_ = key;
    value.origin_ = origin;
    value.position_ = position_of(node.source());
    if (auto* text = node.as_string()) value.scalar_ = std::move(text->get());
    if (const auto* truth = node.as_boolean()) value.scalar_ = truth->get();
    if (const auto* integer = node.as_integer()) value.scalar_ = integer->get();
    if (const auto* number = node.as_floating_point()) value.scalar_ = number->get();
    if (auto* table = node.as_table()) add_entries(value, *table);
    if (auto* list = node.as_array()) add_items(value, *list);
  }

  void add_items(TomlValue& value, toml::array& list) const {
    value.shape_ = TomlValue::Shape::list;
    value.children_.reserve(list.size());
    for (toml::node& item : list) fill(value.children_.emplace_back(), item, value.key_);
  }

  void add_entries(TomlValue& value, toml::table& table) const {
    // toml++ sorts by key, but the order in which arguments were written matters.
    std::vector<std::pair<const toml::key*, toml::node*>> entries;
    entries.reserve(table.size());
    for (auto&& [key, entry] : table) entries.emplace_back(&key, &entry);
    std::sort(entries.begin(), entries.end(),
              [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });

    value.shape_ = TomlValue::Shape::table;
    value.children_.reserve(entries.size());
    for (const auto& [key, entry] : entries) {
      fill(value.children_.emplace_back(), *entry, key->str());
      value.children_.back().key_position_ = position_of(key->source());
    }
  }
};

TomlValue TomlValue::parse(std::string_view text, const std::string& origin) {
  toml::table table = parse_toml_table(text, origin);
  TomlValue document;
  TomlConversion{std::make_shared<const std::string>(origin)}.fill(document, table, "");
  document.position_ = {};
  return document;
}

std::string_view TomlValue::type_name() const {
  if (is_table()) return "a table";
  if (is_list()) return "a list";
  if (is_string()) return "a string";
  if (is_boolean()) return boolean() ? "true" : "false";
  return std::holds_alternative<std::monostate>(scalar_) ? "a date or time" : "a number";
}

Error TomlValue::mismatch(std::string_view expected) const {
  return malformed("'{}' must be {}, but is {}", key_, expected, type_name()).at(place());
}

const std::string& TomlValue::string() const {
  if (is_string()) return std::get<std::string>(scalar_);
  throw mismatch("a string").with_hint(shape_ == Shape::scalar ? "put it in quotes" : "");
}

bool TomlValue::boolean() const {
  if (is_boolean()) return std::get<bool>(scalar_);
  throw mismatch("true or false").with_hint(is_string() ? "write true or false without quotes" : "");
}

std::int64_t TomlValue::integer() const {
  if (const auto* value = std::get_if<std::int64_t>(&scalar_)) return *value;
  throw mismatch("a whole number");
}

double TomlValue::number() const {
  if (const auto* value = std::get_if<double>(&scalar_)) return *value;
  if (const auto* value = std::get_if<std::int64_t>(&scalar_)) return static_cast<double>(*value);
  throw mismatch("a number");
}

Strings TomlValue::strings() const {
  Strings texts;
  for (const TomlValue& item : list()) {
    if (!item.is_string()) {
      throw malformed("'{}' must list strings, but holds {}", key_, item.type_name()).at(item.place());
    }
    texts.push_back(item.string());
  }
  return texts;
}

const std::vector<TomlValue>& TomlValue::list() const {
  if (is_list()) return children_;
  throw mismatch("a list").with_hint(is_table() ? fmt::format("write [[{0}]], or {0} = [{{ ... }}]", key_)
                                                : "put it in square brackets");
}

const std::vector<TomlValue>& TomlValue::entries() const {
  if (!is_table()) throw mismatch("a table");
  return children_;
}

const TomlValue& TomlValue::allow_only(const std::vector<std::string_view>& keys) const {
  for (const TomlValue& entry : entries()) {
    if (std::ranges::find(keys, entry.key_) != keys.end()) continue;
    const std::string nearest = suggestion(entry.key_, Strings(keys.begin(), keys.end()));
    throw malformed("unknown key '{}'{}", entry.key_, key_.empty() ? "" : " in '" + key_ + "'")
        .at(place_at(entry.key_position_))
        .with_hint(nearest.empty() ? "the keys here are " + join(keys, ", ") : nearest);
  }
  return *this;
}

const TomlValue* TomlValue::find(std::string_view key) const {
  for (const TomlValue& entry : entries()) {
    if (entry.key_ == key) return &entry;
  }
  return nullptr;
}

const TomlValue& TomlValue::at(std::string_view key) const {
  if (const TomlValue* entry = find(key)) return *entry;
  throw malformed("the key '{}' is missing{}", key, key_.empty() ? "" : " from '" + key_ + "'").at(place());
}

const std::vector<TomlValue>& TomlValue::list_at(std::string_view key) const {
  const TomlValue* entry = find(key);
  return entry ? entry->list() : no_toml_values;
}

const std::vector<TomlValue>& TomlValue::entries_at(std::string_view key) const {
  const TomlValue* entry = find(key);
  return entry ? entry->entries() : no_toml_values;
}

void TomlValue::read(std::string_view key, std::string& into) const {
  if (const TomlValue* entry = find(key)) into = entry->string();
}

void TomlValue::read(std::string_view key, bool& into) const {
  if (const TomlValue* entry = find(key)) into = entry->boolean();
}

void TomlValue::read(std::string_view key, int& into) const {
  const TomlValue* entry = find(key);
  if (!entry) return;
  const std::int64_t value = entry->integer();
  if (value < std::numeric_limits<int>::min() || value > std::numeric_limits<int>::max()) {
    throw malformed("'{}' is out of range", key).at(entry->place());
  }
  into = static_cast<int>(value);
}

void TomlValue::read(std::string_view key, double& into) const {
  if (const TomlValue* entry = find(key)) into = entry->number();
}

void TomlValue::read(std::string_view key, Strings& into) const {
  const TomlValue* entry = find(key);
  if (!entry) return;
  append(into, entry->strings());
}

void TomlValue::read(std::string_view key, std::map<std::string, std::string>& into) const {
  for (const TomlValue& entry : entries_at(key)) {
    if (entry.is_table()) throw entry.mismatch("a string").with_hint("a key that holds a dot needs quotes");
    into[entry.key_] = entry.string();
  }
}

void TomlValue::check_format(int newest) const {
  const TomlValue* format = find("format");
  if (!format) return;
  if (format->integer() < 1) throw malformed("there is no format {}", format->integer()).at(format->place());
  if (format->integer() > newest) {
    throw failure("format {} is newer than this cairn, which reads up to format {}", format->integer(), newest)
        .at(format->place())
        .with_hint("use a later release of cairn");
  }
}

}  // namespace cairn
