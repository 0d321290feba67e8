#include "slurm/client.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <regex>

#include <unistd.h>

#include "base/error.hpp"

namespace cairn {

bool SlurmJobState::active() const {
  constexpr std::array<std::string_view, 9> ends = {"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                                    "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  return std::ranges::find(ends, state) == ends.end();
}

SlurmClient::SlurmClient(Environment environment) : environment_(std::move(environment)) {
  // Users set these to filter and to lay out what they see, which would hide jobs and nodes from us.
  std::erase_if(environment_, [](const auto& variable) {
    return any_glob_matches({"SQUEUE_*", "SINFO_*", "SCANCEL_*"}, variable.first);
  });
}

std::string SlurmClient::ask(Strings command) const {
  if (!find_program(command.front(), value_of(environment_, "PATH"))) {
    throw failure("{} is not on PATH", command.front()).with_hint("run this on a login node of a Slurm cluster");
  }
  return output_of({.argv = std::move(command), .environment = environment_});
}

std::optional<SlurmLimits> SlurmClient::limits(const std::string& partition) const {
  if (!find_program("sinfo", value_of(environment_, "PATH"))) return std::nullopt;
  const Outcome outcome = run({{"sinfo", "--all", "--noheader", "--exact", "--format=%P|%c|%m|%l"}, environment_});
  return outcome.ok() ? std::optional(parse_slurm_limits(outcome.output, partition)) : std::nullopt;
}

std::string SlurmClient::submit(const std::string& script) const {
  // A cache's URL may hold a password, so the script stays private; Slurm keeps its own copy.
  const TemporaryDirectory directory;
  write_file(directory.path() / "job.sh", script);
  const std::string answer = ask({"sbatch", "--parsable", directory.path() / "job.sh"});
  for (const std::string& line : lines_of(answer)) {
    std::smatch parts;
    if (std::regex_match(line, parts, std::regex(R"((\d+)(;.*)?)"))) return parts[1];
  }
  throw failure("sbatch gave no job ID: {}", trim(answer));
}

SlurmQueue SlurmClient::jobs(const std::string& prefix) const {
  SlurmQueue queue;
  const std::string user = fmt::format("--user={}", getuid());
  for (const std::string& line :
       lines_of(ask({"squeue", "--all", "--noheader", user, "--states=all", "--format=%i|%j|%T|%R"}))) {
    const Strings fields = split(line, "|");
    if (fields.size() >= 3 && fields[1].starts_with(prefix))
      queue[fields[0]] = {fields[2], fields.size() > 3 ? fields[3] : ""};
  }
  return queue;
}

void SlurmClient::cancel(const Strings& ids) const {
  Strings command = {"scancel", "--quiet"};
  append(command, ids);
  ask(std::move(command));
}

std::vector<SlurmNode> SlurmClient::allocation() const {
  const std::string list = value_of(environment_, "SLURM_JOB_NODELIST");
  if (list.empty() || value_of(environment_, "SLURM_JOB_ID").empty()) return {};
  const std::vector<int> cores = parse_slurm_cores(value_of(environment_, "SLURM_JOB_CPUS_PER_NODE"));
  std::vector<SlurmNode> nodes;
  for (const std::string& name : split(ask({"scontrol", "show", "hostnames", list}), "\n")) {
    nodes.push_back({name, nodes.size() < cores.size() ? cores[nodes.size()] : 1});
  }
  return nodes;
}

SlurmLimits parse_slurm_limits(const std::string& listing, const std::string& partition) {
  const Strings wanted = split(partition, ",");
  const std::regex row(R"(([^|*]+)(\*?)\|(\d{1,9})\+?\|(\d{1,12})\+?\|(.+))");
  SlurmLimits limits{INT_MAX};
  for (const std::string& line : lines_of(listing)) {
    std::smatch parts;
    if (!std::regex_match(line, parts, row)) continue;
    if (wanted.empty() ? parts[2] != "*" : std::ranges::find(wanted, parts[1].str()) == wanted.end()) continue;
    // The node with the most memory has at least the fewest cores, so some node offers both.
    limits.cores = std::min(limits.cores, std::max(1, std::stoi(parts[3])));
    // Slurm says 1 MB where the administrator gave no figure.
    const Bytes megabytes = std::stoull(parts[4]);
    if (megabytes > 1) limits.memory = std::max(limits.memory, megabytes * mebibyte);
    if (const auto minutes = parse_slurm_minutes(parts[5].str())) {
      limits.minutes = std::min(*minutes, limits.minutes.value_or(INT_MAX));
    }
  }
  if (limits.cores != INT_MAX) return limits;
  throw(wanted.empty() ? failure("Slurm has no default partition") : failure("Slurm has no partition '{}'", partition))
      .with_hint("set slurm.partition in the configuration to one that sinfo lists");
}

std::vector<int> parse_slurm_cores(const std::string& list) {
  std::vector<int> cores;
  const std::regex count(R"((\d{1,6})(?:\(x(\d{1,6})\))?)");
  for (const std::string& item : split(list, ",")) {
    std::smatch parts;
    if (!std::regex_match(item, parts, count)) throw malformed("cannot read SLURM_JOB_CPUS_PER_NODE={}", list);
    cores.insert(cores.end(), parts[2].matched ? std::stoul(parts[2]) : 1, std::stoi(parts[1]));
  }
  return cores;
}

}  // namespace cairn
