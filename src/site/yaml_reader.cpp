#include "site/yaml_reader.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>

#include <yaml-cpp/yaml.h>

#include "spec/lookalike.hpp"

namespace cairn {
namespace {

// Aliases can make a small file expand without end.
constexpr int most_yaml_values = 200'000;
constexpr int deepest_yaml_value = 32;

class YamlConversion {
 public:
  explicit YamlConversion(std::string origin) : origin_(std::move(origin)) {}

  Place place_of(const YAML::Mark& mark) const { return {origin_, mark.line + 1, mark.column + 1}; }

  YamlValue convert(const YAML::Node& node, YamlValue value, int depth) {
    if (++values_ > most_yaml_values || depth > deepest_yaml_value) {
      throw malformed("the file expands to more than {} values or {} levels", most_yaml_values, deepest_yaml_value)
          .at({origin_});
    }
    if (node.IsScalar()) {
      value.shape = YamlValue::Shape::scalar;
      value.scalar = node.Scalar();
    } else if (node.IsSequence()) {
      value.shape = YamlValue::Shape::list;
      for (const YAML::Node& item : node) {
        value.children.push_back(convert(item, {.key = value.key, .place = place_of(item.Mark())}, depth + 1));
      }
    } else if (node.IsMap()) {
      value.shape = YamlValue::Shape::mapping;
      value.children = convert_entries(node, value.key == "packages", depth + 1);
    }
    return value;
  }

 private:
  std::vector<YamlValue> convert_entries(const YAML::Node& mapping, bool may_repeat, int depth) {
    std::vector<YamlValue> entries;
    std::vector<YamlValue> merged;
    std::set<std::string> keys;
    for (const auto& pair : mapping) {
      std::string key = pair.first.Scalar();
      const bool overrides = key.ends_with(':');
      if (overrides) key.pop_back();
      YamlValue entry = convert(pair.second, {key, overrides, place_of(pair.first.Mark())}, depth);
      if (key == "<<") {
        for (const YamlValue& source : entry.items()) append(merged, source.entries());
      } else if (entry.repeats = !keys.insert(key).second; may_repeat || !entry.repeats) {
        entries.push_back(std::move(entry));
      } else {
        throw malformed("'{}' appears twice in one mapping", key)
            .at(entry.place)
            .with_hint("join the two, or check the indentation and the '-' that starts a list's entry");
      }
    }
    std::ranges::copy_if(merged, std::back_inserter(entries),
                         [&](const auto& it) { return keys.insert(it.key).second; });
    return entries;
  }

  std::string origin_;
  int values_ = 0;
};

/// yaml-cpp words a wrong kind of indentation obscurely, and drops in silence what it takes for a second document.
void check_yaml_lines(std::string_view text, const std::string& origin) {
  std::optional<size_t> margin;
  Place place{origin};
  for (const std::string& line : lines_of(text)) {
    ++place.line;
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    const size_t indent = line.find_first_not_of(' ');
    if (line[indent] == '\t') {
      throw malformed("this line is indented with a tab, which YAML forbids").at(place).with_hint("indent with spaces");
    }
    if (const size_t odd = line.find("\u00a0"); odd < line.find(" #")) {
      throw lookalike_error(line.substr(odd)).value().at(place);
    }
    if (line.starts_with("---") || line.starts_with('%')) {
      if (margin)
        throw malformed("a second YAML document starts here").at(place).with_hint("give each a file of its own");
    } else if (!margin) {
      margin = indent;
    } else if (indent < *margin) {
      throw malformed("this line is indented less than the first").at(place);
    }
  }
}

}  // namespace

YamlValue YamlValue::parse(std::string_view saved, const std::string& origin) {
  if (saved.starts_with("\ufeff")) saved.remove_prefix(3);
  // YAML lets a lone CR end a line, and yaml-cpp does not.
  const std::string text = replace_all(replace_all(std::string(saved), "\r\n", "\n"), "\r", "\n");
  check_yaml_lines(text, origin);
  YamlConversion conversion(origin);
  try {
    return conversion.convert(YAML::Load(text), {.key = "the file", .place = {origin}}, 0);
  } catch (const YAML::Exception& error) {
    throw malformed("this is not valid YAML: {}", error.msg)
        .at(conversion.place_of(error.mark))
        .with_hint("check the indentation of this line and the one above; quote a value that starts with '@' or '%'");
  }
}

const std::string& YamlValue::string() const {
  if (shape == Shape::null) throw malformed("'{}' has no value", key).at(place);
  if (shape != Shape::scalar) throw malformed("'{}' must be a single value", key).at(place);
  return scalar;
}

bool YamlValue::boolean() const {
  if (any_glob_matches({"true", "yes", "on"}, lower(string()))) return true;
  if (any_glob_matches({"false", "no", "off"}, lower(string()))) return false;
  throw malformed("'{}' must be true or false, but is '{}'", key, scalar).at(place);
}

std::vector<YamlValue> YamlValue::items() const {
  return shape == Shape::list || shape == Shape::null ? children : std::vector{*this};
}

const std::vector<YamlValue>& YamlValue::entries() const {
  if (shape == Shape::mapping || shape == Shape::null) return children;
  throw malformed("'{}' must hold 'key: value' lines, but holds {}", key, shape == Shape::list ? "a list" : "text")
      .at(place)
      .with_hint("check the indentation, and the space after each colon");
}

const YamlValue* YamlValue::find(std::string_view name) const {
  const auto found = std::ranges::find(entries(), name, &YamlValue::key);
  return found == children.end() || found->shape == Shape::null ? nullptr : &*found;
}

const YamlValue& YamlValue::at(std::string_view name) const {
  if (const YamlValue* value = find(name)) return *value;
  throw malformed("this entry of '{}' has no '{}'", key, name).at(place);
}

std::vector<YamlValue> YamlValue::items_at(std::string_view name) const {
  const YamlValue* list = find(name);
  return list ? list->items() : std::vector<YamlValue>{};
}

const std::vector<YamlValue>& YamlValue::entries_at(std::string_view name) const {
  static const std::vector<YamlValue> none;
  const YamlValue* mapping = find(name);
  return mapping ? mapping->entries() : none;
}

}  // namespace cairn
