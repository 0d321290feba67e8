#include <algorithm>
#include <set>
#include <utility>

#include "recipe/resolve.hpp"
#include "site/policy.hpp"
#include "solve/gpu_rendering.hpp"
#include "solve/steps.hpp"

namespace cairn {
namespace {

bool build_mentions(const Build& build, std::string_view text) {
  const auto has_it = [&](const std::string& word) { return contains(word, text); };
  const auto step_has_it = [&](const Strings& step) { return std::ranges::any_of(step, has_it); };
  return step_has_it(build.args) || std::ranges::any_of(build.prepare, step_has_it) ||
         std::ranges::any_of(build.finish, step_has_it) ||
         std::ranges::any_of(build.env, [&](const auto& variable) { return has_it(variable.second); });
}

/// Two kinds of edge to one package add up to `link`.
void add_edge_to(std::vector<Edge>& edges, const Edge& edge) {
  const auto same = std::ranges::find(edges, edge.name, &Edge::name);
  if (same == edges.end()) return edges.push_back(edge);
  if (same->kind != edge.kind) same->kind = Edge::Kind::link;
  if (same->virtual_name.empty()) same->virtual_name = edge.virtual_name;
}

class Assembler {
 public:
  Assembler(const Problem& problem, const Search& search)
      : problem_(problem), question_(problem.question), probes_(question_.site.probes), search_(search) {}

  Plan run() {
    plan_.gpu_targets = problem_.default_gpu_targets;
    for (const std::string& name : question_.terms.roots) {
      const Candidate& root = provider_of(*problem_.find(name));
      if (std::ranges::count(plan_.roots, root.name) == 0) plan_.roots.push_back(root.name);
      add(root);
    }
    if (plan_.gpu_targets.empty()) plan_.gpu_targets = processors_in_plan();
    return std::move(plan_);
  }

 private:
  const Candidate& provider_of(const Candidate& package) const {
    if (!package.is_virtual()) return package;
    return *std::ranges::find_if(package.links, [&](const Link& link) { return search_.holds(link.active); })->to;
  }

  void add(const Candidate& package) {
    if (!added_.insert(&package).second) return;
    Node node = choices_for(package);
    for (const Link& link : package.links) {
      if (!search_.holds(link.active)) continue;
      const Candidate& dependency = provider_of(*link.to);
      if (!dependency.recipe) throw question_.catalog.unknown(dependency.name).at(link.rule->place);
      add(dependency);
      add_edge_to(node.edges, {dependency.name, link.kind, link.to->is_virtual() ? link.to->name : ""});
    }
    node.instructions = resolve(*package.recipe, node.version, node.variants,
                                [&](const Spec& when) { return search_.holds(package.conditions.at(when.str())); });
    node.action == Action::external ? adopt_external(package, node) : prepare_build(package, node);
    plan_.nodes.push_back(std::move(node));
  }

  Node choices_for(const Candidate& package) const {
    Node node{.name = package.name,
              .version = taken_among(package.versions, search_)->value,
              .compiler = *taken_among(package.compilers, search_)->value,
              .target = taken_among(package.targets, search_)->value->name,
              .untested = search_.holds(package.untested)};
    for (const VariantChoice& choice : package.variants) {
      if (!search_.holds(choice.exists)) continue;
      Values& values = node.variants[choice.rule->name];
      for (const auto& value : choice.values) {
        if (search_.holds(value.taken)) values.insert(value.value);
      }
      if (choice.rule->kind == VariantRule::Kind::multi) node.list_variants.insert(choice.rule->name);
    }
    if (taken_among(package.externals, search_)) node.action = Action::external;
    return node;
  }

  /// Planning trusts the declarations, so that it works away from the machine too. Installing checks them.
  void note_unloaded(const std::string& subject, const Strings& modules, const Error& error) {
    const std::string note =
        fmt::format("{} goes without its modules {}: {}", subject, join(modules, ", "), error.what());
    if (std::ranges::count(plan_.notes, note) == 0) plan_.notes.push_back(note);
  }

  void adopt_external(const Candidate& package, Node& node) {
    External external = *taken_among(package.externals, search_)->value;
    try {
      if (probes_.complete_external) external = probes_.complete_external(external, node.instructions.external);
    } catch (const Error& error) {
      if (!external.origin) note_unloaded(node.label(), external.modules, error);
    }
    node.external_prefix = external.prefix;
    node.instructions.environment = external.environment;
    if (const Strings changes = std::exchange(node.instructions.local, {}); !changes.empty()) {
      plan_.notes.push_back(
          fmt::format("{} is an external, so it goes without the local {}", node.label(), join(changes, ", ")));
    }
  }

