#include "cli/program_report.hpp"

#include "binary/system_directories.hpp"
#include "cli/installed.hpp"

namespace cairn {
namespace {

constexpr const char* mixture_fix =
    "run 'module purge', unset LD_LIBRARY_PATH and load one MPI and its ROCm; if this remains, link the program again";
constexpr const char* missing_library_fix =
    "load the modules that the program runs with; if its stack was uninstalled, link it again";

std::string obstacles_text(const std::vector<Obstacle>& obstacles, const std::string& fix) {
  std::string text;
  for (const Obstacle& it : obstacles) text += fmt::format("  {}: {} [{}]\n", it.subject, it.problem, it.check);
  return text + "  fix: " + fix + "\n";
}

}  // namespace

ProgramReport::ProgramReport(const fs::path& program, const TreeReport& tree, const std::vector<Partition>& partitions,
                             const Site& site) {
  const Store store(site);
  use_ = use_of_program(program, library_path_in(site.host.environment), store);
  for (const Partition& partition : partitions) fits_.push_back(fit_to(partition, program, tree, use_, store));
  // With a GPU to check for, the tree's report has these already.
  if (partitions.empty() || !tree.gpus.empty()) return;
  for (const ProgramUse::File& file : use_.files) {
    if (file.path.empty()) missing_.push_back({name_of(Check::missing_library), file.name, "it is not on this host"});
  }
}

std::string ProgramReport::text() const {
  std::string text = use_.stacks.empty() ? "" : "stacks:\n";
  for (const Stack& stack : use_.stacks)
    text += fmt::format("  {:<23} {}\n", stack.module_name(), join(standings_of(stack), "; "));
  if (!use_.owners.empty()) text += "packages:\n";
  for (const Owner& owner : use_.owners) {
    const PackageSpec targets{.target = owner.node().target,
                              .amdgpu_target = format_gpu_targets(owner.node().gpu_targets)};
    text += fmt::format("  {:<31} {}\n", owner.label(), targets.str());
  }
  if (!use_.mixtures.empty()) text += "it mixes stacks:\n" + obstacles_text(use_.mixtures, mixture_fix);
  if (use_.mixtures.empty() && !use_.owners.empty()) text += "it does not mix stacks\n";
  if (!missing_.empty()) text += "it lacks libraries:\n" + obstacles_text(missing_, missing_library_fix);
  for (const auto& [partition, obstacles, fix] : fits_) {
    text += fmt::format("it {} {} ({}){}\n", obstacles.empty() ? "fits" : "does not fit", partition.name,
                        partition.spec.str(), obstacles.empty() ? "" : ":");
    if (!obstacles.empty()) text += obstacles_text(obstacles, fix);
  }
  return text;
}

Json ProgramReport::json() const {
  Json json = {{"stacks", Json::array()}, {"packages", Json::array()}, {"partitions", Json::array()}};
  for (const Stack& stack : use_.stacks) {
    json["stacks"].push_back({{"name", stack.name},
                              {"version", stack.version.str()},
                              {"family", stack.family},
                              {"module", stack.module_name()},
                              {"path", stack.tree.string()}});
  }
  for (const Owner& owner : use_.owners) {
    const Node& node = owner.node();
    json["packages"].push_back({{"name", node.name},
                                {"version", node.version.str()},
                                {"hash", node.hash},
                                {"target", node.target},
                                {"amdgpu_target", names_of(node.gpu_targets)}});
  }
  for (const PartitionFit& fit : fits_)
    json["partitions"].push_back({{"name", fit.partition.name}, {"fits", fit.obstacles.empty()}});
  return json;
}

Json ProgramReport::findings() const {
  Json findings = Json::array();
  const auto add = [&](const Obstacle& obstacle, const std::string& expected, const std::string& fix) {
    findings.push_back({{"check", obstacle.check},
                        {"subject", obstacle.subject},
                        {"problem", obstacle.problem},
                        {"expected", expected},
                        {"fix", fix}});
  };
  for (const Obstacle& obstacle : use_.mixtures) add(obstacle, "the libraries that it was built with", mixture_fix);
  for (const Obstacle& obstacle : missing_) add(obstacle, "all that it loads is found", missing_library_fix);
  for (const PartitionFit& fit : fits_) {
    for (const Obstacle& obstacle : fit.obstacles) {
      add(obstacle, "code for " + fit.partition.spec.str(), fit.fix);
      findings.back()["partition"] = fit.partition.name;
    }
  }
  return findings;
}

}  // namespace cairn
