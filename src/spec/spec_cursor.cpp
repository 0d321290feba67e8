#include "spec/spec_cursor.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "spec/lookalike.hpp"

namespace cairn {
namespace {

bool continues_utf8(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U; }
bool is_control_character(char c) { return std::iscntrl(static_cast<unsigned char>(c)) != 0; }

}  // namespace

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '-'; }

bool is_value_character(char c) { return is_name_character(c) || contains("+*.,:=~/\\", {&c, 1}); }

bool SpecCursor::at_name() const { return !at_end() && is_name_character(text_[position_]) && !at("-"); }

void SpecCursor::skip_blanks() {
  // A command copied from a page keeps its line continuations when it is quoted.
  do {
    take_while([](char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; });
  } while (accept("\\\n") || accept("\\\r\n"));
}

bool SpecCursor::accept(std::string_view token) {
  if (!at(token)) return false;
  position_ += token.size();
  return true;
}

std::string_view SpecCursor::take_while(bool (*belongs)(char)) {
  const size_t start = position_;
  while (!at_end() && belongs(text_[position_])) ++position_;
  return text_.substr(start, position_ - start);
}

std::string SpecCursor::take_name(std::string_view what) {
  skip_blanks();
  if (!at_name()) throw point(malformed("expected {}", what));
  return lower(take_while(is_name_character));
}

std::string SpecCursor::take_quoted() {
  const SpecCursor opening = *this;
  const std::string quote(1, text_[position_++]);
  std::string value;
  while (!accept(quote)) {
    if (at_end()) throw opening.point(malformed("this quote is never closed"));
    if (lookalike_error(rest())) throw unexpected();
    if (at("\\" + quote) || at("\\\\")) ++position_;
    value += text_[position_++];
  }
  return value;
}

Error SpecCursor::point(const Error& error) const {
  const Error cause = lookalike_error(rest()).value_or(error);
  std::string line(text_);
  std::ranges::replace_if(line, is_control_character, ' ');
  const size_t column = position_ - std::ranges::count_if(text_.substr(0, position_), continues_utf8);
  return Error(cause.fault(), fmt::format("{}\n  {}\n  {}^", cause.what(), line, std::string(column, ' ')))
      .with_hint(cause.hint());
}

Error SpecCursor::unexpected() const {
  const char first = text_[position_];
  if (is_control_character(first)) return point(malformed("unexpected control character {:#04x}", int{first}));
  SpecCursor after = *this;
  ++after.position_;
  return point(malformed("unexpected '{}{}'", first, after.take_while(continues_utf8)));
}

Error SpecCursor::unsupported(std::string_view what, std::string hint) const {
  return point(failure("cairn does not support Spack's {}", what).with_hint(std::move(hint)));
}

}  // namespace cairn
