#include "build/tree_libraries.hpp"
#include "plan/lock_file.hpp"
#include "stack/current.hpp"
#include "stack/membership.hpp"
#include "stack/rollout.hpp"
#include "store/contents.hpp"

namespace cairn {
namespace {

Stack unbuilt_stack(const Store& store, const Plan& plan, const Node& node) {
  Stack stack{.name = node.name,
              .version = node.version,
              .hash = stack_hash(plan, node),
              .package = node.hash,
              .summary = node.instructions.summary,
              .family = node.instructions.module.family,
              .gpu_targets = plan.gpu_targets};
  for (const Node* dependency : plan.runtime_dependencies(node)) stack.needs.push_back(dependency->hash);
  stack.needs.push_back(node.hash);
  stack.tree = stacks_of(store.root()) / fmt::format("{}-{}-{}", stack.hash, stack.name, stack.version.str());
  return stack;
}

void fill_draft(const fs::path& draft, const Merge& merge, const Access& access, Stack& stack) {
  const Node& node = *merge.members.back();
  TreeLayout layout = lay_out(merge);
  copy_programs_with_long_run_paths(layout, merge);
  layout.write(draft, stack.tree);
  write_file(plan_file_of(draft), json_text(plan_to_json(merge.plan.rooted_at(node))));

  const Contents contents(draft);
  stack.settings = settings_of(merge, layout);
  stack.footprint = {contents.footprint().bytes, contents.footprint().inodes + 1};
  stack.time = time_stamp();
  write_file(stack_file_of(draft), stack_text(stack));
  access.apply_to_tree(draft);
  contents.sync({stack_file_of(draft)});
}

void build_stack(const Merge& merge, const Access& access, Stack& stack, const Lease& lease) {
  const fs::path draft = temporary_sibling(stack.tree);
  try {
    fill_draft(draft, merge, access, stack);
    lease.confirm();
    remove_tree(stack.tree);  // What a removal that was cut short has left, or a broken stack.
    fs::rename(draft, stack.tree);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(draft, ignored);
    throw;
  }
  sync_path(stack.tree.parent_path());
}

}  // namespace

Stack publish_stack(const Store& store, const Plan& plan, const Node& node, const Publication& publication,
                    Standing standing, RolloutId rollout, const Report& report, const std::stop_token& stop) {
  Stack stack = unbuilt_stack(store, plan, node);
  const Membership membership = membership_of(plan, node);
  Paths companions;
  for (const Node* loaded : membership.loaded) {
    companions.push_back(
        publish_stack(store, plan, *loaded, publication, Standing::staged, rollout, report, stop).tree);
    stack.loads.push_back(companions.back().filename());
  }

  const Lease lease = take_stacks_lease(store, report, stop);
  ModuleSet set(open_module_tree(store, publication.partition), stack.name);
  const Promotion promotion = promotion_in(set, publication, standing, rollout);
  const Module* known = set.find(stack, promotion.suffix);
  Module module = known ? *known : Module{stack, promotion.suffix, true};
  if (const Module* same_stack = set.find(stack)) {
    module.deprecation = same_stack->deprecation;
  } else {
    forget_earlier_copy(set, stack, lease);
  }
  // Recorded first, so that a stack that a crash leaves without modules is known to be this tree's, and staged.
  set.put(module);
  set.save(lease);

  if (std::optional<Stack> present = read_stack(stack.tree); present && all_exist(present->borrowed)) {
    stack = std::move(*present);
  } else {
    const Prefixes prefixes = store.prefixes(plan);
    stack.borrowed = store.borrowed_prefixes(membership.members);
    build_stack({plan, prefixes, membership.members, stack.tree, companions}, store.access(), stack, lease);
  }
  set = ModuleSet(set.tree(), stack.name);
  promote(set, stack, promotion, lease);
  return stack;
}

}  // namespace cairn
