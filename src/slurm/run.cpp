#include "slurm/run.hpp"

#include <algorithm>
#include <set>

#include "plan/lock_file.hpp"
#include "schedule/ready_queue.hpp"
#include "source/url.hpp"
#include "store/store.hpp"

namespace cairn {
namespace {

// A requeued job keeps its ID, so the jobs that wait for it go on waiting. The shell traps signals only while it is
// in `wait`, hence the worker in the background.
constexpr std::string_view job_body = R"sh(
stop() {{
  kill -TERM "$worker"
  wait "$worker"
  status=$?
}}
continue_in_a_new_run() {{
  stop
  [ "$status" -eq 143 ] || exit "$status"
  if [ "${{SLURM_RESTART_COUNT:-0}}" -ge {restarts} ]; then
    echo "error: the job has run out of time {restarts} times"
    echo "hint: raise slurm.time_limit, or give a --stage that all nodes share, so that each run keeps its work"
    exit 1
  fi
  echo "near the time limit: continuing in a new run"
  scontrol requeue "$SLURM_JOB_ID"
  exit "$status"
}}
trap 'stop; exit "$status"' TERM
trap continue_in_a_new_run USR1

echo "job $SLURM_JOB_ID runs on $SLURMD_NODENAME"
{command} &
worker=$!
wait "$worker"
)sh";

/// sbatch splits a directive at blanks and ends it at `#`, outside quotes; a backslash protects one character.
std::string sbatch_quote(const std::string& word) {
  if (word.find_first_of("\n\r") != std::string::npos)
    throw malformed("a Slurm option cannot hold a line break: {}", word);
  if (word.find_first_of(" \t\"'\\#") == std::string::npos) return word;
  return '"' + replace_all(replace_all(word, "\\", "\\\\"), "\"", "\\\"") + '"';
}

/// Slurm expands `%` in the name of an output file, unless the name holds a backslash.
std::string literal_file_pattern(const std::string& path) {
  return contains(path, "\\") ? replace_all(path, "\\", "\\\\") : replace_all(path, "%", "%%");
}

std::string absolute_location(const std::string& location) {
  return contains(location, "://") ? location : fs::absolute(location).string();
}

std::string last_lines(const std::string& text, size_t count) {
  const Strings lines = lines_of(trim(text));
  std::string tail;
  for (size_t index = lines.size() - std::min(count, lines.size()); index < lines.size(); ++index) {
    tail += "\n  " + lines[index];
  }
  return tail;
}

}  // namespace

SlurmRun::SlurmRun(const Plan& plan, const Site& site)
    : plan_(plan),
      site_(site),
      name_(install_name(plan, site)),
      directory_(site.root / "logs" / "slurm" / name_),
      sbatch_(site.slurm, site.host.environment) {}

void SlurmRun::prepare() const {
  const Store store(site_);
  store.open_for_writing();
  make_directories(directory_);
  publish_file(lock_file(), lock_text(plan_));
  for (const fs::path& file : list_directory(directory_)) {
    if (file.extension() == ".out") remove_tree(file);
  }
}

Strings SlurmRun::worker_command(const SlurmJob& job, const SlurmOptions& options) const {
  Strings command = {site_.host.self, "install", "--offline", "--root", site_.root, "--lock", lock_file()};
  const auto add = [&](const char* option, const std::string& value) {
    command.insert(command.end(), {option, value});
  };
  if (!job.publishes) add("--only", join(texts_of(job.packages, &Node::name), ","));
  if (job.publishes && !job.packages.empty()) command.emplace_back("--keep-going");
  add("--jobs", std::to_string(job.cores));
  if (job.memory > 0) add("--memory", fmt::format("{}M", job.memory / mebibyte));
  if (job.memory == 0 && !options.site.memory.empty()) add("--memory", options.site.memory);
  if (!options.site.stage.empty()) add("--stage", site_.stage);
  for (const fs::path& config : options.site.configs) add("--config", fs::absolute(config));
  for (const std::string& cache : options.site.caches) add("--cache", absolute_location(cache));
  for (const std::string& mirror : options.site.mirrors) {
    if (local_path(mirror)) add("--mirror", absolute_location(mirror));
  }
  append(command, options.install_args);
  return command;
}

Strings SlurmRun::directives(const SlurmJob& job, const Strings& ids) const {
  Strings lines = {"--job-name=" + name_ + "-" + job.name,
                   "--nodes=1",
                   "--ntasks=1",
                   fmt::format("--cpus-per-task={}", job.cores),
                   fmt::format("--time={}", job.minutes),
                   fmt::format("--signal=B:USR1@{}", std::min(120, job.minutes * 15)),
                   "--requeue",
                   "--export=ALL",
                   "--chdir=" + directory_.string(),
                   "--output=" + literal_file_pattern(output_of_job(job.name)),
                   "--open-mode=append"};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) lines.push_back(option + value);
  };
  if (job.memory > 0) add("--mem=", fmt::format("{}M", job.memory / mebibyte));
  Strings awaited = job.after_ids;
  for (const size_t earlier : job.after) awaited.push_back(ids.at(earlier));
  add("--dependency=afterok:", join(awaited, ":"));
  if (!awaited.empty()) lines.emplace_back("--kill-on-invalid-dep=yes");
  append(lines, sbatch_.directives());
  return lines;
}

std::string SlurmRun::script(const SlurmJob& job, const Strings& ids, const SlurmOptions& options) const {
  std::string text = "#!/bin/sh\n";
  for (const std::string& directive : directives(job, ids)) text += "#SBATCH " + sbatch_quote(directive) + "\n";
  for (const std::string& note : sbatch_.notes()) text += "# " + join(lines_of(note), " ") + "\n";
  return text + fmt::format(job_body, fmt::arg("restarts", job.restarts),
                            fmt::arg("command", shell_line(worker_command(job, options))));
}

void SlurmRun::expect_installed(const std::map<std::string, std::string>& job_of) const {
  const Store store(site_);
  std::set<std::string> missing;
  Strings failed;
  Strings skipped;
  std::set<fs::path> outputs;
  for (const Node* node : pending_nodes(plan_)) {
    if (store.is_installed(*node)) continue;
    const bool blocked =
        std::ranges::any_of(node->edges, [&](const Edge& edge) { return missing.contains(edge.name); });
    missing.insert(node->name);
    (blocked ? skipped : failed).push_back(node->label());
    if (!blocked && job_of.contains(node->name)) outputs.insert(output_of_job(job_of.at(node->name)));
  }
  if (missing.empty()) return;

  std::string message = "Slurm did not install " + join(failed, ", ");
  if (!skipped.empty()) message += "\nleft out as a result: " + join(skipped, ", ");
  for (const fs::path& output : outputs) {
    if (const auto text = read_file_if_present(output))
      message += "\n" + output.string() + " ends:" + last_lines(*text, 20);
  }
  throw failure("{}", message).with_hint("run the same command again to resume");
}

}  // namespace cairn
