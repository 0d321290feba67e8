#include "site/host_survey.hpp"

#include <map>

#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "site/limits.hpp"
#include "target/data_table.hpp"

namespace cairn {
namespace {

using SurveyVerdict = Observation::Verdict;

Observation observe_gpus(const Site& site) {
  std::map<std::string, int> counts;
  for (const std::string& processor : detect_gpu_processors(site.host.sysfs, site.host.environment))
    ++counts[processor];
  if (counts.empty()) {
    return {SurveyVerdict::note, "gpus", "no AMD GPU",
            "building needs none; name the compute nodes' with amdgpu_target="};
  }
  Observation gpus{SurveyVerdict::ok, "gpus"};
  for (const auto& [processor, count] : counts) {
    gpus.text += fmt::format("{}{} x {}", gpus.text.empty() ? "" : ", ", count, processor);
    if (find_gpu_processor(processor)) continue;
    gpus.verdict = SurveyVerdict::note;
    gpus.advice = fmt::format("cairn does not know {}, so 'native' leaves it out", processor);
  }
  return gpus;
}

rlim_t soft_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

void observe_process_limits(Observations& observations) {
  const auto add = [&](const std::string& text, const char* advice) {
    observations.push_back({SurveyVerdict::note, "limits", text, advice});
  };
  if (const rlim_t space = soft_limit(RLIMIT_AS); space != RLIM_INFINITY) {
    add("ulimit -v allows a process " + format_size(space),
        "large links and the GPU runtime reserve much more than they use");
  }
  if (const rlim_t seconds = soft_limit(RLIMIT_CPU); seconds != RLIM_INFINITY) {
    add("ulimit -t allows a process " + format_duration(static_cast<double>(seconds)),
        "build in a job, with install --slurm");
  }
  if (const rlim_t locked = soft_limit(RLIMIT_MEMLOCK); locked != RLIM_INFINITY) {
    add("ulimit -l allows " + format_size(locked) + " of locked memory",
        "MPI over InfiniBand needs it unlimited on compute nodes");
  }
}

struct FileSystemKind {
  std::string_view name;
  bool shared = false;
};

FileSystemKind file_system_kind(std::uint32_t magic) {
  static const std::map<std::uint32_t, FileSystemKind> kinds = {{0x0bd00bd0, {"Lustre", true}},
                                                                {0x6969, {"NFS", true}},
                                                                {0x47504653, {"GPFS", true}},
                                                                {0x19830326, {"BeeGFS", true}},
                                                                {0x00c36400, {"CephFS", true}},
                                                                {0x01021994, {"tmpfs"}},
                                                                {0xef53, {"ext4"}},
                                                                {0x58465342, {"XFS"}},
                                                                {0x9123683e, {"Btrfs"}},
                                                                {0x794c7630, {"overlayfs"}},
                                                                {0x2fc12fc1, {"ZFS"}}};
  const auto kind = kinds.find(magic);
  return kind == kinds.end() ? FileSystemKind{"a file system"} : kind->second;
}

Observation observe_directory(const std::string& topic, const fs::path& directory) {
  fs::path existing = directory;
  struct statfs status {};
  while (statfs(existing.c_str(), &status) != 0 && existing.has_relative_path()) existing = existing.parent_path();
  const FileSystemKind kind = file_system_kind(static_cast<std::uint32_t>(status.f_type));
  const std::string inodes = status.f_files == 0 ? "" : fmt::format(" and {} inodes", status.f_ffree);
  const std::string text = fmt::format("{}, on {} with {}{} free", directory.string(), kind.name,
                                       format_size(status.f_bavail * static_cast<Bytes>(status.f_bsize)), inodes);
  const std::string choose = "; choose another with --" + topic;

  if (access((existing / ".").c_str(), W_OK) != 0) {
    return {SurveyVerdict::problem, topic, text, "you cannot write to " + existing.string() + choose};
  }
  if ((status.f_flags & ST_NOEXEC) != 0) return {SurveyVerdict::problem, topic, text, "it is mounted noexec" + choose};
  if (topic == "stage" && (kind.shared || kind.name == "tmpfs")) {
    return {SurveyVerdict::note, topic, text,
            (kind.shared ? "builds are faster on a local disk" : "build trees there use up memory") + choose};
  }
  return {SurveyVerdict::ok, topic, text};
}

Observation observe_device(const Strings& row, const fs::path& top) {
  const std::string& device = row.at(0);
  const fs::path file = top / device.substr(1);
  if (access(file.c_str(), R_OK | W_OK) == 0) return {SurveyVerdict::ok, "devices", device};
  return {SurveyVerdict::note, "devices",
          fmt::format("{} is {}; {} cannot do without it", device,
                      access(file.c_str(), F_OK) == 0 ? "closed to you" : "missing", row.at(1)),
          "a job for the administrator: " + row.at(2)};
}

Observation observe_program(const Strings& row, const Environment& environment) {
  const Strings alternatives = split(row.at(0), " ");
  for (const std::string& name : alternatives) {
    if (const auto program = find_program(name, value_of(environment, "PATH"))) {
      return {SurveyVerdict::ok, "optional", fmt::format("{}, for {}", program->string(), row.at(1))};
    }
  }
  return {SurveyVerdict::note, "optional", fmt::format("no {}, for {}", join(alternatives, " or "), row.at(1))};
}

Observation observe_module_system(const Site& site) {
  const auto offer = [&](const std::string& name, const char* dialect) {
    return Observation{SurveyVerdict::ok, "modules",
                       fmt::format("{}: module use {}", name, shell_quote((site.root / "modules" / dialect).string()))};
  };
  if (site.host.environment.contains("LMOD_CMD")) return offer("Lmod", "lua");
  if (site.host.environment.contains("MODULESHOME")) return offer("Environment Modules", "tcl");
  return {SurveyVerdict::note, "modules", "this shell has neither Lmod nor Environment Modules",
          "'cairn env' and 'cairn run' work without them"};
}

}  // namespace

Observation observe_or_diagnose(const std::string& topic, const std::function<std::string()>& look) try {
  return {SurveyVerdict::ok, topic, look()};
} catch (const Error& error) {
  const std::string place = error.place().file.empty() ? "" : error.place().str() + ": ";
  return {SurveyVerdict::problem, topic, place + error.what(), error.hint()};
}

Observations survey_hardware(const Site& site) {
  const ResourceLimit cores = allowed_cores(site.host.sysfs, site.host.environment);
  const ResourceLimit memory = allowed_memory(site.host.sysfs, site.host.environment);
  Observations observations = {
      {SurveyVerdict::ok, "cpu", site.host.cpu_target},
      {SurveyVerdict::ok, "cores", fmt::format("{}, set by {}", cores.amount, cores.set_by)},
      {SurveyVerdict::ok, "memory", fmt::format("{}, set by {}", format_size(memory.amount), memory.set_by)},
      observe_gpus(site)};
  observe_process_limits(observations);
  return observations;
}

Observations survey_file_systems(const Site& site) {
  return {observe_directory("root", site.root), observe_directory("stage", site.stage)};
}

Observations survey_offers(const Site& site, const fs::path& top) {
  Observations observations;
  for (const Strings& row : data_table("host-offers.tsv")) {
    observations.push_back(row.at(0).starts_with('/') ? observe_device(row, top)
                                                      : observe_program(row, site.host.environment));
  }
  observations.push_back(observe_module_system(site));
  return observations;
}

}  // namespace cairn
