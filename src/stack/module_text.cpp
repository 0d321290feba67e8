#include "stack/module_text.hpp"

#include <algorithm>
#include <cctype>

#include "stack/membership.hpp"
#include "store/root.hpp"

namespace cairn {
namespace {

void add_if_new(Strings& texts, const std::string& text) {
  if (std::ranges::count(texts, text) == 0) texts.push_back(text);
}

fs::path own_prefix_of(const Stack& stack, const Node& node) {
  if (node.action == Action::external) return node.external_prefix;
  const auto borrowed = std::ranges::find(stack.borrowed, node.hash, hash_in);
  return borrowed != stack.borrowed.end() ? fs::path(*borrowed)
                                          : store_directory_of(stack.root()) / node.directory_name();
}

std::map<std::string, Strings> directories_in(const fs::path& prefix, const Stack& stack) {
  std::map<std::string, Strings> directories;
  for (const auto& [variable, entries] : stack.settings.prepend) {
    for (const std::string& entry : entries) {
      const fs::path own = prefix.string() + entry.substr(std::min(entry.size(), stack.tree.native().size()));
      if (is_within(entry, stack.tree) && fs::exists(own)) directories[variable].push_back(own);
    }
  }
  return directories;
}

std::optional<Guest> guest_in(const Stack& stack, const Plan& plan) {
  const Node& node = plan.at(stack.name);
  std::set<std::string> hosts;
  for (const Node* member : membership_of(plan, node).members) {
    if (!member->instructions.module.family.empty()) hosts.insert(member->name);
  }
  if (hosts.empty() || !stack.family.empty()) return std::nullopt;

  Guest guest{.own_directories = directories_in(own_prefix_of(stack, node), stack)};
  for (const Node* package : plan.closure(hosts, false)) {
    const ModuleRules& rules = package->instructions.module;
    guest.loads.insert(package->name);
    if (!rules.family.empty()) add_if_new(guest.families, variable_word(rules.family));
    for (const auto& variable : rules.set) {
      if (!node.instructions.module.set.contains(variable.first)) guest.variables.insert(variable.first);
      if (!rules.family.empty()) add_if_new(guest.signs, variable.first);
    }
  }
  for (const std::string& name : node.instructions.module.loads) guest.loads.erase(name);
  return guest;
}

/// The programs that the package's self-checks use are the ones that a newcomer needs. Failing those, its own.
Strings first_programs(const Stack& stack, const Node& node) {
  Strings programs;
  for (const SelfCheck& check : node.instructions.checks) {
    for (const Strings& command : followed_by(check.build, {check.run})) {
      if (!command.empty() && fs::exists(stack.tree / "bin" / command[0])) add_if_new(programs, command[0]);
    }
  }
  if (programs.empty()) programs = names_in(own_prefix_of(stack, node) / "bin");
  std::ranges::sort(programs);
  return programs;
}

void add_description(ModuleContent& content, const Node& node, const ModuleTree& tree) {
  const Stack& stack = content.stack;
  Strings help = {stack.summary, ""};
  const auto add_fact = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) help.push_back(fmt::format("{:<13}{}", label, value));
  };
  const std::string programs = first_few(first_programs(stack, node));
  add_fact("Start with:", programs);
  add_fact("GPU targets:", format_gpu_targets(stack.gpu_targets));
  add_fact("CPU target:", node.action == Action::external ? "" : node.target);
  add_fact("Partition:", tree.partition);
  add_fact("Also loads:", join(texts_of(content.loads, &Stack::module_name), ", "));
  add_fact("Sets:", join(texts_of(stack.settings.set, &StringMap::value_type::first), ", "));
  add_fact("This build:", stack.module_name());
  add_fact("Directory:", stack.tree);
  if (!content.warning.empty()) help.insert(help.end(), {"", content.warning});
  content.help = join(help, "\n");
  if (!programs.empty()) content.whatis.push_back("Start with: " + programs);
}

/// Whatever is damaged around a stack, its siblings still have to get their modules.
std::optional<Plan> readable_plan(const Stack& stack) try { return recorded_plan(stack.tree); } catch (const Error&) {
  return std::nullopt;
}

/// From the name of its directory, which is all that a module needs of a stack that it loads.
Stack stack_called(const std::string& directory_name, const Stack& loader, const std::optional<Plan>& plan) {
  if (std::optional<Stack> stack = read_stack(loader.tree.parent_path() / directory_name)) return std::move(*stack);
  for (const Node& node : plan ? plan->nodes : std::vector<Node>()) {
    if (node.directory_name().substr(hash_length) == directory_name.substr(hash_length))
      return {.name = node.name, .version = node.version, .hash = hash_in(directory_name)};
  }
  throw failure("{} loads the stack {}, which is missing", loader.module_name(), directory_name);
}

}  // namespace

ModuleContent content_of(const Module& module, const ModuleTree& tree) {
  const Stack& stack = module.stack;
  const std::optional<Plan> plan = readable_plan(stack);
  ModuleContent content{.stack = stack, .whatis = {stack.summary}, .help = stack.summary};
  for (const std::string& name : stack.loads) content.loads.push_back(stack_called(name, stack, plan));
  if (!stack.gpu_targets.empty())
    content.whatis[0] += fmt::format(" (GPU targets: {})", format_gpu_targets(stack.gpu_targets));
  if (!module.deprecation.empty())
    content.warning = fmt::format("{} is deprecated: {}", module.wanted_name(), module.deprecation);
  if (plan) {
    add_description(content, plan->at(stack.name), tree);
    content.guest = guest_in(stack, *plan);
  }
  return content;
}

std::string quoted_with(std::string_view special, std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '\n' || c == '\r') {
      quoted += c == '\n' ? "\\n" : "\\r";
      continue;
    }
    if (special.find(c) != std::string_view::npos) quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

std::string variable_word(std::string name) {
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) ? c : '_';
  return name;
}

}  // namespace cairn
