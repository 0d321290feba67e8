#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "target/gpu_names.hpp"
#include "target/gpu_target.hpp"

namespace cairn {
namespace {

using GpuMode = GpuTarget::Mode;

/// The offload bundler's rule. clang lets a few more lists through, which the runtime cannot tell apart.
void require_alike_features(const GpuTarget& first, const GpuTarget& second) {
  if (first.processor() != second.processor()) return;
  const bool xnack_differs = (first.xnack() == GpuMode::any) != (second.xnack() == GpuMode::any);
  const bool sramecc_differs = (first.sramecc() == GpuMode::any) != (second.sramecc() == GpuMode::any);
  if (!xnack_differs && !sramecc_differs) return;
  throw malformed("{} and {} cannot be combined: for one processor, {} is stated in every target or in none",
                  first.str(), second.str(), xnack_differs ? "xnack" : "sramecc")
      .with_hint(fmt::format("plain {} serves every mode", first.processor()));
}

GpuMode opposite_mode(GpuMode mode) {
  if (mode == GpuMode::any) return mode;
  return mode == GpuMode::on ? GpuMode::off : GpuMode::on;
}

}  // namespace

GpuTargets parse_gpu_targets(std::string_view list, const GpuTargets& local) {
  std::set<GpuTarget> distinct;
  for (const std::string& word : gpu_list_entries(list)) {
    if (lower(word) == "upstream") {
      throw malformed("'upstream' stands for each library's own list, and cannot be part of another");
    }
    if (lower(word) != "native") {
      distinct.insert(GpuTarget::parse(word));
    } else if (local.empty()) {
      throw failure("'native' needs an AMD GPU, and the KFD driver lists none on this machine")
          .with_hint("name the compute nodes' GPU, such as gfx90a or mi300x");
    } else {
      distinct.insert(local.begin(), local.end());
    }
  }
  if (distinct.empty() && !list.empty()) throw malformed("'{}' names no GPU target", list);

  GpuTargets targets(distinct.begin(), distinct.end());
  for (size_t i = 1; i < targets.size(); ++i) require_alike_features(targets[i - 1], targets[i]);
  return targets;
}

Strings names_of(const GpuTargets& targets) { return texts_of(targets, &GpuTarget::str); }

std::string format_gpu_targets(const GpuTargets& targets, std::string_view separator) {
  return join(names_of(targets), separator);
}

bool is_upstream_list(std::string_view list) { return gpu_list_entries(lower(list)) == Strings{"upstream"}; }

GpuTargets merge_gpu_modes(const GpuTargets& targets) {
  const auto listed = [&](const GpuTarget& target) { return std::ranges::find(targets, target) != targets.end(); };
  // A feature leaves all of a processor's targets or none, since the list has to stay valid.
  std::set<std::string> both_xnack;
  std::set<std::string> both_sramecc;
  for (const GpuTarget& target : targets) {
    if (listed(GpuTarget::of(target.facts(), target.sramecc(), opposite_mode(target.xnack())))) {
      both_xnack.insert(target.processor());
    }
    if (listed(GpuTarget::of(target.facts(), opposite_mode(target.sramecc()), target.xnack()))) {
      both_sramecc.insert(target.processor());
    }
  }
  std::set<GpuTarget> merged;
  for (const GpuTarget& target : targets) {
    merged.insert(GpuTarget::of(target.facts(),
                                both_sramecc.contains(target.processor()) ? GpuMode::any : target.sramecc(),
                                both_xnack.contains(target.processor()) ? GpuMode::any : target.xnack()));
  }
  return {merged.begin(), merged.end()};
}

}  // namespace cairn
