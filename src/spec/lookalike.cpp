#include "spec/lookalike.hpp"

#include <array>

namespace cairn {
namespace {

struct Lookalike {
  std::string_view bytes;
  std::string_view name;
  std::string_view advice;
};

constexpr std::string_view type_a_hyphen = "type a plain hyphen (-) in its place";
constexpr std::string_view type_a_quote = "type a plain quote (\" or ') in its place";
constexpr std::string_view type_a_space = "type a plain space in its place";

constexpr auto lookalikes = std::to_array<Lookalike>({
    {"\u2010", "a typographic dash (hyphen, U+2010)", type_a_hyphen},
    {"\u2011", "a typographic dash (non-breaking hyphen, U+2011)", type_a_hyphen},
    {"\u2012", "a typographic dash (figure dash, U+2012)", type_a_hyphen},
    {"\u2013", "a typographic dash (en dash, U+2013)", type_a_hyphen},
    {"\u2014", "a typographic dash (em dash, U+2014)", type_a_hyphen},
    {"\u2212", "a typographic dash (minus sign, U+2212)", type_a_hyphen},
    {"\u2018", "a typographic quote (U+2018)", type_a_quote},
    {"\u2019", "a typographic quote (U+2019)", type_a_quote},
    {"\u201c", "a typographic quote (U+201C)", type_a_quote},
    {"\u201d", "a typographic quote (U+201D)", type_a_quote},
    {"\u201e", "a typographic quote (U+201E)", type_a_quote},
    {"\u02c6", "a typographic circumflex (U+02C6)", "type a plain caret (^) in its place"},
    {"\u02dc", "a typographic tilde (U+02DC)", "type a plain tilde (~) in its place"},
    {"\u223c", "a typographic tilde (U+223C)", "type a plain tilde (~) in its place"},
    {"\u00a0", "a no-break space (U+00A0)", type_a_space},
    {"\u202f", "a narrow no-break space (U+202F)", type_a_space},
    {"\u200b", "a zero-width space (U+200B)", "delete it"},
    {"\ufeff", "a byte-order mark (U+FEFF)", "delete it"},
});

}  // namespace

std::optional<Error> lookalike_error(std::string_view text) {
  for (const Lookalike& lookalike : lookalikes) {
    if (text.starts_with(lookalike.bytes)) {
      return malformed("found {}", lookalike.name).with_hint(std::string(lookalike.advice));
    }
  }
  return std::nullopt;
}

}  // namespace cairn
