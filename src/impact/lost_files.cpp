#include "impact/lost_files.hpp"

#include <algorithm>

#include "binary/file_walk.hpp"

namespace cairn {
namespace {

PackageNames names_leaving(const PlanChange& plans, const std::string& package,
                           Nodes (Plan::*dependencies)(const Node&) const) {
  PackageNames names;
  for (const Node* node : (plans.before.*dependencies)(plans.before.at(package))) names.insert(node->name);
  for (const Node* node : (plans.after.*dependencies)(plans.after.at(package))) {
    if (!plans.gone.contains(node->name)) names.erase(node->name);
  }
  return names;
}

/// A new soname is no loss to a dependent that is rebuilt anyway.
std::string without_so_version(const std::string& name) { return name.substr(0, name.find(".so")); }

}  // namespace

PackageNames leaving_build(const PlanChange& plans, const std::string& package) {
  return names_leaving(plans, package, &Plan::build_inputs);
}

PackageNames leaving_run(const PlanChange& plans, const std::string& package) {
  return names_leaving(plans, package, &Plan::runtime_dependencies);
}

LostFiles::LostFiles(const PlanChange& plans, const std::string& package, InstalledFiles& files)
    : files_(files), successor_(files.prefix_like(plans.after.at(package))) {
  const fs::path prefix = files.prefix_of(package);
  if (prefix.empty()) return;
  if (measured()) {
    compare_files(prefix);
    return;
  }
  follow_proofs(plans.after.at(package), prefix);
  const PackageNames leaving = leaving_run(plans, package);
  const auto leaves = [&](const LoadStep& step) {
    return step.requester == 0 && step.object != nullptr && leaving.contains(files.owner_of(step.object->file));
  };
  for (const InstalledBinary& binary : files.binaries_in(prefix)) {
    if (binary.plug_in && std::ranges::any_of(binary.steps, leaves)) lost_files_.insert(binary.file);
  }
}

void LostFiles::compare_files(const fs::path& prefix) {
  std::set<std::string> kept;
  for (const InstalledBinary& binary : files_.binaries_in(successor_)) kept.insert(without_so_version(binary.name));
  for (const InstalledBinary& binary : files_.binaries_in(prefix)) {
    if (!kept.contains(without_so_version(binary.name))) lost_files_.insert(binary.file);
  }
}

void LostFiles::follow_proofs(const Node& node, const fs::path& prefix) {
  for (const Proof& proof : node.instructions.proofs) {
    if (!proof.absent || !proof.command.empty() || !proof.contains.empty() || !proof.needs.empty()) continue;
    for (const fs::path& file : files_matching(prefix, proof.load.empty() ? proof.file : proof.load)) {
      if (proof.symbol.empty()) {
        lost_files_.insert(real_path(file));
      } else {
        lost_symbols_.emplace(real_path(file), proof.symbol);
      }
    }
  }
}

bool LostFiles::loses_symbol(const fs::path& library, const std::string& symbol) const {
  if (!measured()) return loses_file(library) || lost_symbols_.contains({library, symbol});
  return std::ranges::none_of(files_.binaries_in(successor_), [&](const InstalledBinary& binary) {
    return files_.exports_of(binary.file).satisfy({symbol, ""});
  });
}

}  // namespace cairn
