#pragma once

#include <optional>
#include <stop_token>

#include "base/events.hpp"
#include "cache/binary_cache.hpp"
#include "schedule/ready_queue.hpp"
#include "source/source_cache.hpp"
#include "stack/rollout.hpp"

namespace cairn {

struct InstallOptions {
  const Site& site;
  Report report;
  std::stop_token stop;
  Strings only;             ///< If not empty, just these packages are installed, and no stacks.
  bool keep_going = false;  ///< A failure is reported at once, and stops only what depends on it.
  bool untested = false;
  Signatures signatures = Signatures::required;
  std::vector<Publication> publications = {{}};  ///< Partitions that have the same plan are served by one install.
  bool staged = false;                           ///< The stacks are published, but users get nothing new.
  RolloutId rollout = new_rollout();
};

/// An install whose plan is pinned and whose sources are fetched.
struct InstallRun : InstallOptions {
  const Plan& plan;
  const Nodes& work;  ///< What is to be built or restored, in the plan's order.
  const Store& store;
  const SourceCache& sources;
};

/// Where packages are built: on this machine, by Slurm, or in a test.
class Executor {
 public:
  virtual ~Executor() = default;
  /// Installs `run.work`, and throws if a package fails. False if it was stopped, or has left work in a queue.
  virtual bool execute(const InstallRun& run) = 0;
};

struct PublishedStack {
  Stack stack;
  fs::path prefix;  ///< Of the requested package.
  ModuleTree tree;
  std::string module;  ///< The name that users load it by.
  bool is_current = true;
  bool is_staged = false;
  bool is_superseded = false;  ///< It has been rolled back, or has given way to a later build.
};

struct InstallResult {
  std::vector<PublishedStack> stacks;
  bool was_installed = false;
  std::optional<Error> failure;  ///< Of a package. The roots that do not need it still have their stacks.
};

/// Installs a plan's packages, and publishes a stack and modules for each of its roots.
InstallResult install(Plan plan, const InstallOptions& options, Executor& executor);

/// `cairn-` and eight digits, the same for one plan and root. It names Slurm's jobs, and the pin that keeps the plan's
/// packages while those wait.
std::string install_name(const Plan& plan, const Site& site);

/// A package that was stopped has no error.
struct PackageResult {
  const Node* node = nullptr;
  bool installed = false;
  std::optional<Error> error;
};

/// The part of an executor that leaves the order of work to `run_in_order`.
class Workers {
 public:
  virtual ~Workers() = default;
  virtual void start(const Nodes& ready, const ReadyQueue& queue) = 0;
  /// The packages that have ended since the last call; perhaps none.
  virtual std::vector<PackageResult> wait(const ReadyQueue& queue) = 0;
  /// Asks all that have started to end soon.
  virtual void stop() = 0;
};

/// Starts each package once its dependencies are installed, the longest remaining path first.
void run_in_order(const InstallRun& run, Workers& workers);

class PackageTask;

/// Leaves one package installed, or throws and leaves nothing of it in the store. Returns what happened, in words.
std::string install_package(const InstallRun& run, const Node& node, PackageTask& task);

}  // namespace cairn
