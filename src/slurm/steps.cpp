#include "slurm/steps.hpp"

#include <algorithm>
#include <condition_variable>
#include <future>
#include <mutex>

#include <fcntl.h>

namespace cairn {
namespace {

/// Hands each job to one of the threads that ask, once those before it have succeeded.
class StepQueue {
 public:
  explicit StepQueue(const std::vector<SlurmJob>& jobs) : jobs_(jobs), states_(jobs.size(), State::waiting) {}

  /// Nothing once no further job can become ready.
  std::optional<size_t> take(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return ready() || std::ranges::count(states_, State::running) == 0; });
    const std::optional<size_t> next = stop.stop_requested() ? std::nullopt : ready();
    if (next) states_[*next] = State::running;
    return next;
  }

  void finish(size_t job, bool succeeded) {
    const std::lock_guard lock(mutex_);
    states_[job] = succeeded ? State::succeeded : State::failed;
    changed_.notify_all();
  }

 private:
  enum class State { waiting, running, succeeded, failed };

  std::optional<size_t> ready() const {
    const auto succeeded = [&](size_t job) { return states_[job] == State::succeeded; };
    for (size_t job = 0; job < jobs_.size(); ++job) {
      if (states_[job] != State::waiting || jobs_[job].publishes) continue;
      if (std::ranges::all_of(jobs_[job].after, succeeded)) return job;
    }
    return std::nullopt;
  }

  const std::vector<SlurmJob>& jobs_;
  std::vector<State> states_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
};

Strings step_command(const SlurmRun& slurm_run, SlurmJob job, const SlurmNode& node, const SlurmOptions& options) {
  // The step has the node to itself, and finds the allocation's memory by looking.
  job.cores = options.site.jobs > 0 ? std::min(options.site.jobs, node.cores) : node.cores;
  job.memory = 0;
  Strings command = {"srun",
                     "--nodes=1",
                     "--ntasks=1",
                     "--overlap",  // The shell that runs cairn may be a step that holds these cores.
                     "--mpi=none",
                     "--export=ALL",
                     "--nodelist=" + node.name,
                     fmt::format("--cpus-per-task={}", node.cores),
                     "--job-name=" + slurm_run.name() + "-" + job.name};
  const Strings worker = slurm_run.worker_command(job, options);
  append(command, worker);
  return command;
}

bool run_logged_step(Invocation step, const fs::path& output) {
  const Descriptor file = Descriptor::open(output, O_WRONLY | O_CREAT | O_APPEND);
  step.on_output = [&](std::string_view bytes) { write_all(file, bytes, output); };
  return run(step).ok();
}

}  // namespace

void run_slurm_steps(const SlurmRun& slurm_run, const std::vector<SlurmJob>& jobs, const std::vector<SlurmNode>& nodes,
                     const Site& site, const SlurmOptions& options, const Report& report, const std::stop_token& stop) {
  StepQueue queue(jobs);
  const auto serve = [&](const SlurmNode& node) {
    while (const auto index = queue.take(stop)) {
      const SlurmJob& job = jobs[*index];
      report({Event::Kind::phase, job.name, "running on " + node.name});
      try {
        const bool succeeded = run_logged_step(
            {.argv = step_command(slurm_run, job, node, options), .environment = site.host.environment, .stop = stop},
            slurm_run.output_of_job(job.name));
        report({succeeded ? Event::Kind::finished : Event::Kind::failed, job.name,
                (succeeded ? "completed on " : "stopped short on ") + node.name});
        queue.finish(*index, succeeded);
      } catch (...) {
        queue.finish(*index, false);
        throw;
      }
    }
  };

  std::vector<std::future<void>> servers;
  for (size_t index = 0; index < std::min(nodes.size(), jobs.size()); ++index) {
    servers.push_back(std::async(std::launch::async, serve, nodes[index]));
  }
  for (std::future<void>& server : servers) server.get();
}

}  // namespace cairn
