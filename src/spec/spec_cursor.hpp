#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace cairn {

bool is_name_character(char c);
/// What a value may hold without quotes.
bool is_value_character(char c);

/// A position in the text of a spec. Copy it to look ahead, or to remember where something began.
class SpecCursor {
 public:
  explicit SpecCursor(std::string_view text) : text_(text) {}

  std::string_view rest() const { return text_.substr(position_); }
  bool at_end() const { return position_ == text_.size(); }
  bool at(std::string_view token) const { return rest().starts_with(token); }
  bool at_name() const;

  void skip_blanks();
  /// Steps over `token` if it comes next.
  bool accept(std::string_view token);
  std::string_view take_while(bool (*belongs)(char));
  /// `what` describes the name in the error for its absence.
  std::string take_name(std::string_view what);
  bool at_quote() const { return at("\"") || at("'"); }
  std::string take_quoted();

  /// Adds the text, with a caret under this position. A typographic character here is named instead.
  Error point(const Error& error) const;
  Error unexpected() const;
  /// For what Spack reads and cairn does not.
  Error unsupported(std::string_view what, std::string hint) const;

 private:
  std::string_view text_;
  size_t position_ = 0;
};

}  // namespace cairn
