#include "install/preflight.hpp"

#include <algorithm>
#include <set>
#include <span>

#include <sys/stat.h>

#include "build/stage.hpp"
#include "build/tools.hpp"
#include "recipe/catalog.hpp"
#include "schedule/build_cost.hpp"
#include "site/declaration_check.hpp"
#include "site/declared_environment.hpp"
#include "store/manifest.hpp"

namespace cairn {
namespace {

void check_path(const fs::path& path, const char* option) {
  // make, libtool and configure paste paths into shell commands, rules and sed scripts without quoting them.
  const size_t at = path.string().find_first_of(" \t\n\"'`$&|;<>()[]{}*?#\\:,=%!^");
  if (at == std::string::npos) return;
  throw failure("the build systems of upstream packages cannot cope with '{}' in the path {}", path.string()[at],
                path.string())
      .with_hint(fmt::format("give {} a path of letters, digits and / . _ - + @ ~", option));
}

/// Without them a build would go on in silence: all from source, or without what the site means it to read.
void check_named_directories(const Site& site) {
  const auto check = [](const Paths& paths, const char* key) {
    for (const fs::path& path : paths) {
      if (fs::exists(path)) continue;
      throw failure("'{}' in the configuration names {}, which does not exist", key, path.string())
          .with_hint("correct it, or mount its file system");
    }
  };
  check(site.upstreams, "upstreams");
  check(site.sandbox_paths, "sandbox_paths");
}

void check_declarations(const Plan& plan, const Nodes& builds, const Site& site) {
  std::set<std::string> checked;
  for (const Node* node : builds) {
    if (!node->instructions.build.compiles()) continue;
    if (checked.insert(node->compiler.str()).second) {
      // A lock file has the variables of the compiler's modules only here.
      check_compiler(node->compiler, with_declared(node->instructions.environment, site.host.environment));
    }
    if (node->instructions.build.fortran && node->compiler.fc.empty()) {
      throw failure("{} needs Fortran, and {} has no Fortran compiler", node->label(), node->compiler.str())
          .with_hint("install gfortran, declare the compiler's fc, or turn the package's Fortran variant off");
    }
  }
  for (const Node& node : plan.nodes) {
    if (node.action != Action::external) continue;
    check_external(node.name, node.version, node.external_prefix, node.instructions.external, site.host.environment);
  }
}

/// A package records what it uses upstream, and is built again once that is gone. An early release's has no such
/// record.
void check_borrowers(const Plan& plan, const Nodes& work, const Prefixes& prefixes, const Site& site) {
  for (const Node& node : site.upstreams.empty() ? std::span<const Node>() : std::span(plan.nodes)) {
    if (node.action != Action::installed) continue;
    const Nodes needed = plan.runtime_dependencies(node);
    const auto lost = std::ranges::find_first_of(needed, work);
    const std::optional<Installation> installed =
        lost == needed.end() ? std::nullopt : read_manifest(prefixes.at(node.name));
    if (!installed || (installed->borrowed && is_within(installed->prefix, site.root))) continue;
    throw failure("{} is installed, but the copy of {} that it was built against is gone", installed->label(),
                  (*lost)->label())
        .with_hint(fmt::format("run 'cairn uninstall --dependents /{}' in its root, then this command again",
                               short_hash(node.hash)));
  }
}

void check_tools(const Plan& plan, const Nodes& builds, const Prefixes& prefixes, const Site& site) {
  std::map<std::string, Strings> users;
  for (const Node* node : builds) {
    for (const Tool& tool : missing_tools({plan, *node, prefixes, site})) {
      const std::string others = join(find_host_tool(tool, site).passed_over, "; ");
      users[tool.str() + (others.empty() ? "" : " (" + others + ")")].push_back(node->name);
    }
  }
  if (!site.ccache.empty() && !find_host_tool({"ccache"}, site).found)
    users["ccache"].emplace_back("the configuration");
  if (!fs::exists(step_program(site))) users[step_program(site)].emplace_back("cairn itself");
  if (users.empty()) return;

  std::string list;
  for (const auto& [tool, packages] : users) list += fmt::format("\n  {}, for {}", tool, join(packages, ", "));
  throw failure("this host lacks build tools that no recipe in the plan supplies:{}", list)
      .with_hint("load modules that put them on PATH; or write the lock file on this host, so that it includes them");
}

void check_memory(const Node& node, const JobSizes& sizes, const Site& site) {
  const Bytes need = std::max(sizes.compile, sizes.link);
  if (need <= site.memory) return;
  throw failure("one {} of {} needs about {}, and the memory limit is {}", need == sizes.link ? "link" : "compile",
                node.label(), format_size(need), format_size(site.memory))
      .with_hint(node.gpu_targets.size() > 1 ? "raise --memory, use a larger node, or build for fewer GPU targets"
                                             : "raise --memory, or use a larger node");
}

void check_space(fs::path directory, Bytes need, const char* what, const Report& report) {
  while (!fs::exists(directory)) directory = directory.parent_path();
  const Bytes available = fs::space(directory).available;
  if (need <= available) return;
  report({.kind = Event::Kind::warning,
          .text = fmt::format("the {} need about {}, and {} has {} free", what, format_size(need), directory.string(),
                              format_size(available))});
}

/// With the recipe's condition, where other variants of the version are tested.
std::string untested_as(const Node& node, const Site& site) {
  const Catalog catalog(site.repositories);
  const Recipe* recipe = catalog.find(node.name);
  if (!recipe) return node.label();
  const auto rule = std::ranges::find(recipe->versions, node.version, &VersionRule::version);
  const std::string condition = rule == recipe->versions.end() ? "" : rule->untested_when();
  return condition.empty() ? node.label() : fmt::format("{} (when {})", node.label(), condition);
}

}  // namespace

void refuse_untested(const Nodes& work, const Site& site) {
  Strings untested;
  for (const Node* node : work) {
    if (node->action == Action::build && node->untested) untested.push_back(untested_as(*node, site));
  }
  if (untested.empty()) return;
  throw failure("marked as untested: {}", join(untested, ", "))
      .with_hint("add --untested to try it, or ask for a version and variants that 'cairn info NAME' shows as tested");
}

void check_before_building(const Plan& plan, const Nodes& work, const Prefixes& prefixes, const Site& site,
                           const Report& report) {
  Nodes builds = work;
  std::erase_if(builds, [](const Node* node) { return node->action != Action::build; });
  if (std::ranges::any_of(builds, [](const Node* node) { return node->instructions.build.compiles(); })) {
    check_path(site.root, "--root");
    check_path(stages_directory(site), "--stage");
  }
  check_named_directories(site);
  check_borrowers(plan, work, prefixes, site);
  check_declarations(plan, builds, site);
  check_tools(plan, builds, prefixes, site);

  Bytes installed = 0;
  Bytes largest_stage = 0;
  for (const Node* node : builds) {
    const BuildCost expected = expected_cost(*node, site);
    check_memory(*node, expected.sizes, site);
    installed += expected.installed;
    largest_stage = std::max(largest_stage, expected.stage);
  }
  check_space(site.root, installed, "packages", report);
  check_space(site.stage, largest_stage, "build trees", report);
}

}  // namespace cairn
