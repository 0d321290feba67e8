#include "slurm/client.hpp"

#include <algorithm>
#include <array>
#include <regex>

#include <unistd.h>

#include "base/error.hpp"

namespace cairn {

bool SlurmJobState::active() const {
  constexpr std::array<std::string_view, 9> ends = {"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                                    "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  return std::ranges::find(ends, state) == ends.end();
}

bool SlurmJobState::is_stuck() const {
  return state == "PENDING" &&
         any_glob_matches({"(BadConstraints)", "(PartitionConfig)", "(Partition*Limit)", "(MaxMemPerLimit)",
                           "(*Max*PerJob*)", "(*Max*PerNode*)", "(QOSMin*)", "(*NotAllowed)"},
                          place);
}

SlurmClient SlurmClient::on(const std::string& cluster) const {
  SlurmClient client = *this;
  client.cluster_ = cluster;
  return client;
}

Strings SlurmClient::clusters(const std::string& list) const {
  if (list.empty()) return {""};
  if (list != "all") return split(list, ",");
  return texts_of(accounting({"clusters"}, {"Cluster"}), [](const SlurmRecord& row) { return row.at("Cluster"); });
}

std::string SlurmClient::ask(Strings command) const {
  if (!find_program(command.front(), value_of(environment_, "PATH"))) {
    throw failure("{} is not on PATH", command.front()).with_hint("run this on a login node of a Slurm cluster");
  }
  if (!cluster_.empty()) command.insert(command.begin() + 1, "--clusters=" + cluster_);
  return output_of({.argv = std::move(command), .environment = environment_});
}

SlurmRecord SlurmClient::config() const {
  SlurmRecord config;
  for (const std::string& line : lines_of(ask({"scontrol", "show", "config"}))) {
    const size_t equals = line.find(" = ");
    if (equals != std::string::npos) config.emplace(trim(line.substr(0, equals)), trim(line.substr(equals + 3)));
  }
  return config;
}

SlurmRecords SlurmClient::show(const std::string& entities) const {
  return parse_slurm_records(ask({"scontrol", "--all", "--oneliner", "show", entities}));
}

SlurmRecords SlurmClient::accounting(const Strings& query, const Strings& columns) const {
  Strings command = followed_by({"sacctmgr", "--noheader", "--parsable", "show"}, query);
  command.push_back("format=" + join(columns, ","));
  SlurmRecords rows;
  // One database serves all clusters. It ends each field with a bar, which tells rows from messages.
  for (const std::string& line : lines_of(on("").ask(command))) {
    const Strings fields = lines_of(replace_all(line, "|", "\n"));
    if (static_cast<size_t>(std::ranges::count(line, '|')) != columns.size()) continue;
    SlurmRecord& row = rows.emplace_back();
    for (size_t index = 0; index < columns.size(); ++index) row[columns[index]] = fields.at(index);
  }
  return rows;
}

std::variant<AcceptedJob, SubmitLimit> SlurmClient::submit(const std::string& script) const {
  // A cache's URL may hold a password, so the script stays private; Slurm keeps its own copy.
  const TemporaryDirectory directory;
  write_file(directory.path() / "job.sh", script);
  std::string answer;
  try {
    answer = ask({"sbatch", "--parsable", directory.path() / "job.sh"});
  } catch (const Error& error) {
    std::cmatch reason;
    if (!std::regex_search(error.what(), reason, std::regex(R"(\w*(Max|Grp)Submit\w*)"))) throw;
    return SubmitLimit{reason.str()};
  }
  for (const std::string& line : lines_of(answer)) {
    std::smatch parts;
    if (std::regex_match(line, parts, std::regex(R"((\d+)(?:;(.*))?)"))) return AcceptedJob{parts[1], parts[2]};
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
      queue[fields[0]] = {fields[2], fields.size() > 3 ? fields[3] : "", fields[1]};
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

SlurmRecords parse_slurm_records(const std::string& listing) {
  SlurmRecords records;
  for (const std::string& line : lines_of(listing)) {
    SlurmRecord record;
    for (const std::string& word : split(line, " ")) {
      const size_t equals = word.find('=');
      // Free text, such as a node's Reason, comes last and must not replace a field.
      if (equals != std::string::npos) record.emplace(word.substr(0, equals), word.substr(equals + 1));
    }
    if (!record.empty()) records.push_back(std::move(record));
  }
  return records;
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
