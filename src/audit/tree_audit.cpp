#include "audit/tree_audit.hpp"

#include <algorithm>

#include "audit/device_check.hpp"
#include "audit/gpu_fit.hpp"
#include "binary/file_walk.hpp"
#include "binary/loader.hpp"
#include "binary/system_directories.hpp"

namespace cairn {
namespace {

Finding unfit_finding(const fs::path& subject, const std::string& holding, Fit fit, const GpuTarget& gpu) {
  return {"gpu-match", subject, holding + ", so it " + describe_fit(fit, gpu), "code for " + gpu.str(),
          "use a build made with amdgpu_target=" + gpu.str()};
}

/// The directory of the set of per-target files that this one belongs to; empty if it stands alone.
fs::path set_of(const DeviceFile& file, const fs::path& top) {
  if (file.path == top || !is_one_per_target(file.path, file.code)) return {};
  const std::string target = file.code.targets().front();
  const std::string processor = target.substr(0, target.find(':'));
  fs::path directory = top;
  for (const fs::path& part : file.path.lexically_relative(top)) {
    if (contains(part.native(), processor)) return directory;
    directory /= part;
  }
  return {};
}

void judge_fit(TreeReport& report, const fs::path& top, const GpuTarget& gpu) {
  std::map<fs::path, TargetIds> sets;
  for (const DeviceFile& file : report.files) {
    if (const fs::path set = set_of(file, top); !set.empty()) {
      for (const auto& bundle : file.code.bundles) sets[set].insert(bundle.first.begin(), bundle.first.end());
      continue;
    }
    for (const auto& [targets, count] : file.code.bundles) {
      const Fit fit = fit_of(targets, gpu);
      if (runs(fit)) continue;
      report.findings.push_back(unfit_finding(file.path, describe_bundles(file.code, targets), fit, gpu));
    }
  }
  for (const auto& [directory, targets] : sets) {
    const Fit fit = fit_of(targets, gpu);
    if (runs(fit)) continue;
    report.findings.push_back(unfit_finding(directory, "its files hold code for " + join(targets, ", "), fit, gpu));
  }
}

class HostLibraries {
 public:
  explicit HostLibraries(const fs::path& top)
      : top_(real_path(top)),
        loader_({.tree = top_,
                 .system_directories = system_library_directories(top_),
                 .last_directories = system_library_directories(),
                 .files_remembered = few_files}) {}

  void note(const fs::path& file, std::map<std::string, fs::path>& libraries) {
    const std::vector<LoadStep> steps = loader_.load_direct(file);
    for (size_t i = 1; i < steps.size(); ++i) {
      const SharedObject* object = steps[i].object;
      if (object != nullptr && is_within(object->origin, top_)) continue;
      fs::path& found = libraries[*steps[i].name];
      if (object != nullptr) found = object->origin / *steps[i].name;
    }
  }

 private:
  fs::path top_;
  Loader loader_;
};

}  // namespace

TreeReport audit_tree(const fs::path& top, const GpuTargets& gpus) {
  require_file_or_directory(top);
  TreeReport report{.gpus = gpus};
  HostLibraries libraries(top);
  walk_files(top, [&](const fs::path& file) {
    DeviceCode code = read_device_code(file);
    if (code.in_host_file) libraries.note(file, report.host_libraries);
    if (!code.unreadable.empty()) report.findings.push_back(unreadable_finding(file, code.unreadable));
    if (!code.empty() || file == top) report.files.push_back({file, std::move(code)});
  });
  for (const GpuTarget& gpu : gpus) judge_fit(report, top, gpu);
  return report;
}

std::string TreeReport::files_text() const {
  std::string text;
  for (const DeviceFile& file : files) {
    if (file.code.sizes.empty()) continue;
    const size_t bundles = file.code.bundle_count();
    text += file.path.string() + (bundles > 1 ? fmt::format(" ({} bundles)\n", bundles) : "\n");
    for (const auto& [target, size] : file.code.sizes)
      text += fmt::format("  {:<24}{:>10}\n", target, format_size(size));
    if (!file.code.unreadable.empty()) continue;
    for (const GpuTarget& gpu : gpus) text += "  " + describe_fit(fit_of(file.code, gpu), gpu) + "\n";
  }
  return text;
}

Json TreeReport::files_json() const {
  Json list = Json::array();
  for (const DeviceFile& file : files) {
    Json verdicts = Json::object();
    for (const GpuTarget& gpu : gpus)
      verdicts[gpu.str()] = file.code.unreadable.empty() && runs(fit_of(file.code, gpu));
    list.push_back({{"path", file.path.string()},
                    {"amdgpu_targets", file.code.targets()},
                    {"bytes", file.code.sizes},
                    {"bundles", file.code.bundle_count()},
                    {"runs_on", verdicts}});
  }
  return list;
}

}  // namespace cairn
