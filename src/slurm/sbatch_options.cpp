#include "slurm/sbatch_options.hpp"

#include <array>
#include <utility>

#include "base/error.hpp"

namespace cairn {
namespace {

/// The variables that choose where and as what a job runs, with their options. The first of two for one option wins.
constexpr std::array<std::pair<const char*, const char*>, 10> placing_variables = {{
    {"SBATCH_ACCOUNT", "account"},
    {"SBATCH_CLUSTERS", "clusters"},
    {"SLURM_CLUSTERS", "clusters"},
    {"SBATCH_CONSTRAINT", "constraint"},
    {"SBATCH_HINT", "hint"},
    {"SLURM_HINT", "hint"},
    {"SBATCH_PARTITION", "partition"},
    {"SBATCH_QOS", "qos"},
    {"SBATCH_RESERVATION", "reservation"},
    {"SBATCH_THREADS_PER_CORE", "threads-per-core"},
}};

bool contradicts_scripts(const std::string& variable) {
  return any_glob_matches(
      {"SBATCH_ARRAY_INX", "SBATCH_ERROR", "SBATCH_EXPORT", "SBATCH_JOB_NAME", "SBATCH_MEM_PER_*", "SBATCH_NO_REQUEUE",
       "SBATCH_OPEN_MODE", "SBATCH_OUTPUT", "SBATCH_SIGNAL", "SBATCH_TIMELIMIT", "SBATCH_WAIT"},
      variable);
}

/// Users' filters and layouts would hide jobs and nodes from us, and what describes the job that we may be running in
/// would pass for a fact about the new ones.
bool misleads_commands(const std::string& variable) {
  return any_glob_matches({"SQUEUE_*", "SCONTROL_*", "SCANCEL_*", "SLURM_MEM_PER_*", "SLURM_RESTART_COUNT"}, variable);
}

/// A word that starts with a dash, as a long name and the value that is joined to it.
std::pair<std::string, std::string> option_in(const std::string& word) {
  if (word.starts_with("--")) {
    const size_t equals = word.find('=');
    const std::string name = word.substr(2, equals - 2);
    return {name == "cluster" ? "clusters" : name, equals == std::string::npos ? "" : word.substr(equals + 1)};
  }
  const StringMap long_names = {{"A", "account"},    {"a", "array"},    {"C", "constraint"}, {"c", "cpus-per-task"},
                                {"d", "dependency"}, {"J", "job-name"}, {"M", "clusters"},   {"p", "partition"},
                                {"q", "qos"},        {"t", "time"}};
  return {value_of(long_names, word.substr(1, 1)), word.substr(2)};
}

}  // namespace

SbatchOptions::SbatchOptions(const SlurmSettings& settings, Environment environment)
    : environment_(std::move(environment)) {
  add("partition", settings.partition);
  add("account", settings.account);
  add("constraint", settings.constraint);
  read_options(settings.options);
  read_variables();
}

const Strings& SbatchOptions::directives() const {
  for (const char* name : {"array", "dependency", "job-name"}) {
    if (!has(name)) continue;
    throw malformed("slurm.options cannot set --{}, since cairn orders and finds its jobs itself", name)
        .with_hint("remove it from the configuration; --comment labels jobs, and --begin delays them");
  }
  return directives_;
}

void SbatchOptions::add(const std::string& name, const std::string& value) {
  if (value.empty()) return;
  values_[name] = value;
  directives_.push_back(fmt::format("--{}={}", name, value));
}

void SbatchOptions::read_options(const Strings& words) {
  append(directives_, words);
  std::string name;
  for (const std::string& word : words) {
    if (word.size() > 1 && word.starts_with('-')) {
      const auto option = option_in(word);
      name = option.first;
      values_[name] = option.second;
    } else {
      values_[name] = word;
    }
  }
}

void SbatchOptions::read_variables() {
  Strings withheld;
  for (const auto& [variable, name] : placing_variables) {
    const std::string given = value_of(environment_, variable);
    environment_.erase(variable);
    if (!has(name)) add(name, given);
    if (!given.empty() && given != value(name)) withheld.emplace_back(variable);
  }

  Strings passed;
  for (const auto& [variable, given] : Environment(environment_)) {
    if (contradicts_scripts(variable) || misleads_commands(variable)) environment_.erase(variable);
    if (variable.starts_with("SBATCH_")) (environment_.contains(variable) ? passed : withheld).push_back(variable);
  }
  if (environment_.contains("SBATCH_EXCLUSIVE")) values_["exclusive"] = environment_["SBATCH_EXCLUSIVE"];

  if (!withheld.empty())
    notes_.push_back(
        fmt::format("ignoring {}: the jobs set their own, which [slurm] can change", join(withheld, ", ")));
  if (!passed.empty()) notes_.push_back(fmt::format("sbatch also applies {} from the environment", join(passed, ", ")));
}

}  // namespace cairn
