#include "stack/stack.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "stack/moved_root.hpp"

namespace cairn {
namespace {

Stack stack_from(const Json& json, const fs::path& tree) {
  Stack stack{.tree = tree};
  json.at("name").get_to(stack.name);
  stack.version = Version::parse(json.at("version").get<std::string>());
  json.at("hash").get_to(stack.hash);
  json.at("package").get_to(stack.package);
  json.at("summary").get_to(stack.summary);
  json.at("family").get_to(stack.family);
  stack.gpu_targets = gpu_targets_from(json.at("amdgpu_target").get<Strings>());
  json.at("needs").get_to(stack.needs);
  json.at("loads").get_to(stack.loads);
  json.at("set").get_to(stack.settings.set);
  json.at("prepend").get_to(stack.settings.prepend);
  json.at("bytes").get_to(stack.footprint.bytes);
  json.at("inodes").get_to(stack.footprint.inodes);
  json.at("time").get_to(stack.time);
  stack.borrowed = json.value("borrowed", Strings());
  follow_move(stack);
  return stack;
}

bool was_published(const fs::path& tree) {
  const fs::path root = tree.parent_path().parent_path();
  const std::string module = "modules/*/*/*-" + short_hash(hash_in(tree)) + "*";
  return fs::exists(stack_file_of(tree)) || !paths_matching(root, module).empty() ||
         !paths_matching(root, "partitions/*/" + module).empty();
}

std::optional<Stack> salvaged_stack(const fs::path& tree) try {
  if (!was_published(tree)) return std::nullopt;
  const Plan plan = recorded_plan(tree);
  const Node& node = plan.at(plan.roots.at(0));
  return Stack{.name = node.name,
               .version = node.version,
               .hash = hash_in(tree),
               .package = node.hash,
               .gpu_targets = plan.gpu_targets,
               .needs = texts_of(plan.runtime_closure(node), &Node::hash),
               .damaged = true,
               .tree = tree};
} catch (const Error&) {
  return std::nullopt;
}

void sort_stacks(std::vector<Stack>& stacks) {
  std::ranges::sort(stacks, {}, [](const Stack& stack) { return std::tie(stack.name, stack.version, stack.hash); });
}

bool describes_stack(Spec spec, const Stack& stack) {
  const std::string hash = std::exchange(spec.root.hash, "");
  if (!stack.hash.starts_with(hash) && !stack.package.starts_with(hash)) return false;
  if (!spec.root.amdgpu_target.empty() && !is_upstream_list(spec.root.amdgpu_target)) {
    const GpuTargets wanted = parse_gpu_targets(std::exchange(spec.root.amdgpu_target, ""), stack.gpu_targets);
    if (wanted != stack.gpu_targets && merge_gpu_modes(wanted) != stack.gpu_targets) return false;
  }
  if (spec.str() == stack.name || spec.str().empty()) return true;
  const Plan plan = recorded_plan(stack.tree);
  return satisfies(plan, plan.at(stack.name), spec);
}

}  // namespace

std::string Stack::module_name() const { return fmt::format("{}/{}-{}", name, version.str(), short_hash(hash)); }

std::string Stack::label() const { return fmt::format("{}@{} /{}", name, version.str(), short_hash(hash)); }

fs::path stacks_of(const fs::path& root) { return root / "stacks"; }

fs::path stack_file_of(const fs::path& tree) { return records_of(tree) / "stack.json"; }

std::string stack_text(const Stack& stack) {
  return json_text({{"format", 1},
                    {"name", stack.name},
                    {"version", stack.version.str()},
                    {"hash", stack.hash},
                    {"package", stack.package},
                    {"summary", stack.summary},
                    {"family", stack.family},
                    {"amdgpu_target", names_of(stack.gpu_targets)},
                    {"needs", stack.needs},
                    {"loads", stack.loads},
                    {"set", stack.settings.set},
                    {"prepend", stack.settings.prepend},
                    {"bytes", stack.footprint.bytes},
                    {"inodes", stack.footprint.inodes},
                    {"borrowed", stack.borrowed},
                    {"time", stack.time}});
}

std::optional<Stack> read_stack(const fs::path& tree) {
  return read_unless_damaged(stack_file_of(tree), [&](const Json& json) { return stack_from(json, tree); });
}

Paths damaged_stacks_in(const fs::path& root) {
  Paths trees = list_directory(stacks_of(root));
  std::erase_if(trees, [](const fs::path& tree) {
    return !is_hashed_name(tree.filename().native()) || read_stack(tree) || !was_published(tree);
  });
  return trees;
}

std::vector<Stack> stacks_in(const fs::path& root, const std::string& name) {
  std::vector<Stack> stacks;
  for (const fs::path& tree : list_directory(stacks_of(root))) {
    if (!is_hashed_name(tree.filename().native(), name)) continue;
    std::optional<Stack> stack = read_stack(tree);
    if (!stack) stack = salvaged_stack(tree);
    if (stack && (name.empty() || stack->name == name)) stacks.push_back(std::move(*stack));
  }
  sort_stacks(stacks);
  return stacks;
}

std::vector<Stack> all_stacks(const Store& store, const std::string& name) {
  std::vector<Stack> stacks;
  std::set<std::string> seen;
  for (const fs::path& root : store.roots()) {
    for (Stack& stack : stacks_in(root, name)) {
      if (seen.insert(stack.hash).second) stacks.push_back(std::move(stack));
    }
  }
  sort_stacks(stacks);
  return stacks;
}

std::vector<Stack> find_stacks(const Store& store, const Spec& spec) {
  std::vector<Stack> stacks = all_stacks(store, spec.root.name);
  std::erase_if(stacks, [&](const Stack& stack) { return !describes_stack(spec, stack); });
  return stacks;
}

void refuse_if_damaged(const Stack& stack) {
  if (!stack.damaged) return;
  throw failure("the record of the stack {} is damaged or gone", stack.module_name())
      .at({stack_file_of(stack.tree)})
      .with_hint(fmt::format("'cairn install /{}' restores it", short_hash(stack.package)));
}

std::vector<Stack> loaded_by(const Stack& stack) {
  std::vector<Stack> stacks;
  for (const std::string& name : stack.loads) {
    std::optional<Stack> loaded = read_stack(stack.tree.parent_path() / name);
    if (!loaded) {
      throw failure("{} loads the stack {}, which is missing", stack.module_name(), name)
          .with_hint(fmt::format("'cairn install /{}' restores it", short_hash(stack.package)));
    }
    stacks.push_back(std::move(*loaded));
  }
  return stacks;
}

std::vector<Stack> with_loaded(const Stack& stack) {
  std::vector<Stack> stacks;
  for (const Stack& direct : loaded_by(stack)) {
    for (Stack& loaded : with_loaded(direct)) {
      if (std::ranges::find(stacks, loaded.hash, &Stack::hash) == stacks.end()) stacks.push_back(std::move(loaded));
    }
  }
  stacks.push_back(stack);
  return stacks;
}

Settings all_settings(const Stack& stack) {
  Settings settings;
  for (const Stack& loaded : with_loaded(stack)) settings.add(loaded.settings);
  return settings;
}

}  // namespace cairn
