#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "stack/stack.hpp"

namespace cairn {

/// A recipe's `[[checks]]` entry, with its placeholders filled in for one stack.
struct StackCheck {
  std::string name;  ///< `package/check`, which is also its working directory's relative path.
  StringMap files;
  Steps build;
  Strings run;
};

/// Those of the stack's own packages, dependencies first. The stacks that it loads have theirs.
std::vector<StackCheck> checks_of(const Store& store, const Stack& stack);

/// What a check's program exits with where it finds no GPU.
constexpr int no_gpu_status = 77;

struct CheckResult {
  enum class Verdict { built, passed, skipped, failed };

  std::string name;
  Verdict verdict = Verdict::built;
  std::string detail;      ///< Why it was skipped or failed.
  std::string output;      ///< Of the last command.
  std::string transcript;  ///< Every command, with its output.
};

inline Strings enum_names(CheckResult::Verdict) { return {"built", "passed", "skipped", "failed"}; }

/// Builds and runs checks, each in a directory of its own.
struct CheckRunner {
  fs::path directory;
  Environment environment;
  std::chrono::seconds time_limit;  ///< For each command.
  std::stop_token stop;

  CheckResult build(const StackCheck& check) const;
  CheckResult build_and_run(const StackCheck& check) const;
};

}  // namespace cairn