  void complete_compiler(Compiler& compiler) try {
    if (probes_.complete_compiler && (!compiler.modules.empty() || compiler.cc.is_relative()))
      compiler = probes_.complete_compiler(compiler);
  } catch (const Error& error) {
    note_unloaded(compiler.str(), compiler.modules, error);
  }

  void prepare_build(const Candidate& package, Node& node) {
    complete_compiler(node.compiler);
    if (node.instructions.build.compiles()) {
      node.instructions.environment = node.compiler.environment;
      node.target_flags =
          cpu_target_named(node.target).flags_for(node.compiler.name, node.compiler.version).value_or("");
    }
    const auto& checkouts = question_.request.checkouts;
    if (const auto checkout = checkouts.find(node.name); checkout != checkouts.end()) {
      node.instructions.sources = {checkout->second};
    }
    const auto pin = question_.terms.pinned.find(node.name);
    const bool is_pinned = pin != question_.terms.pinned.end();
    node.flags = is_pinned ? pin->second.flags : flags_for_package(package);
    if (is_pinned) node.gpu_targets = pin->second.gpu_targets;
    give_gpu_targets(package, node);
  }

  /// The request's flags replace the site's, name by name.
  StringMap flags_for_package(const Candidate& package) const {
    StringMap flags;
    for (const Term* term : package.terms) {
      for (const auto& [name, value] : term->asks.flags) {
        if (flags[name] != value) flags[name] = trim(flags[name] + " " + value);
      }
    }
    for (const auto& wish : package.site_flags) {
      if (search_.holds(wish.taken)) flags.insert(wish.value->root.flags.begin(), wish.value->root.flags.end());
    }
    for (const std::string& name : {package.name, std::string("all")}) {
      for (const Spec* wish : preferences_for(question_.site, name))
        flags.insert(wish->root.flags.begin(), wish->root.flags.end());
    }
    std::erase_if(flags, [](const auto& flag) { return flag.second.empty(); });
    return flags;
  }

  void give_gpu_targets(const Candidate& package, Node& node) {
    const Instructions& instructions = node.instructions;
    if (instructions.device_code && node.gpu_targets.empty()) {
      GpuTargets wanted;
      for (const auto& target : package.gpu_targets) wanted.push_back(target.value);
      node.gpu_targets = render_gpu_targets(plan_, node, wanted, package.wants_upstream_targets);
      if (node.gpu_targets.empty()) throw lack_of_targets(node, "installs GPU code", "amdgpu_target");
    }
    if (!instructions.device_code && build_mentions(instructions.build, "{amdgpu_target")) {
      throw malformed("the build of {} uses {{amdgpu_target}}, which does not enter its hash", node.label())
          .at(package.recipe->place)
          .with_hint("set device_code = true");
    }
    if (instructions.gpu.tests) {
      node.test_targets = render_gpu_targets(plan_, node, package.test_targets, false);
      for (const GpuTarget& target : node.test_targets) {
        if (can_be_built_for(plan_, node, target.facts())) continue;
        throw failure("this plan cannot build the tests of {} for {}", node.label(), target.str())
            .with_hint("choose another test_target");
      }
      if (node.test_targets.empty() && build_mentions(instructions.build, "{test_target")) {
        throw lack_of_targets(node, "builds tests for a GPU", "test_target");
      }
    }
  }

  static Error lack_of_targets(const Node& node, std::string_view need, std::string_view setting) {
    return failure("{} {}, but no target was given and this host has no AMD GPU", node.label(), need)
        .with_hint(fmt::format("add {0}=gfx90a, or whatever your GPUs are, to the request", setting));
  }

  /// Under `amdgpu_target=upstream`, programs are built for all that some library is.
  GpuTargets processors_in_plan() const {
    std::set<GpuTarget> processors;
    for (const Node& node : plan_.nodes) {
      for (const GpuTarget& target : node.gpu_targets) processors.insert(target.bare());
    }
    return {processors.begin(), processors.end()};
  }

  const Problem& problem_;
  const Question& question_;
  const SiteProbes& probes_;
  const Search& search_;
  std::set<const Candidate*> added_;
  Plan plan_;
};

}  // namespace

Plan assemble_plan(const Problem& problem, const Search& search) { return Assembler(problem, search).run(); }

}  // namespace cairn
