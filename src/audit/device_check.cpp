#include "audit/device_check.hpp"

#include <algorithm>
#include <iterator>

namespace cairn {
namespace {

TargetIds targets_without(const TargetIds& all, const TargetIds& some) {
  TargetIds rest;
  std::ranges::set_difference(all, some, std::inserter(rest, rest.end()));
  return rest;
}

std::string code_for(const TargetIds& targets) {
  return targets.empty() ? "no code" : "code for " + join(targets, ", ");
}

}  // namespace

bool is_one_per_target(const std::string& path, const DeviceCode& code) {
  TargetIds processors;
  for (const auto& entry : code.sizes) processors.insert(entry.first.substr(0, entry.first.find(':')));
  if (processors.size() != 1) return false;
  // A library is a plug-in for one processor only if its own name says so: a whole tree may lie under such a directory.
  const std::string name = fs::path(path).filename();
  if (code.form == DeviceCode::Form::embedded) return contains(name, ".so") && contains(name, *processors.begin());
  return code.form == DeviceCode::Form::code_object || contains(path, *processors.begin());
}

std::string describe_bundles(const DeviceCode& code, const TargetIds& targets) {
  const size_t count = code.bundles.at(targets);
  if (count == code.bundle_count()) return "it holds " + code_for(targets);
  return fmt::format("{} of its {} bundles {} {}", count, code.bundle_count(), count == 1 ? "holds" : "hold",
                     code_for(targets));
}

Finding unreadable_finding(const std::string& subject, const std::string& reason) {
  return {Check::unreadable, subject, reason, "every binary file can be read, so that its content can be proved",
          "replace the file if it is damaged; otherwise build it with device code in ordinary offload bundles"};
}

DeviceCheck::DeviceCheck(const Node& node) : node_(node) {
  for (const GpuTarget& target : node.gpu_targets) planned_.insert(target.str());
  for (const GpuTarget& target : node.test_targets) for_tests_.insert(target.str());
  if (!node.instructions.device_code) planned_ = for_tests_;
}

void DeviceCheck::inspect(const std::string& subject, const DeviceCode& code, Findings& findings) {
  if (code.sizes.empty()) return;
  ++files_;
  bundles_ += code.bundle_count();
  for (const auto& [target, size] : code.sizes) sizes_[target] += size;
  if (!node_.instructions.device_code && for_tests_.empty()) {
    findings.push_back({Check::undeclared_device_code, subject, "it holds code for " + join(code.targets(), ", "),
                        "no device code, since the package's hash does not cover the GPU targets",
                        "set `device_code = true` in the recipe, and pass {amdgpu_target} to the build"});
    return;
  }

  const bool loose = is_one_per_target(subject, code);
  if (loose && first_loose_file_.empty()) first_loose_file_ = subject;
  for (const auto& [targets, count] : code.bundles) {
    if (loose) loose_targets_.insert(targets.begin(), targets.end());
    const TargetIds missing = loose ? TargetIds() : targets_without(planned_, targets);
    const TargetIds extra = targets_without(targets, planned_);
    if ((missing.empty() && extra.empty()) || (!targets.empty() && targets == for_tests_)) continue;
    std::string problem = describe_bundles(code, targets);
    if (!missing.empty()) problem += "; missing: " + join(missing, ", ");
    if (!extra.empty()) problem += "; not planned: " + join(extra, ", ");
    findings.push_back(mismatch(subject, problem));
  }
}

void DeviceCheck::finish(Findings& findings) const {
  if (!node_.instructions.device_code || planned_.empty()) return;
  if (files_ == 0) {
    findings.push_back(mismatch(node_.name, "no installed file holds device code"));
    findings.back().fix += ", or drop `device_code` from the recipe";
  }
  if (const TargetIds missing = targets_without(planned_, loose_targets_);
      !first_loose_file_.empty() && !missing.empty()) {
    findings.push_back(mismatch(first_loose_file_, fmt::format("it and the other loose files hold {}; missing: {}",
                                                               code_for(loose_targets_), join(missing, ", "))));
  }
}

Finding DeviceCheck::mismatch(const std::string& subject, const std::string& problem) const {
  return {Check::gpu_targets, subject, problem, code_for(planned_) + ", as planned",
          "pass {amdgpu_target} to the option by which this build chooses its GPU targets"};
}

Json DeviceCheck::evidence() const { return {{"files", files_}, {"bundles", bundles_}, {"bytes", sizes_}}; }

}  // namespace cairn
