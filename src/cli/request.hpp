#pragma once

#include <variant>

#include "cache/binary_cache.hpp"
#include "cli/command.hpp"
#include "plan/deployment.hpp"
#include "solve/solve.hpp"

namespace cairn {

/// The arguments of every command that starts from a plan.
struct RequestArguments {
  Strings words;
  fs::path lock;        ///< Read in place of solving.
  fs::path stack_file;  ///< Lists further specs.
  bool untested = false;
  bool fresh = false;
  bool unsigned_caches = false;
  bool merge_xnack = false;
  bool writes_lock = false;  ///< Set by `plan`: given specs too, the lock file receives their plan.
  Strings sources;           ///< Each `NAME=DIR`.
  std::string partition;
  std::string suffix;  ///< For the modules of `words`.

  /// SPEC..., --lock, --file, --partition, --untested, --fresh, --unsigned, --merge-xnack and --source.
  void declare(CLI::App& app);
  /// For the commands whose plan gets published.
  void declare_suffix(CLI::App& app);
  Signatures signatures() const { return unsigned_caches ? Signatures::ignored : Signatures::required; }
};

/// For commands that solve more than once: the request as given, knowing the store and the host's tools.
Request request_from(const RequestArguments& arguments, Context& context);
/// Solves, and says of each node whether it is to be built, installed, in a cache or external.
std::variant<Plan, Conflict> try_plan(const Request& request, Context& context);

/// The plans that the arguments ask for, with their actions. Throws the worded conflict if one has no solution.
Deployment deployment_from(const RequestArguments& arguments, Context& context);
/// Likewise, for a command that takes only one.
Plan plan_from(const RequestArguments& arguments, Context& context);

}  // namespace cairn
