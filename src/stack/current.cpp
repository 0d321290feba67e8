#include "stack/current.hpp"

#include <algorithm>

#include "stack/modules.hpp"

// The link stacks/NAME says which stack is current. The module files change just before it, each in one step, so
// whichever a user reads names a whole stack.

namespace cairn {
namespace {

fs::path history_file_of(const ModuleSet& set) {
  return set.tree().stacks() / fmt::format(".{}.history.json", set.name());
}

/// Directory names, the latest last.
Strings history_of(const ModuleSet& set) {
  const auto names = [](const Json& json) { return json.at("stacks").get<Strings>(); };
  return read_unless_damaged(history_file_of(set), names).value_or(Strings());
}

void move_to_end(Strings& history, const Stack& stack) {
  std::erase(history, stack.tree.filename().string());
  history.push_back(stack.tree.filename());
}

void publish_history(const ModuleSet& set, const Strings& history) {
  publish_file(history_file_of(set), json_text({{"format", 1}, {"stacks", history}}));
}

fs::path link_text_for(const ModuleTree& tree, const fs::path& stack_tree) {
  return (stacks_of(tree.root) / stack_tree.filename()).lexically_relative(tree.stacks());
}

bool is_foreign_link(const ModuleTree& tree, const std::string& name) {
  return fs::exists(fs::symlink_status(tree.stacks() / name)) && current_link_target(tree, name).empty();
}

}  // namespace

Lease take_stacks_lease(const Store& store, const Report& report, const std::stop_token& stop) {
  return Lease::take(store, "stacks", report, stop);
}

fs::path current_link_target(const ModuleTree& tree, const std::string& name) {
  std::error_code missing;
  const fs::path text = fs::read_symlink(tree.stacks() / name, missing);
  const bool is_ours = is_hashed_name(text.filename().native()) && text == link_text_for(tree, text);
  return is_ours ? stacks_of(tree.root) / text.filename() : fs::path();
}

std::optional<Stack> current_stack_in(const ModuleTree& tree, const std::string& name) {
  const fs::path target = current_link_target(tree, name);
  return target.empty() ? std::nullopt : read_stack(target);
}

std::optional<Stack> current_stack(const Store& store, const std::string& name, const std::string& partition) {
  for (const fs::path& root : store.roots()) {
    if (std::optional<Stack> stack = current_stack_in({root, partition}, name)) return stack;
  }
  return std::nullopt;
}

std::optional<fs::path> foreign_pointer(const ModuleTree& tree, const std::string& name) {
  return is_foreign_link(tree, name) ? tree.stacks() / name : foreign_default_module(tree, name);
}

void refuse_foreign_pointer(const ModuleTree& tree, const std::string& name) {
  if (const std::optional<fs::path> path = foreign_pointer(tree, name)) {
    throw failure("cairn did not make {}, and needs that name to say which {} is current", path->string(), name)
        .with_hint("move it elsewhere; 'cairn switch' then chooses the default");
  }
}

bool was_superseded(const ModuleSet& set, const Stack& stack) {
  return set.current() && !set.is_current(stack) &&
         std::ranges::count(history_of(set), stack.tree.filename().string()) > 0;
}

void forget_earlier_copy(const ModuleSet& set, const Stack& stack, const Lease& stacks) {
  stacks.confirm();
  Strings history = history_of(set);
  if (std::erase(history, stack.tree.filename().string()) > 0) publish_history(set, history);
}

const Module* predecessor_of(const ModuleSet& set, const Stack& stack) {
  const Strings history = history_of(set);
  for (auto entry = std::ranges::find(history, stack.tree.filename().string()); entry != history.begin();) {
    const Module* earlier = set.find({.hash = hash_in(*--entry)});
    if (earlier && !earlier->stack.damaged) return earlier;
  }
  return nullptr;
}

void point_at(ModuleSet& set, Module module, const Lease& stacks) {
  refuse_foreign_pointer(set.tree(), set.name());
  const Stack stack = module.stack;
  Strings history = history_of(set);
  std::erase_if(history, [&](const std::string& name) { return !fs::exists(stack.tree.parent_path() / name); });
  if (set.current()) move_to_end(history, set.current()->stack);
  // The stack is entered only once it is current, so that a switch that was cut short does not look like a rollback.
  std::erase(history, stack.tree.filename().string());
  publish_history(set, history);
  point_back_at(set, std::move(module), stacks);
  move_to_end(history, stack);
  publish_history(set, history);
}

void point_back_at(ModuleSet& set, Module module, const Lease& stacks) {
  refuse_foreign_pointer(set.tree(), set.name());
  set.put_first(std::move(module), true);
  show(set, stacks);
  set.save(stacks);
}

void show(const ModuleSet& set, const Lease& stacks) {
  stacks.confirm();
  write_modules(set);
  const ModuleTree& tree = set.tree();
  const fs::path link = tree.stacks() / set.name();
  if (set.modules().empty()) remove_tree(history_file_of(set));
  if (is_foreign_link(tree, set.name())) return;
  if (!set.current()) return remove_tree(link);
  if (current_link_target(tree, set.name()).filename() == set.current()->stack.tree.filename()) return;
  publish_symlink(link_text_for(tree, set.current()->stack.tree), link);
  sync_path(tree.stacks());
}

}  // namespace cairn
