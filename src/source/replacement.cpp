#include "source/replacement.hpp"

#include <set>

#include "base/error.hpp"

namespace cairn {
namespace {

std::string replace_lines(std::string_view text, const std::string& old_text, const std::string& new_text) {
  std::string result;
  for (size_t at = text.find(old_text); at != std::string_view::npos; at = text.find(old_text)) {
    result += text.substr(0, text.substr(0, at).rfind('\n') + 1);
    if (!new_text.empty()) result += new_text + "\n";
    const size_t end = text.find('\n', at + old_text.size() - 1);
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  }
  return result.append(text);
}

}  // namespace

void apply_replacement(const Replacement& edit, const std::string& new_text, const fs::path& tree,
                       const std::string& package) {
  const auto refusal = [&](const std::string& cause) {
    return failure("the recipe of {} cannot replace '{}' in {}: {}", package, replace_all(edit.old_text, "\n", "\\n"),
                   edit.file, cause)
        .with_hint("correct the entry, or move it into a [[cases]] for the versions that need it");
  };
  std::set<fs::path> files;
  const bool exact = fs::is_regular_file(tree / edit.file);
  for (const fs::path& path : exact ? Paths{tree / edit.file} : paths_matching(tree, edit.file)) {
    if (fs::is_regular_file(path)) files.insert(fs::canonical(path));
  }
  bool matched = false;
  for (const fs::path& file : files) {
    // This runs outside the sandbox.
    if (!is_within(file, fs::canonical(tree))) throw refusal("a link leads out of the tree");
    const std::string text = read_file(file);
    if (!contains(text, edit.old_text)) continue;
    matched = true;
    // A new file, since the old one may be read-only or have other hard links.
    const fs::perms mode = fs::status(file).permissions();
    fs::remove(file);
    write_file(file,
               edit.lines ? replace_lines(text, edit.old_text, new_text) : replace_all(text, edit.old_text, new_text));
    fs::permissions(file, mode);
  }
  if (!matched) throw refusal(files.empty() ? "there is no such file" : "the text is not there");
}

}  // namespace cairn
