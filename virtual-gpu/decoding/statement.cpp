#include "decoding/statement.hpp"

#include "base/failure.hpp"
#include "base/text.hpp"

namespace vgpu {
namespace {

/// Splits at spaces and commas, except within brackets.
std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words(1);
  int depth = 0;
  for (const char letter : line.substr(0, line.find_first_of(";/"))) {
    if (letter == '(' || letter == '[') ++depth;
    if (letter == ')' || letter == ']') --depth;
    if (depth > 0 || (letter != ' ' && letter != '\t' && letter != ',')) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string without_encoding(std::string mnemonic) {
  for (const std::string_view suffix : {"_dpp", "_sdwa", "_e32", "_e64"}) {
    if (ends_with(mnemonic, suffix)) mnemonic.resize(mnemonic.size() - suffix.size());
  }
  return mnemonic;
}

void add_word(Statement& statement, const std::string& word, u16 immediate) {
  const bool symbolic = word.back() == ')';
  const size_t mark = word.find_first_of(":[(");
  if (mark != std::string::npos && word[mark] == ':') {
    statement.modifiers.add(word.substr(0, mark), symbolic ? std::to_string(immediate) : word.substr(mark + 1));
  } else if (const std::optional<Operand> operand = parse_operand(word)) {
    statement.operands.push_back(*operand);
  } else if (symbolic) {
    statement.operands.push_back(Operand::integer(immediate));
  } else {
    statement.modifiers.add(word, "");
  }
}

}  // namespace

std::optional<std::string> Modifiers::take_text(const std::string& name) {
  auto node = values_.extract(name);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

std::optional<i64> Modifiers::take_number(const std::string& name) {
  const std::optional<std::string> text = take_text(name);
  return text ? std::optional<i64>(std::stoll(*text, nullptr, 0)) : std::nullopt;
}

std::vector<u32> Modifiers::take_list(const std::string& name) {
  std::vector<u32> items;
  for (const std::string& item : split(take_text(name).value_or("[").substr(1), ',')) items.push_back(std::stoul(item));
  return items;
}

u32 Modifiers::take_bits(const std::string& name, u32 otherwise) {
  const std::vector<u32> items = take_list(name);
  u32 bits = 0;
  for (size_t i = 0; i < items.size(); ++i) bits |= items[i] << i;
  return items.empty() ? otherwise : bits;
}

void Modifiers::refuse_the_rest() const {
  if (!values_.empty()) throw Unsupported("'" + values_.begin()->first + "' is not implemented");
}

std::vector<Statement> parse_line(std::string_view line, u16 immediate) {
  std::vector<Statement> statements(1);
  for (const std::string& word : words_of(line)) {
    if (word == "::") {
      statements.emplace_back();
    } else if (statements.back().mnemonic.empty()) {
      statements.back().mnemonic = without_encoding(word);
    } else {
      add_word(statements.back(), word, immediate);
    }
  }
  return statements;
}

}  // namespace vgpu
