#include "stack/current.hpp"

#include <algorithm>

#include "stack/modules.hpp"

// The link stacks/NAME says which stack is current. The two module defaults change just before it, each in one step,
// so whichever a user reads names a whole stack.

namespace cairn {
namespace {

fs::path history_file_of(const fs::path& root, const std::string& name) {
  return stacks_of(root) / fmt::format(".{}.history.json", name);
}

/// Directory names, the latest last.
Strings history_of(const Stack& stack) {
  const auto names = [](const Json& json) { return json.at("stacks").get<Strings>(); };
  return read_unless_damaged(history_file_of(stack.root(), stack.name), names).value_or(Strings());
}

void move_to_end(Strings& history, const Stack& stack) {
  std::erase(history, stack.tree.filename().string());
  history.push_back(stack.tree.filename());
}

void publish_history(const Stack& stack, const Strings& history) {
  publish_file(history_file_of(stack.root(), stack.name), json_text({{"format", 1}, {"stacks", history}}));
}

bool is_foreign_link(const fs::path& link) {
  const fs::file_status status = fs::symlink_status(link);
  return fs::exists(status) && !(fs::is_symlink(status) && is_hashed_name(fs::read_symlink(link).native()));
}

}  // namespace

Lease take_stacks_lease(const Store& store, const Report& report, const std::stop_token& stop) {
  return Lease::take(store, "stacks", report, stop);
}

std::optional<fs::path> foreign_pointer(const fs::path& root, const std::string& name) {
  return is_foreign_link(stacks_of(root) / name) ? stacks_of(root) / name : foreign_default_module(root, name);
}

void refuse_foreign_pointer(const fs::path& root, const std::string& name) {
  if (const std::optional<fs::path> path = foreign_pointer(root, name)) {
    throw failure("cairn did not make {}, and needs that name to say which {} is current", path->string(), name)
        .with_hint("move it elsewhere; 'cairn switch' then chooses the default");
  }
}

bool was_superseded(const Stack& stack) {
  const std::optional<Stack> current = current_stack_in(stack.root(), stack.name);
  const Strings history = history_of(stack);
  return current && current->hash != stack.hash && std::ranges::count(history, stack.tree.filename().string()) > 0;
}

void forget_earlier_copy(const Stack& stack, const Lease& stacks) {
  stacks.confirm();
  Strings history = history_of(stack);
  if (std::erase(history, stack.tree.filename().string()) > 0) publish_history(stack, history);
}

std::optional<Stack> current_stack_in(const fs::path& root, const std::string& name) {
  std::error_code missing;
  const fs::path target = fs::read_symlink(stacks_of(root) / name, missing);
  return missing ? std::nullopt : read_stack(stacks_of(root) / target);
}

std::optional<Stack> current_stack(const Store& store, const std::string& name) {
  for (const fs::path& root : store.roots()) {
    if (std::optional<Stack> stack = current_stack_in(root, name)) return stack;
  }
  return std::nullopt;
}

std::optional<Stack> predecessor_of(const Stack& stack) {
  const Strings history = history_of(stack);
  for (auto entry = std::ranges::find(history, stack.tree.filename().string()); entry != history.begin();) {
    if (std::optional<Stack> earlier = read_stack(stack.tree.parent_path() / *--entry)) return earlier;
  }
  return std::nullopt;
}

void point_at(const Stack& stack, const Lease& stacks) {
  refuse_foreign_pointer(stack.root(), stack.name);
  Strings history = history_of(stack);
  std::erase_if(history, [&](const std::string& name) { return !fs::exists(stack.tree.parent_path() / name); });
  if (const std::optional<Stack> former = current_stack_in(stack.root(), stack.name)) move_to_end(history, *former);
  // The stack is entered only once it is current, so that a switch that was cut short does not look like a rollback.
  std::erase(history, stack.tree.filename().string());
  publish_history(stack, history);
  point_back_at(stack, stacks);
  move_to_end(history, stack);
  publish_history(stack, history);
}

void point_back_at(const Stack& stack, const Lease& stacks) {
  stacks.confirm();
  refuse_foreign_pointer(stack.root(), stack.name);
  if (!has_modules(stack)) write_modules(stack);
  if (!is_default_module(stack)) make_default_module(stack);
  const std::optional<Stack> former = current_stack_in(stack.root(), stack.name);
  if (former && former->hash == stack.hash) return;
  publish_symlink(stack.tree.filename(), stacks_of(stack.root()) / stack.name);
  sync_path(stacks_of(stack.root()));
}

void point_nowhere(const fs::path& root, const std::string& name, const Lease& stacks) {
  stacks.confirm();
  remove_default_module(root, name);
  remove_tree(history_file_of(root, name));
  if (!is_foreign_link(stacks_of(root) / name)) remove_tree(stacks_of(root) / name);
}

void make_current(const Store& store, const Stack& stack, const Report& report, const std::stop_token& stop) {
  refuse_if_damaged(stack);
  const std::optional<Stack> present = current_stack_in(store.root(), stack.name);
  if (present && present->hash == stack.hash && is_default_module(stack)) return;
  const Lease lease = take_stacks_lease(store, report, stop);
  if (!read_stack(stack.tree)) throw failure("{} has just been uninstalled", stack.label());
  point_at(stack, lease);
}

}  // namespace cairn
