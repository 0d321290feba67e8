#include "step/compiler_call.hpp"

#include <algorithm>

namespace cairn {

bool CompilerCall::has(const std::string& glob) const {
  return std::ranges::any_of(words, [&](const std::string& word) { return glob_matches(glob, word); });
}

bool CompilerCall::is_clang() const { return contains(fs::path(words[0]).filename().string(), "clang"); }

bool CompilerCall::is_hip() const {
  return contains(join(words, " ") + " ", " -x hip ") || has("-xhip") || has("*.hip");
}

std::optional<JobKind> CompilerCall::kind() const {
  if (has("-E") || has("-M") || has("-MM") || has("-###")) return std::nullopt;
  if (has("-c") || has("-S")) return JobKind::compile;
  return output().empty() ? std::nullopt : std::optional(JobKind::link);
}

fs::path CompilerCall::output() const {
  const auto option = std::ranges::find(words, "-o");
  return option == words.end() || option + 1 == words.end() ? "" : *(option + 1);
}

CompilerCall CompilerCall::with(const Strings& more) const {
  CompilerCall call = *this;
  append(call.words, more);
  return call;
}

CompilerCall CompilerCall::without(const Strings& flags, const Strings& options) const {
  CompilerCall call;
  for (size_t i = 0; i < words.size(); ++i) {
    if (any_glob_matches(options, words[i])) {
      ++i;
    } else if (!any_glob_matches(flags, words[i])) {
      call.words.push_back(words[i]);
    }
  }
  return call;
}

CompilerCall CompilerCall::with_aliases(const std::map<fs::path, fs::path>& aliases) const {
  CompilerCall call = *this;
  for (size_t i = 1; i < words.size(); ++i) {
    // make knows a target by its spelling, and a dependency file takes that from these options.
    if (words[i - 1] == "-o" || words[i - 1] == "-MT" || words[i - 1] == "-MQ") continue;
    const size_t start = words[i].find('/');
    const std::string option = words[i].substr(0, start);
    if (start == std::string::npos || !(option.empty() || option == "-I" || option == "-isystem")) continue;
    for (const auto& [directory, alias] : aliases) {
      if (!(words[i] + "/").substr(start).starts_with(directory.string() + "/")) continue;
      call.words[i] = option + alias.string() + words[i].substr(start + directory.string().size());
    }
  }
  return call;
}

}  // namespace cairn
