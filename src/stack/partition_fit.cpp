#include "stack/partition_fit.hpp"

#include <algorithm>

#include "audit/cpu_fit.hpp"
#include "audit/gpu_fit.hpp"
#include "binary/file_walk.hpp"
#include "stack/modules.hpp"

namespace cairn {
namespace {

Obstacle cpu_obstacle(const std::string& subject, const std::string& target, const CpuTarget& cpu) {
  return {"cpu-match", subject, fmt::format("it is compiled for {}, whose code does not run on {}", target, cpu.name)};
}

void add_cpu_obstacles(const CpuTarget& cpu, const ProgramUse& use, std::vector<Obstacle>& obstacles) {
  if (!use.files.empty() && use.files.front().owner.empty()) {
    for (const CpuTarget* target : recorded_cpu_targets(use.files.front().path)) {
      if (!cpu.runs_code_for(target->name))
        obstacles.push_back(cpu_obstacle(use.files.front().name, target->name, cpu));
    }
  }
  std::map<std::string, Strings> packages_for;
  for (const Owner& owner : use.owners) {
    if (!cpu.runs_code_for(owner.node().target)) packages_for[owner.node().target].push_back(owner.node().label());
  }
  for (const auto& [target, labels] : packages_for) obstacles.push_back(cpu_obstacle(first_few(labels), target, cpu));
}

/// A package may keep its kernels in files of their own, which no loader shows.
void add_gpu_obstacles(const GpuTargets& gpus, const Findings& of_files, const ProgramUse& use,
                       std::vector<Obstacle>& obstacles) {
  for (const Finding& finding : of_files)
    obstacles.push_back({name_of(finding.check), finding.subject, finding.problem});
  for (const Owner& owner : use.owners) {
    const auto is_of_it = [&](const Finding& finding) { return is_within(real_path(finding.subject), owner.tree); };
    const Strings built = names_of(owner.node().gpu_targets);
    if (built.empty() || std::ranges::any_of(of_files, is_of_it)) continue;
    for (const GpuTarget& gpu : gpus) {
      const Fit fit = fit_of(TargetIds(built.begin(), built.end()), gpu);
      if (runs(fit)) continue;
      obstacles.push_back({name_of(Check::gpu_match), owner.node().label(),
                           fmt::format("it is built for {}, so it {}", join(built, ", "), describe_fit(fit, gpu))});
    }
  }
}

/// The partition's module for the package of a stack: the same version if it has that, or else its default.
std::string counterpart_of(const Stack& stack, const ModuleTree& tree) {
  const ModuleSet set(tree, stack.name);
  const auto same = std::ranges::find_if(
      set.modules(), [&](const Module& module) { return module.stack.version == stack.version && !module.staged; });
  const Module* module = same == set.modules().end() ? set.current() : &*same;
  return module ? published_name(set, *module) : "";
}

std::string fix_for(const Partition& partition, const fs::path& program, const Findings& of_files,
                    const ProgramUse& use, const Store& store) {
  const ModuleTree tree = module_trees_of(store, partition.name).front();
  const auto install = [&](const std::string& name) {
    return fmt::format("run 'cairn install {} --partition {}'", name, partition.name);
  };
  if (const Owner* own = use.files.empty() ? nullptr : use.owner_at(use.files.front().owner)) {
    const std::string module = counterpart_of({.name = own->node().name, .version = own->node().version}, tree);
    return module.empty() ? install(own->node().name) : fmt::format("load {} from {}", module, tree.modules().string());
  }

  Strings steps;
  Strings modules;
  for (const Stack& stack : use.stacks) {
    const std::string module = counterpart_of(stack, tree);
    if (module.empty()) steps.push_back(install(stack.name));
    modules.push_back(module.empty() ? stack.name : module);
  }
  // The program's run path names the stacks that it was built with, so it needs a new link in any case.
  Strings files = {program};
  for (const Finding& finding : of_files) {
    const auto holds_it = [&](const Owner& owner) { return is_within(real_path(finding.subject), owner.tree); };
    if (std::ranges::none_of(use.owners, holds_it) && std::ranges::count(files, finding.subject) == 0)
      files.push_back(finding.subject);
  }
  steps.push_back(fmt::format("rebuild {} for {}, with {} from {}", first_few(files), partition.spec.str(),
                              modules.empty() ? "the modules" : join(modules, " and "), tree.modules().string()));
  return join(steps, "; then ");
}

}  // namespace

PartitionFit fit_to(const Partition& partition, const fs::path& program, const TreeReport& report,
                    const ProgramUse& use, const Store& store) {
  PartitionFit fit{partition};
  const Findings of_files = report.unfit_for(partition.gpus(), program);
  if (partition.cpu()) add_cpu_obstacles(*partition.cpu(), use, fit.obstacles);
  add_gpu_obstacles(partition.gpus(), of_files, use, fit.obstacles);
  if (!fit.obstacles.empty()) fit.fix = fix_for(partition, program, of_files, use, store);
  return fit;
}

}  // namespace cairn
