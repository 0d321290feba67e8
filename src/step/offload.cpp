#include "step/offload.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "base/error.hpp"

namespace cairn {
namespace {

std::string word_starting(const Strings& words, std::string_view start) {
  const auto found = std::ranges::find_if(words, [&](const std::string& word) { return word.starts_with(start); });
  return found == words.end() ? "" : *found;
}

CompilerCall device_side(const CompilerCall& call) {
  return call.without({"-MD", "-MMD", "-MP"}, {"-o", "-MF", "-MT", "-MQ"})
      .with({"--offload-device-only", "-Qunused-arguments"});
}

/// The driver's own bundler command, since the host's entry, the order and the compression differ between releases.
CompilerCall bundler_call(const CompilerCall& call, const Environment& environment, const fs::path& bundle) {
  const std::string commands = output_of({device_side(call).with({"-###", "-o", bundle}).words, environment});
  std::istringstream last(lines_of(trim(commands)).back());
  CompilerCall bundler;
  for (std::string word; last >> std::quoted(word);) bundler.words.push_back(word);
  return bundler.without({"-input=*"}).with({"-input=/dev/null"});
}

}  // namespace

bool is_hip_compile(const CompilerCall& call) {
  const Strings other_pipelines = {"-fgpu-rdc",         "--offload-new-driver", "--*-device-only", "--*-host-only",
                                   "-emit-llvm",        "-save-temps*",         "--save-temps*",   "-cuid=*",
                                   "--amdgpu-target=*", "--cuda-gpu-arch=*",    "*amdgcnspirv*"};
  return call.is_hip() && call.has("-c") && !call.output().empty() && call.is_clang() && call.has("--offload-arch=*") &&
         call.without(other_pipelines).words == call.words;
}

CompilerCall with_fixed_unit_id(const CompilerCall& call, const std::string& identity) {
  return call.with({fmt::format("-cuid={:016x}", std::hash<std::string>()(identity))});
}

Outcome compile_per_target(const CompilerCall& call, const Environment& environment,
                           const std::function<Outcome(const CompilerCall&)>& compile_side) {
  const TemporaryDirectory scratch;
  // Its name is part of the host side's command, and so must be the same in every build.
  const fs::path bundle = call.output().string() + ".bundle";
  CompilerCall bundler = bundler_call(call, environment, bundle);
  const CompilerCall device = device_side(call)
                                  .without({"--offload-arch=*"})
                                  .with({"--no-gpu-bundle-output", "-MD", "-MF", scratch.path() / "headers.d"});

  constexpr std::string_view triple = "amdhsa--";
  for (const std::string& entry : split(word_starting(bundler.words, "-targets="), ",")) {
    if (!contains(entry, triple)) continue;
    const std::string target = entry.substr(entry.find(triple) + triple.size());
    const fs::path code = scratch.path() / (target + ".o");
    if (Outcome outcome = compile_side(device.with({"--offload-arch=" + target, "-o", code})); !outcome.ok()) {
      return outcome;
    }
    bundler = bundler.with({"-input=" + code.string()});
  }
  output_of({bundler.words, environment});

  // The driver drops -cuid from a host-only compile (clang 19), so it is given to the front end directly.
  const CompilerCall host =
      call.with({"--offload-host-only", "-Qunused-arguments", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", bundle,
                 "-Xclang", word_starting(call.words, "-cuid=")});
  Outcome outcome = compile_side(host);
  fs::remove(bundle);
  return outcome;
}

}  // namespace cairn
