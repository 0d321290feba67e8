#include "stack/module_set.hpp"

#include <algorithm>

#include "stack/current.hpp"
#include "stack/modules.hpp"

namespace cairn {
namespace {

Json module_json(const Module& module) {
  return {{"stack", module.stack.tree.filename().string()},
          {"suffix", module.suffix},
          {"staged", module.staged},
          {"rollout", module.rollout},
          {"deprecation", module.deprecation}};
}

/// A stack that is gone drops out.
std::vector<Module> recorded_modules(const Json& record, const std::vector<Stack>& stacks) {
  std::vector<Module> modules;
  for (const Json& json : record.at("modules")) {
    const auto stack = std::ranges::find(stacks, hash_in(json.at("stack").get<std::string>()), &Stack::hash);
    if (stack == stacks.end()) continue;
    const std::string suffix = json.at("suffix").get<std::string>();
    modules.push_back({*stack, suffix.empty() ? "" : checked_suffix(suffix), json.at("staged").get<bool>(),
                       json.at("rollout").get<RolloutId>(), json.at("deprecation").get<std::string>()});
  }
  return modules;
}

auto is_module_of(const Stack& stack, const std::string& suffix) {
  return [&](const Module& module) { return module.stack.hash == stack.hash && module.suffix == suffix; };
}

}  // namespace

std::string Module::wanted_name() const {
  return fmt::format("{}/{}{}{}", stack.name, stack.version.str(), suffix.empty() ? "" : "-", suffix);
}

ModuleSet::ModuleSet(ModuleTree tree, std::string name, const std::vector<Stack>& stacks)
    : tree_(std::move(tree)), name_(std::move(name)) {
  const auto read = [&](const Json& record) { return recorded_modules(record, stacks); };
  modules_ = read_unless_damaged(record_file(), read).value_or(std::vector<Module>());
  const std::string current = hash_in(current_link_target(tree_, name_));
  add_unrecorded(stacks, current);
  if (const Module* module = find({.hash = current})) put_first(*module, true);
}

/// Without a record, as in a root of release 0.1 or after damage, the link and the files tell what the tree offers.
void ModuleSet::add_unrecorded(std::vector<Stack> stacks, const std::string& current) {
  std::ranges::stable_sort(stacks, std::greater(), &Stack::time);
  for (const Stack& stack : stacks) {
    if (!find(stack) && (stack.hash == current || has_module_file(tree_, stack))) modules_.push_back({stack});
  }
}

fs::path ModuleSet::record_file() const { return tree_.stacks() / fmt::format(".{}.modules.json", name_); }

const Module* ModuleSet::find(const Stack& stack) const {
  const auto found = std::ranges::find(modules_, stack.hash, [](const Module& module) { return module.stack.hash; });
  return found == modules_.end() ? nullptr : &*found;
}

const Module* ModuleSet::find(const Stack& stack, const std::string& suffix) const {
  const auto found = std::ranges::find_if(modules_, is_module_of(stack, suffix));
  return found == modules_.end() ? nullptr : &*found;
}

bool ModuleSet::holds_name(const Module& module) const {
  const Module* holder = nullptr;
  for (const Module& other : modules_) {
    if (other.wanted_name() == module.wanted_name() && (!holder || (holder->staged && !other.staged))) holder = &other;
  }
  return holder != nullptr && holder->stack.hash == module.stack.hash;
}

void ModuleSet::put(Module module) {
  const auto same = std::ranges::find_if(modules_, is_module_of(module.stack, module.suffix));
  (same == modules_.end() ? modules_.emplace_back() : *same) = std::move(module);
}

void ModuleSet::put_first(Module module, bool as_current) {
  const bool stays_current = has_current_ && is_module_of(module.stack, module.suffix)(modules_.front());
  std::erase_if(modules_, is_module_of(module.stack, module.suffix));
  module.staged = false;
  const bool follows_current = has_current_ && !as_current && !stays_current;
  modules_.insert(modules_.begin() + (follows_current ? 1 : 0), std::move(module));
  has_current_ = has_current_ || as_current;
}

void ModuleSet::remove(const Stack& stack) {
  if (is_current(stack)) has_current_ = false;
  std::erase_if(modules_, [&](const Module& module) { return module.stack.hash == stack.hash; });
}

void ModuleSet::save(const Lease& stacks) const {
  stacks.confirm();
  if (modules_.empty()) return remove_tree(record_file());
  Json list = Json::array();
  for (const Module& module : modules_) list.push_back(module_json(module));
  const std::string text = json_text(versioned({{"modules", list}}));
  if (read_file_if_present(record_file()) != text) publish_file(record_file(), text);
}

std::vector<ModuleSet> sets_offering(const Stack& stack) {
  const std::vector<Stack> stacks = stacks_in(stack.root(), stack.name);
  std::vector<ModuleSet> sets;
  for (const ModuleTree& tree : module_trees_of(stack.root())) {
    if (ModuleSet set(tree, stack.name, stacks); set.find(stack)) sets.push_back(std::move(set));
  }
  return sets;
}

}  // namespace cairn
