#include "plan/deployment.hpp"

#include <algorithm>
#include <cctype>

namespace cairn {
namespace {

void check_file_name_part(std::string_view text, std::string_view role) {
  constexpr size_t longest = 64;
  const auto is_letter_or_digit = [](unsigned char c) { return std::isalnum(c) != 0; };
  const auto fits = [&](char c) { return is_letter_or_digit(c) || c == '_' || c == '-' || c == '.'; };
  if (!text.empty() && text.size() <= longest && is_letter_or_digit(text[0]) && std::ranges::all_of(text, fits)) return;
  throw malformed("'{}' cannot be {}", text, role)
      .with_hint(fmt::format("start with a letter or a digit, and use up to {} of those and _ - .", longest));
}

}  // namespace

Partition Partition::parse(const std::string& name, std::string_view spec, const Place& place) try {
  check_file_name_part(name, "a partition's name");
  Partition partition{name, parse_spec(spec, place)};
  const PackageSpec& root = partition.spec.root;
  const auto refuse = [&](std::string_view problem) {
    return malformed("the spec of the partition {} {}", name, problem)
        .with_hint(R"(it describes the nodes, as in spec = "target=zen3 amdgpu_target=gfx90a")");
  };
  if (!root.name.empty() || !root.hash.empty() || !root.versions.is_any()) throw refuse("names a package or a version");
  if (root.target.find_first_of(":,") != std::string::npos) throw refuse("allows several CPU targets");
  if (contains(lower(root.amdgpu_target), "native") || is_upstream_list(root.amdgpu_target))
    throw refuse("does not name its GPUs");
  if (partition.cpu()) partition.spec.root.target = partition.cpu()->name;
  if (!partition.gpus().empty()) partition.spec.root.amdgpu_target = format_gpu_targets(partition.gpus());
  return partition;
} catch (const Error& error) {
  throw error.at(place);
}

const CpuTarget* Partition::cpu() const {
  return spec.root.target.empty() ? nullptr : &cpu_target_named(spec.root.target);
}

GpuTargets Partition::gpus() const {
  return spec.root.amdgpu_target.empty() ? GpuTargets() : parse_gpu_targets(spec.root.amdgpu_target);
}

std::string Publication::suffix_of(const std::string& root) const {
  return suffixes.contains(root) ? suffixes.at(root) : "";
}

std::string checked_suffix(std::string_view text) {
  text = trim(text);
  if (text.starts_with('-')) text.remove_prefix(1);
  check_file_name_part(text, "a module's suffix");
  return std::string(text);
}

Plan only_plan_of(Deployment deployment) {
  if (deployment.size() == 1) return std::move(deployment.front().plan);
  const Strings names = partition_names(deployment);
  throw failure("this command takes one plan, and the file gives {}", deployment.size())
      .with_hint(names.size() > 1 ? "choose one with --partition: " + join(names, ", ")
                                  : "give the specs of one build in place of the file");
}

Strings partition_names(const Deployment& deployment) {
  Strings names;
  for (const DeploymentPart& part : deployment) {
    const std::string& name = part.publication.partition.name;
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

Error unknown_partition(const std::string& name, const Strings& known, const std::string& where) {
  const std::string nearest = suggestion(name, known);
  return failure("{} has no partition '{}'", where, name)
      .with_hint(!nearest.empty() ? nearest
                 : known.empty()  ? "a stack file declares one with [partitions.NAME]"
                                  : "it has " + join(known, ", "));
}

}  // namespace cairn
