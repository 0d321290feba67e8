#pragma once

#include "stack/stack.hpp"
#include "store/store.hpp"

namespace cairn {

/// The words of a command line as exactly one spec.
Spec one_spec_from(const Strings& words);

/// The packages that `spec` describes, itself or by describing one of their stacks.
std::vector<Installation> matching_packages(const Store& store, const Spec& spec);

/// The installed package that `spec` means. Of several, the one that current stacks use wins; failing that, the error
/// lists them. `recorded_plan(result.prefix)` gives its plan.
Installation pick_package(const Store& store, const Spec& spec);

/// Likewise for stacks. A package without a stack of its own stands for the stack that holds it.
Stack pick_stack(const Store& store, const Spec& spec);

/// One line, with all that may tell it from its namesakes.
std::string describe(const Installation& installation);
std::string describe(const Stack& stack);

Error nothing_installed(const Store& store, const Spec& spec);

template <typename Candidate>
Error ambiguity(const Spec& spec, const std::vector<Candidate>& candidates) {
  std::string lines;
  for (const Candidate& candidate : candidates) lines += "\n  " + describe(candidate);
  return failure("'{}' could mean any of these:{}", spec.str(), lines).with_hint("add the /HASH of one to the spec");
}

}  // namespace cairn
