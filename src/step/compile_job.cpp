#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "step/ccache.hpp"
#include "step/offload.hpp"
#include "step/precompile.hpp"
#include "step/roles.hpp"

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

/// One run of the compiler, with whatever spares it work.
Outcome compile_once(const CompilerCall& given, const Control& control, const Environment& environment) {
  const std::string ccache = value_of(environment, Control::ccache_variable);
  const auto aliases = relative_names(control);
  const auto execute = [&](const CompilerCall& call, bool attached) {
    const Invocation plain{.argv = call.with_aliases(aliases).words, .environment = environment, .attached = attached};
    return run(ccache.empty() ? plain : through_ccache(ccache, plain, aliases));
  };
  const std::optional<fs::path> header = precompiled_header_for(given, control, environment);
  if (!header) return execute(given, true);

  Outcome outcome =
      execute(given.with({"--include=" + header->lexically_relative(fs::current_path()).string()}), false);
  if (outcome.ok()) {
    fmt::print(stderr, "{}", outcome.output);
    return outcome;
  }
  // A source's own names may clash with those of a header that it never asked for.
  fmt::print(stderr, "cairn: compiling {} without its precompiled header\n", given.output().string());
  return execute(given, true);
}

Outcome compile(const CompilerCall& call, const Control& control, const Environment& environment) {
  const auto once = [&](const CompilerCall& part) { return compile_once(part, control, environment); };
  if (!is_hip_compile(call)) return once(call);

  const CompilerCall fixed = with_fixed_unit_id(call, fs::absolute(call.output()).lexically_relative(control.stage));
  // A cached object and a precompiled header are each for the host or for one GPU target.
  const bool apart = environment.contains(Control::ccache_variable) || !headers_to_precompile(call, control).empty();
  return apart ? compile_per_target(fixed, environment, once) : once(fixed);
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
