#include "plan/placeholders.hpp"

#include "recipe/placeholder_names.hpp"

namespace cairn {

Placeholders::Placeholders(const Plan& plan, const Node& node, const Prefixes& prefixes) : package_(node.name) {
  const auto know = [&](const std::string& name, const Node& package) {
    if (const auto prefix = prefixes.find(package.name); prefix != prefixes.end()) set(name, prefix->second.string());
    set("version:" + name, package.version.str());
  };
  const Nodes visible = plan.closure({node.name}, true);
  for (const Node* package : visible) {
    know(package->name, *package);
    for (const Edge& edge : package->edges) {
      if (!edge.virtual_name.empty()) know(edge.virtual_name, plan.at(edge.name));
    }
  }

  if (const auto prefix = prefixes.find(node.name); prefix != prefixes.end()) set("prefix", prefix->second.string());
  set("version", node.version.str());
  for (const auto& [name, values] : node.variants) {
    set("variant:" + name, join(values, ","));
    set("variant:" + replace_all(name, "_", "-"), join(values, ","));
  }
  set("cc", node.compiler.cc.string());
  set("cxx", node.compiler.cxx.string());
  set("fc", node.compiler.fc.string());
  if (!node.compiler.gcc_install_dir.empty()) set("gcc_install_dir", node.compiler.gcc_install_dir);

  const auto know_targets = [&](const std::string& name, const GpuTargets& targets) {
    set(name, format_gpu_targets(targets));
    set(name + ":cmake", format_gpu_targets(targets, ";"));
  };
  know_targets("amdgpu_target", node.instructions.device_code ? node.gpu_targets : plan.gpu_targets);
  know_targets("test_target", node.test_targets);
}

void Placeholders::set(const std::string& name, std::string value) { values_[name] = std::move(value); }

std::optional<std::string> Placeholders::value(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::string Placeholders::expand(std::string_view text) const {
  std::string result;
  size_t copied = 0;
  for (const std::string_view name : braced_in(text)) {
    if (const auto value = values_.find(std::string(name)); value != values_.end()) {
      const size_t open = name.data() - text.data() - 1;
      result.append(text.substr(copied, open - copied)).append(value->second);
      copied = open + name.size() + 2;
    } else if (spells_placeholder(name)) {
      Strings known;
      for (const auto& entry : values_) known.push_back(entry.first);
      const std::string nearest = suggestion(name, known);
      throw malformed("the recipe of {} uses {{{}}}, which has no value here", package_, name)
          .with_hint(nearest.empty() ? "a package can be named only where it is a dependency" : nearest);
    }
  }
  return result.append(text.substr(copied));
}

Strings Placeholders::expand_all(const Strings& texts) const {
  return texts_of(texts, [&](const std::string& text) { return expand(text); });
}

}  // namespace cairn
