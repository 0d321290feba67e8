#include "step/compile_job.hpp"

#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "step/ccache.hpp"
#include "step/offload.hpp"

namespace cairn {
namespace {

/// A job's share of the memory budget, held while this lives.
class Admission {
 public:
  Admission(const Control& control, JobKind kind) : gate_(control.connect_to_gate()) {
    char admitted = 0;
    send(gate_.number(), &kind, 1, MSG_NOSIGNAL);
    recv(gate_.number(), &admitted, 1, 0);
  }
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;

  ~Admission() {
    rusage children{};
    getrusage(RUSAGE_CHILDREN, &children);
    const JobUsage usage{static_cast<Bytes>(children.ru_maxrss) * 1024, cpu_seconds_in(children)};
    send(gate_.number(), &usage, sizeof usage, MSG_NOSIGNAL);
  }

 private:
  Descriptor gate_;
};

std::map<fs::path, fs::path> relative_names(const Control& control) {
  const fs::path stage = control.stage.lexically_relative(fs::current_path());
  std::map<fs::path, fs::path> aliases = {{control.stage, stage}};
  for (const fs::path& link : list_directory(control.inputs())) {
    aliases[fs::read_symlink(link)] = stage / link.lexically_relative(control.stage);
  }
  return aliases;
}

Outcome compile(const CompilerCall& given, const Control& control, const Environment& environment) {
  const std::string ccache = value_of(environment, Control::ccache_variable);
  const auto aliases = relative_names(control);
  const auto execute = [&](const CompilerCall& call) {
    const Invocation plain{.argv = call.words, .environment = environment, .attached = true};
    return run(ccache.empty() ? plain : through_ccache(ccache, plain, aliases));
  };
  const CompilerCall call = given.with_aliases(aliases);
  if (!is_hip_compile(call)) return execute(call);

  const CompilerCall fixed = with_fixed_unit_id(call, fs::absolute(call.output()).lexically_relative(control.stage));
  return ccache.empty() ? execute(fixed) : compile_per_target(fixed, environment, execute);
}

}  // namespace

int run_compile_job(const CompilerCall& call, const Control& control, const Environment& environment) {
  const Invocation plain{.argv = call.words, .environment = environment, .attached = true};
  const std::optional<JobKind> kind = call.kind();
  if (!kind || !environment.contains(Control::pool_variable)) become(plain);

  const Admission admission(control, *kind);
  const fs::path record = control.unfinished() / std::to_string(getpid());
  if (!call.output().empty()) write_file(record, fs::absolute(call.output()).string());
  const Outcome outcome = *kind == JobKind::compile ? compile(call, control, environment) : run(plain);
  if (outcome.ok()) fs::remove(record);
  return outcome.status;
}

}  // namespace cairn
