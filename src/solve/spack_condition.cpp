#include "solve/spack_condition.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "target/cpu_target.hpp"

namespace cairn {
namespace {

/// Evaluates as it reads. Every value is text or Python's None, and False is the empty text.
class PythonCondition {
 public:
  PythonCondition(std::string_view text, const Host& host) : rest_(trim(text)), host_(host) {}

  bool holds() {
    const bool result = any();
    if (!rest_.empty()) throw not_understood();
    return result;
  }

 private:
  using Value = std::optional<std::string>;

  static Value from_truth(bool truth) { return truth ? "True" : ""; }
  static bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

  bool any() {
    bool result = all();
    while (take("or")) result = all() || result;
    return result;
  }

  bool all() {
    bool result = comparison();
    while (take("and")) result = comparison() && result;
    return result;
  }

  bool comparison() {
    if (take("not")) return !comparison();
    const Value left = value();
    if (take("==")) return left == value();
    if (take("!=")) return left != value();
    if (take("not")) return !(expect("in") && is_in_next(left));
    return take("in") ? is_in_next(left) : left && !left->empty();
  }

  bool is_in_next(const Value& item) {
    if (!rest_.starts_with("env.") && !rest_.starts_with("env[") && take("env"))
      return host_.environment.contains(item.value_or(""));
    const char* close = take("[") ? "]" : take("(") ? ")" : nullptr;
    if (close == nullptr) return contains(value().value_or(""), item.value_or(""));
    bool found = false;
    while (!take(close)) {
      found = value() == item || found;
      take(",");
    }
    return found;
  }

  Value value() {
    if (take("(")) return closed_by(")", from_truth(any()));
    if (take("True")) return from_truth(true);
    if (take("False")) return from_truth(false);
    if (take("None")) return std::nullopt;
    if (take("platform")) return "linux";
    if (take("target")) return host_.cpu_target;
    if (take("hostname")) return host_.name;
    if (take("env[")) return closed_by("]", variable(literal()));
    if (take("env.get(")) {
      const Value found = variable(literal());
      const Value fallback = take(",") ? value() : std::nullopt;
      return closed_by(")", found ? found : fallback);
    }
    if (take("arch.satisfies(") || take("architecture.satisfies("))
      return closed_by(")", from_truth(host_satisfies(literal())));
    return literal();
  }

  Value variable(const std::string& name) const {
    return host_.environment.contains(name) ? Value(host_.environment.at(name)) : std::nullopt;
  }

  bool host_satisfies(const std::string& spec) const {
    return std::ranges::all_of(split(spec, " "), [&](const std::string& word) {
      if (word.starts_with("platform=")) return word == "platform=linux";
      if (contains(word, "=") && !word.starts_with("target="))
        throw malformed("cairn cannot decide '{}' in a 'when' clause", word);
      return cpu_target_named(host_.cpu_target).is_within(word.substr(word.find('=') + 1));
    });
  }

  std::string literal() {
    const size_t end = rest_.find_first_of("'\"") == 0 ? rest_.find(rest_[0], 1) : std::string_view::npos;
    if (end == std::string_view::npos) throw not_understood();
    std::string text(rest_.substr(1, end - 1));
    rest_ = trim(rest_.substr(end + 1));
    return text;
  }

  Value closed_by(std::string_view bracket, Value inside) {
    expect(bracket);
    return inside;
  }

  bool expect(std::string_view token) {
    if (!take(token)) throw not_understood();
    return true;
  }

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    const std::string_view after = rest_.substr(token.size());
    if (is_word_character(token.back()) && !after.empty() && is_word_character(after[0])) return false;
    rest_ = trim(after);
    return true;
  }

  Error not_understood() const {
    return malformed("cairn cannot evaluate this 'when' clause {}",
                     rest_.empty() ? "since it stops short" : fmt::format("from '{}' on", rest_))
        .with_hint("it knows ==, !=, in, not, and, or; and env, hostname, platform, target, arch.satisfies('target=')");
  }

  std::string_view rest_;
  const Host& host_;
};

}  // namespace

bool spack_condition_holds(const std::string& condition, const Place& place, const Host& host) try {
  constexpr size_t longest = 1000;  // It bounds the depth of the recursion.
  if (condition.size() > longest) throw malformed("this 'when' clause has over {} characters", longest);
  return PythonCondition(condition, host).holds();
} catch (const Error& error) {
  throw error.at(place);
}

}  // namespace cairn
