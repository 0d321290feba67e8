#include "audit/tree_audit.hpp"

#include <set>

#include "audit/device_check.hpp"
#include "audit/gpu_fit.hpp"
#include "binary/file_walk.hpp"
#include "binary/loader.hpp"
#include "binary/system_directories.hpp"
#include "source/archive.hpp"
#include "source/container.hpp"

namespace cairn {
namespace {

Finding unfit_finding(const fs::path& subject, const std::string& holding, Fit fit, const GpuTarget& gpu) {
  return {Check::gpu_match, subject, holding + ", so it " + describe_fit(fit, gpu), "code for " + gpu.str(),
          "use a build made with amdgpu_target=" + gpu.str()};
}

/// The directory of the set of per-target files that this one belongs to; empty if it stands alone.
fs::path set_of(const DeviceFile& file, const fs::path& top) {
  if (file.path == top || file.loaded || !is_one_per_target(file.path, file.code)) return {};
  const std::string target = file.code.targets().front();
  const std::string processor = target.substr(0, target.find(':'));
  fs::path directory = top;
  for (const fs::path& part : file.path.lexically_relative(top)) {
    // Each family of plug-ins is a set of its own.
    if (file.code.form == DeviceCode::Form::embedded && directory / part == file.path) {
      return directory / replace_all(part, processor, "*");
    }
    if (file.code.form != DeviceCode::Form::embedded && contains(part.native(), processor)) return directory;
    directory /= part;
  }
  return {};
}

void judge_fit(const TreeReport& report, const fs::path& top, const GpuTarget& gpu, Findings& findings) {
  std::map<fs::path, TargetIds> sets;
  for (const DeviceFile& file : report.files) {
    if (const fs::path set = set_of(file, top); !set.empty()) {
      for (const auto& bundle : file.code.bundles) sets[set].insert(bundle.first.begin(), bundle.first.end());
      continue;
    }
    for (const auto& [targets, count] : file.code.bundles) {
      const Fit fit = fit_of(targets, gpu);
      if (runs(fit)) continue;
      findings.push_back(unfit_finding(file.path, describe_bundles(file.code, targets), fit, gpu));
    }
  }
  for (const auto& [directory, targets] : sets) {
    const Fit fit = fit_of(targets, gpu);
    if (runs(fit)) continue;
    findings.push_back(unfit_finding(directory, "its files hold code for " + join(targets, ", "), fit, gpu));
  }
}

class TreeAudit {
 public:
  TreeAudit(const fs::path& top, const TreeSetting& setting, TreeReport& report)
      : top_(real_path(top)),
        setting_(setting),
        report_(report),
        loader_({.tree = top_,
                 .system_directories = system_library_directories(top_),
                 .last_directories = system_library_directories(),
                 .files_remembered = few_files,
                 .library_path = setting.library_path}) {}

  /// Reports `top` and its files under the name `shown`.
  void read(const fs::path& top, const fs::path& shown, int depth) {
    walk_files(top, [&](const fs::path& file) {
      const fs::path name = file == top ? shown : shown / file.lexically_relative(top);
      DeviceCode code = read_device_code(file);
      if (code.in_host_file) follow_libraries(file, file == top);
      if (!code.in_host_file && code.empty() && open_container(file, name, depth, code.unreadable)) return;
      if (!code.empty() || file == top) report_.files.push_back({name, std::move(code)});
    });
  }

 private:
  static constexpr int deepest_container = 4;

  /// False if it is none, or cannot be opened.
  bool open_container(const fs::path& file, const fs::path& name, int depth, std::string& unreadable) try {
    const Container kind = container_kind(file);
    if (kind == Container::none) return false;
    if (kind == Container::other)
      throw failure("it is packed in a way that cairn cannot open; unpack it, and audit that");
    if (depth == deepest_container) throw failure("it is an archive within {} others", depth);
    const TemporaryDirectory unpacked(setting_.scratch, "audit");
    unpack_archive(file, unpacked.path());
    TreeAudit(unpacked.path(), setting_, report_).read(unpacked.path(), name, depth + 1);
    return true;
  } catch (const Error& error) {
    unreadable = error.what();
    return false;
  }

  void follow_libraries(const fs::path& file, bool was_named) {
    const std::vector<LoadStep> steps = loader_.load(file);
    for (size_t i = 1; i < steps.size(); ++i) {
      const SharedObject* object = steps[i].object;
      const std::string& name = *steps[i].name;
      if (object != nullptr && is_within(object->origin, top_)) continue;
      if (steps[i].requester == 0) {
        fs::path& found = report_.host_libraries[name];
        if (object != nullptr) found = object->origin / name;
      }
      if (object != nullptr) {
        read_loaded(object->file);
      } else if (was_named && steps.front().object->linkage.program && !report_.gpus.empty()) {
        report_.findings.push_back({Check::unreadable, name, "the program loads it, and it is not on this host",
                                    "all that the program loads can be read",
                                    "load the modules that the program runs with"});
      }
    }
  }

  void read_loaded(const fs::path& library) {
    if (is_within(library, top_) || !loaded_.insert(library).second) return;
    if (DeviceCode code = read_device_code(library); !code.empty())
      report_.files.push_back({library, std::move(code), true});
  }

  fs::path top_;
  const TreeSetting& setting_;
  TreeReport& report_;
  Loader loader_;
  std::set<fs::path> loaded_;
};

}  // namespace

TreeReport audit_tree(const fs::path& top, const GpuTargets& gpus, const TreeSetting& setting) {
  require_file_or_directory(top);
  TreeReport report{.gpus = gpus};
  TreeAudit(top, setting, report).read(top, top, 0);
  // A stack's libraries are links to outside it, so each is met both in the tree and as what another loads.
  std::set<fs::path> in_tree;
  for (const DeviceFile& file : report.files) {
    if (!file.loaded) in_tree.insert(real_path(file.path));
  }
  std::erase_if(report.files, [&](const DeviceFile& file) { return file.loaded && !in_tree.insert(file.path).second; });
  for (const DeviceFile& file : report.files) {
    if (!file.code.unreadable.empty()) report.findings.push_back(unreadable_finding(file.path, file.code.unreadable));
  }
  append(report.findings, report.unfit_for(gpus, top));
  return report;
}

Findings TreeReport::unfit_for(const GpuTargets& devices, const fs::path& top) const {
  Findings unfit;
  for (const GpuTarget& gpu : devices) judge_fit(*this, top, gpu, unfit);
  return unfit;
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
