#include "target/cpu_target.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "spec/version_set.hpp"
#include "target/data_table.hpp"

namespace cairn {
namespace {

bool lists_name(const Strings& names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }

std::vector<CpuTarget> read_cpu_targets() {
  std::vector<CpuTarget> targets;
  for (const Strings& row : data_table("cpu-targets.tsv")) {
    CpuTarget target{row.at(0), row.at(0), {}, row.at(2), split(row.at(3), " "), split(row.at(4), " ")};
    Strings inherited = split(row.at(1), " ");
    for (auto earlier = targets.rbegin(); earlier != targets.rend(); ++earlier) {
      if (!lists_name(inherited, earlier->name)) continue;
      inherited.insert(inherited.end(), earlier->ancestors.begin(), earlier->ancestors.end());
      target.ancestors.push_back(earlier->name);
      target.family = earlier->family;
    }
    targets.push_back(std::move(target));
  }
  return targets;
}

bool is_within_one_range(const CpuTarget& target, std::string_view range) {
  const size_t colon = range.find(':');
  if (colon == std::string_view::npos) return &cpu_target_named(range) == &target;
  const std::string_view oldest = range.substr(0, colon);
  const std::string_view newest = range.substr(colon + 1);
  const bool new_enough = oldest.empty() || target.runs_code_for(cpu_target_named(oldest).name);
  const bool old_enough = newest.empty() || cpu_target_named(newest).runs_code_for(target.name);
  return new_enough && old_enough;
}

/// Of several processors, the first speaks for all.
std::map<std::string, std::string> cpuinfo_fields(std::string_view cpuinfo) {
  std::map<std::string, std::string> fields;
  for (const std::string& line : lines_of(cpuinfo)) {
    const size_t colon = line.find(':');
    if (colon != std::string::npos) fields.emplace(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
  }
  return fields;
}

std::string cpu_vendor(std::map<std::string, std::string>& fields) {
  if (fields.contains("vendor_id")) return fields["vendor_id"];
  if (fields.contains("CPU part")) return fields["CPU implementer"] + ":" + fields["CPU part"];
  // As in "POWER8NVL (raw), altivec supported".
  const std::string& model = fields["cpu"];
  return model.substr(0, model.find_first_not_of("0123456789", std::string_view("POWER").size()));
}

}  // namespace

bool CpuTarget::runs_code_for(std::string_view other) const { return other == name || lists_name(ancestors, other); }

bool CpuTarget::is_within(std::string_view range) const {
  // Counts, where any_of would leave a misspelt name unread.
  return std::ranges::count_if(split(range, ","), [&](const auto& one) { return is_within_one_range(*this, one); }) > 0;
}

std::optional<std::string> CpuTarget::flags_for(std::string_view compiler, const Version& version) const {
  static const std::vector<Strings> rows = data_table("cpu-flags.tsv");
  for (const Strings& row : rows) {
    if (row.at(0) != name) continue;
    for (const std::string& versions : split(row.at(1), " ")) {
      const size_t at = std::min(versions.find('@'), versions.size());
      if (versions.substr(0, at) != compiler) continue;
      if (at == versions.size() || VersionSet::parse(versions.substr(at + 1)).contains(version)) return row.at(2);
    }
  }
  return name == family ? std::optional<std::string>("") : std::nullopt;
}

const CpuTarget& CpuTarget::best_for(std::string_view compiler, const Version& version) const {
  if (flags_for(compiler, version)) return *this;
  return cpu_target_named(*std::ranges::find_if(ancestors, [&](const std::string& ancestor) {
    return cpu_target_named(ancestor).flags_for(compiler, version).has_value();
  }));
}

const std::vector<CpuTarget>& cpu_targets() {
  static const std::vector<CpuTarget> targets = read_cpu_targets();
  return targets;
}

const CpuTarget* find_cpu_target(std::string_view name) {
  const std::string wanted = replace_all(lower(name), "-", "_");
  for (const CpuTarget& target : cpu_targets()) {
    if (target.name == wanted || lists_name(target.aliases, wanted)) return &target;
  }
  return nullptr;
}

const CpuTarget& cpu_target_named(std::string_view name) {
  if (const CpuTarget* target = find_cpu_target(name)) return *target;
  const std::string wanted = replace_all(lower(name), "-", "_");
  Strings names = texts_of(cpu_targets(), &CpuTarget::name);
  const std::string nearest = suggestion(wanted, names);
  throw failure("unknown CPU target '{}'", name)
      .with_hint(wanted.starts_with("gfx") ? "GPU targets are given as amdgpu_target=" + wanted
                 : nearest.empty()         ? "the targets are " + join(names, ", ")
                                           : nearest);
}

const CpuTarget& detect_cpu_target(std::string_view machine, std::string_view cpuinfo) {
  auto fields = cpuinfo_fields(cpuinfo);
  const std::string vendor = cpu_vendor(fields);
  const Strings flags = split(fields["flags"] + " " + fields["Features"], " ");

  const CpuTarget* best = &cpu_target_named(machine);
  std::set<std::string> beyond_reach;
  for (const CpuTarget& target : cpu_targets()) {
    if (target.family != best->family) continue;
    if (!std::ranges::all_of(target.marks, [&](const auto& mark) { return lists_name(flags, mark); }) ||
        std::ranges::any_of(target.ancestors, [&](const auto& name) { return beyond_reach.contains(name); })) {
      beyond_reach.insert(target.name);
    } else if (target.vendor.empty() || target.vendor == vendor) {
      best = &target;
    }
  }
  return *best;
}

}  // namespace cairn
