#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/events.hpp"
#include "stack/settings.hpp"
#include "store/store.hpp"

namespace cairn {

/// A package and all that it needs to run, as one immutable tree.
struct Stack {
  std::string name;
  Version version;
  std::string hash;     ///< Covers the packages, the GPU targets, and every stack and module rule.
  std::string package;  ///< The hash of the package that it is for.
  std::string summary;
  std::string family;
  GpuTargets gpu_targets;
  Strings needs;      ///< The hashes of all packages that it uses, its own included.
  Strings loads;      ///< The directory names of the stacks that are loaded with it.
  Settings settings;  ///< Without those of the stacks that it loads.
  Footprint footprint;
  std::string time;
  Strings borrowed;      ///< The prefixes in other roots that it links to.
  fs::path former_root;  ///< Where it was published, if it has been copied or moved here. `settings` are for here.
  bool damaged = false;  ///< Its record cannot be read. The rest is from its plan, and serves only to remove it.
  fs::path tree;         ///< `ROOT/stacks/HASH-name-version`

  /// `rocm/6.4.3-abcdefg`, which never stands for another stack.
  std::string module_name() const;
  /// `rocm@6.4.3 /abcdefg`, which is also a spec for it.
  std::string label() const;
  fs::path root() const { return tree.parent_path().parent_path(); }
};

fs::path stacks_of(const fs::path& root);
fs::path stack_file_of(const fs::path& tree);
std::string stack_text(const Stack& stack);
/// Nothing if no stack has been published at `tree`, or if its record is damaged.
std::optional<Stack> read_stack(const fs::path& tree);

/// The trees that were published, as their records or modules show, and whose records cannot be read.
Paths damaged_stacks_in(const fs::path& root);
/// By name and version, with the damaged ones that have a plan. An empty `name` stands for all.
std::vector<Stack> stacks_in(const fs::path& root, const std::string& name = {});
/// Those of the root and its upstreams. One that several have counts once.
std::vector<Stack> all_stacks(const Store& store, const std::string& name = {});
/// Those that `spec` describes. `/HASH` is the stack's own or its package's, and `amdgpu_target` is the stack's.
std::vector<Stack> find_stacks(const Store& store, const Spec& spec);
/// The current stack of the first root that has one by that name, in its own modules or in a partition's.
std::optional<Stack> current_stack(const Store& store, const std::string& name, const std::string& partition = {});

void refuse_if_damaged(const Stack& stack);

/// The stacks that `stack` loads itself.
std::vector<Stack> loaded_by(const Stack& stack);
/// All stacks that loading it brings, in that order and so ending with itself.
std::vector<Stack> with_loaded(const Stack& stack);
/// What `module load` does, the stacks that it loads included.
Settings all_settings(const Stack& stack);

}  // namespace cairn
