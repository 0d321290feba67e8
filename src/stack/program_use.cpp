#include "stack/program_use.hpp"

#include <algorithm>
#include <set>

#include "binary/file_walk.hpp"
#include "binary/loader.hpp"
#include "binary/system_directories.hpp"

namespace cairn {
namespace {

/// The prefix or stack that holds a path; empty if none does.
fs::path installed_tree_around(const fs::path& path) {
  for (fs::path tree = path; tree.has_relative_path(); tree = tree.parent_path()) {
    if (is_hashed_name(tree.filename().native()) && fs::exists(plan_file_of(tree))) return tree;
  }
  return {};
}

void add_owner(ProgramUse& use, const fs::path& tree) {
  if (!tree.empty() && !use.owner_at(tree)) use.owners.push_back({tree, recorded_plan(tree)});
}

void add_stacks_around(const fs::path& directory, ProgramUse& use) {
  const fs::path tree = installed_tree_around(directory);
  const std::optional<Stack> found = tree.empty() ? std::nullopt : read_stack(tree);
  for (Stack& stack : found ? with_loaded(*found) : std::vector<Stack>()) {
    if (std::ranges::count(use.stacks, stack.hash, &Stack::hash) == 0) use.stacks.push_back(std::move(stack));
  }
}

/// Each family's own package, and the parts of one that only gathers others, as `hip` does.
void add_core_packages(const Plan& plan, std::set<std::string>& names) {
  for (const Node& node : plan.nodes) {
    if (node.instructions.module.family.empty()) continue;
    names.insert(node.name);
    if (node.instructions.build.compiles()) continue;
    for (const Edge& edge : node.edges) names.insert(edge.name);
  }
}

/// Finds the libraries that are not the ones which the program or its packages were built with. Another zlib or
/// libstdc++ serves as well as cairn's, so a copy from elsewhere counts only for the core of a ROCm or an MPI.
class MixtureSearch {
 public:
  MixtureSearch(ProgramUse& use, const Store& store) : use_(use), store_(store) {
    for (const Owner& owner : use.owners) add_core_packages(owner.plan, core_);
    // A program may name a package's prefix directly, and the plan of a part does not show the whole.
    std::set<std::string> seen;
    for (const Stack& stack : followed_by(use.stacks, all_stacks(store))) {
      if (!stack.family.empty() && !stack.damaged && seen.insert(stack.package).second)
        add_core_packages(recorded_plan(stack.tree), core_);
    }
  }

  /// The run path of a file that cairn did not install names one library, and the loader takes another.
  void check_run_path(const ProgramUse::File& user) {
    for (const LoadStep& step : run_paths_only_.load_direct(user.path)) {
      if (step.name == nullptr || step.object == nullptr) continue;
      const auto taken = std::ranges::find(use_.files, *step.name, &ProgramUse::File::name);
      if (taken == use_.files.end() || taken->path.empty() || taken->path == step.object->file) continue;
      if (is_core(taken->owner) || is_core(installed_tree_around(step.object->file)))
        add(*taken, fmt::format("{} was linked with {}", user.name, (step.object->origin / *step.name).string()));
    }
  }

  /// A plan also knows the dependencies of plug-ins, which the loader does not show.
  void check_plan(const Owner& user) {
    const Nodes expected = user.plan.runtime_closure(user.node());
    for (const ProgramUse::File& file : use_.files) {
      const Owner* owner = use_.owner_at(file.owner);
      if (file.path.empty() || (owner && std::ranges::count(expected, owner->node().hash, &Node::hash) > 0)) continue;
      for (const Node* node : expected) {
        if (!is_replaced_by(*node, file, user)) continue;
        add(file, fmt::format("{} was built with {} /{}", user.label(), node->label(), short_hash(node->hash)));
      }
    }
  }

 private:
  bool is_replaced_by(const Node& node, const ProgramUse::File& file, const Owner& user) const {
    const Owner* owner = use_.owner_at(file.owner);
    if (owner && owner->node().name == node.name) return true;
    const size_t stem = file.name.find(".so");
    if (!core_.contains(node.name) || stem == std::string::npos || contains(file.name, "/")) return false;
    const fs::path beside = user.tree.parent_path() / node.directory_name();
    const fs::path prefix = real_path(fs::exists(beside) ? beside : store_.prefix_of(node));
    if (is_within(file.path, prefix)) return false;
    // An external's prefix holds much else, and a merged one its parts' dependencies too.
    const std::string library = file.name.substr(0, stem) + ".so";
    if (node.action == Action::external) {
      return std::ranges::any_of(node.instructions.external.expect,
                                 [&](const std::string& glob) { return contains(glob, "/" + library); });
    }
    return node.instructions.build.system != BuildSystem::merge &&
           !paths_matching(prefix, "lib*/" + library + "*").empty();
  }

  bool is_core(const fs::path& tree) const {
    return !tree.empty() && core_.contains(recorded_plan(tree).roots.front());
  }

  void add(const ProgramUse::File& file, const std::string& expectation) {
    if (!reported_.insert(file.name).second) return;
    const Owner* owner = use_.owner_at(file.owner);
    use_.mixtures.push_back({"mixed-stacks", file.name,
                             fmt::format("it comes from {}, but {}",
                                         owner ? owner->label() : file.path.parent_path().string(), expectation)});
  }

  ProgramUse& use_;
  const Store& store_;
  std::set<std::string> core_;
  Loader run_paths_only_{SearchRules()};
  std::set<std::string> reported_;
};

}  // namespace

std::string Owner::label() const { return fmt::format("{} /{}", node().label(), short_hash(node().hash)); }

const Owner* ProgramUse::owner_at(const fs::path& tree) const {
  const auto found = std::ranges::find(owners, tree, &Owner::tree);
  return found == owners.end() ? nullptr : &*found;
}

ProgramUse use_of_program(const fs::path& program, const Paths& library_path, const Store& store) {
  ProgramUse use;
  Loader loader({.system_directories = system_library_directories(), .library_path = library_path});
  for (const LoadStep& step : loader.load(program)) {
    ProgramUse::File& file = use.files.emplace_back(ProgramUse::File{step.name ? *step.name : program.string()});
    if (step.object == nullptr) continue;
    file.path = step.object->file;
    file.owner = installed_tree_around(file.path);
    add_owner(use, file.owner);
    add_stacks_around(step.name ? step.object->origin : real_path(fs::absolute(program).parent_path()), use);
  }

  MixtureSearch search(use, store);
  for (const ProgramUse::File& file : use.files) {
    if (!file.path.empty() && file.owner.empty()) search.check_run_path(file);
  }
  for (const Stack& stack : use.stacks) search.check_plan({stack.tree, recorded_plan(stack.tree)});
  for (const Owner& owner : use.owners) search.check_plan(owner);
  return use;
}

}  // namespace cairn
