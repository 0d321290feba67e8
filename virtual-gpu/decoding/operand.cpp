#include "decoding/operand.hpp"

#include <cctype>
#include <locale>
#include <map>
#include <sstream>
#include <string>

#include "base/processor.hpp"
#include "base/text.hpp"

namespace vgpu {
namespace {

using Kind = Operand::Kind;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::optional<Operand> named_operand(std::string_view name) {
  static const auto& names = *new std::map<std::string_view, Operand>{
      {"off", {}},
      {"null", Operand::integer(0)},
      {"vcc", Operand::scalar(sgpr::vcc)},
      {"vcc_lo", Operand::scalar(sgpr::vcc)},
      {"vcc_hi", Operand::scalar(sgpr::vcc + 1)},
      {"exec", Operand::scalar(sgpr::exec)},
      {"exec_lo", Operand::scalar(sgpr::exec)},
      {"exec_hi", Operand::scalar(sgpr::exec + 1)},
      {"flat_scratch", Operand::scalar(sgpr::flat_scratch)},
      {"flat_scratch_lo", Operand::scalar(sgpr::flat_scratch)},
      {"flat_scratch_hi", Operand::scalar(sgpr::flat_scratch + 1)},
      {"xnack_mask", Operand::scalar(sgpr::xnack_mask)},
      {"xnack_mask_lo", Operand::scalar(sgpr::xnack_mask)},
      {"xnack_mask_hi", Operand::scalar(sgpr::xnack_mask + 1)},
      {"m0", Operand::scalar(sgpr::m0)},
      {"src_scc", Operand::scalar(sgpr::scc)},
      {"src_shared_base", Operand::integer(lds_aperture)},
      {"src_shared_limit", Operand::integer(lds_aperture + ones(32))},
      {"src_private_base", Operand::integer(private_aperture)},
      {"src_private_limit", Operand::integer(private_aperture + ones(32))},
  };
  const auto found = names.find(name);
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Operand> register_operand(std::string_view word) {
  static const auto& files = *new std::map<std::string_view, Operand>{{"v", Operand::vector(0)},
                                                                      {"a", Operand::vector(vgpr::accumulators)},
                                                                      {"s", Operand::scalar(0)},
                                                                      {"ttmp", Operand::scalar(sgpr::ttmp)}};
  const size_t number = word.find_first_of("[0123456789");
  const auto file = files.find(word.substr(0, number));
  if (number == std::string_view::npos || file == files.end()) return std::nullopt;

  Operand operand = file->second;
  const int first = std::stoi(std::string(word.substr(word[number] == '[' ? number + 1 : number)));
  operand.index += first;
  if (const size_t colon = word.find(':'); colon != std::string_view::npos) {
    operand.count = std::stoi(std::string(word.substr(colon + 1))) - first + 1;
  }
  if (ends_with(word, ".l")) operand.part = low_half;
  if (ends_with(word, ".h")) operand.part = high_half;
  return operand;
}

Operand constant_operand(const std::string& word) {
  Operand operand = Operand::integer(0);
  if (word.find('.') != std::string::npos) {
    // strtod would follow the program's locale.
    std::istringstream text(word);
    text.imbue(std::locale::classic());
    f64 real = 0;
    text >> real;
    // LLVM prints 1/(2 pi) with too few digits for a double.
    constexpr u64 inverse_of_two_pi = 0x3fc45f306dc9c882;
    operand.kind = Kind::real;
    operand.value = starts_with(word, "0.159") ? inverse_of_two_pi : bits_of(real);
  } else {
    operand.value = std::stoull(word, nullptr, 0);
    if (starts_with(word, "0x")) operand.kind = Kind::literal;
  }
  return operand;
}

/// Removes the wrapping, if `word` has it.
bool unwrap(std::string_view& word, std::string_view before, std::string_view after) {
  if (word.size() <= before.size() + after.size() || !starts_with(word, before) || !ends_with(word, after))
    return false;
  word = word.substr(before.size(), word.size() - before.size() - after.size());
  return true;
}

bool is_number(std::string_view word) { return is_digit(word[word.size() > 1 && word[0] == '-' ? 1 : 0]); }

}  // namespace

std::optional<Operand> parse_operand(std::string_view word) {
  const bool sign_extend = unwrap(word, "sext(", ")");
  const bool negate = unwrap(word, "neg(", ")") || (!is_number(word) && unwrap(word, "-", ""));
  const bool absolute = unwrap(word, "|", "|");
  unwrap(word, "lit(", ")");

  std::optional<Operand> operand = is_number(word) ? constant_operand(std::string(word)) : named_operand(word);
  if (!operand) operand = register_operand(word);
  if (!operand) return std::nullopt;
  operand->sign_extend = sign_extend;
  operand->negate = negate;
  operand->absolute = absolute;
  return operand;
}

}  // namespace vgpu
