#pragma once

#include "cli/command.hpp"
#include "stack/stack.hpp"
#include "store/store.hpp"

namespace cairn {

/// The words of a command line as exactly one spec.
Spec one_spec_from(const Strings& words);

/// The packages that `spec` describes, itself or by describing one of their stacks.
std::vector<Installation> matching_packages(const Store& store, const Spec& spec);

/// The installed package that `spec` means. Of several, the one that current stacks use wins; failing that, the error
/// lists them. `recorded_plan(result.prefix)` gives its plan.
Installation pick_package(const Store& store, const Spec& spec, const std::string& partition = {});

/// Likewise for stacks. A package without a stack of its own stands for the stack that holds it.
Stack pick_stack(const Store& store, const Spec& spec, const std::string& partition = {});

/// `--partition`, for the functions above.
void declare_partition(CLI::App& app, std::string& partition);

/// Keeps the stacks that the partition offers; all, if it is empty.
void keep_those_of(const std::string& partition, const Store& store, std::vector<Stack>& stacks);

/// One line, with all that may tell it from its namesakes.
std::string describe(const Installation& installation);
std::string describe(const Stack& stack);

/// How each module tree offers the stack.
Json modules_json(const Stack& stack);
/// The same in words: `rocm/6.4.3 in mi250 (current)`.
Strings standings_of(const Stack& stack);

Error nothing_installed(const Store& store, const Spec& spec);

template <typename Candidate>
Error ambiguity(const Spec& spec, const std::vector<Candidate>& candidates) {
  std::string lines;
  for (const Candidate& candidate : candidates) lines += "\n  " + describe(candidate);
  return failure("'{}' could mean any of these:{}", spec.str(), lines).with_hint("add the /HASH of one to the spec");
}

}  // namespace cairn
