#include "site/site_probes.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <variant>

#include "site/compiler_probe.hpp"
#include "site/declared_environment.hpp"
#include "site/external_search.hpp"
#include "site/module_system.hpp"
#include "site/probe_cache.hpp"

namespace cairn {
namespace {

class HostProber {
 public:
  explicit HostProber(Environment environment) : environment_(std::move(environment)) {}

  External complete(External external, const ExternalRules& rules) {
    const Environment loaded = variables_of(external.modules);
    add_variables(external.environment, loaded);
    if (!external.prefix.empty()) return external;
    const std::string version = external.spec.root.versions.single().value_or(Version()).str();
    external.prefix = prefix_among(loaded, external.origin ? external.origin->rules : rules, version);
    if (external.origin) external.prefix = external.origin->prefix_from(external.prefix);
    return external;
  }

  Compiler complete(Compiler compiler) {
    add_variables(compiler.environment, variables_of(compiler.modules));
    const Environment whole = with_declared(compiler.environment, environment_);
    for (fs::path* program : {&compiler.cc, &compiler.cxx, &compiler.fc}) {
      if (!program->empty() && program->is_relative())
        *program = find_program(*program, value_of(whole, "PATH")).value_or(*program);
    }
    // A wrapper such as Cray's cc runs whichever GCC its modules choose.
    if (compiler.name == "gcc" && compiler.gcc_install_dir.empty() && find_program(compiler.cc, "")) {
      compiler.gcc_install_dir = probe_compiler(compiler.cc, whole).value_or(Compiler()).gcc_install_dir;
    }
    return compiler;
  }

  Strings gpu_processors(const fs::path& prefix, const ExternalRules& rules) const {
    for (const std::string& path : rules.gpu_compiler) {
      const std::optional<fs::path> clang = find_program(prefix / path, "");
      if (clang) return cached_probe(*clang, "processors", environment_, [&] { return processors_of(*clang); });
    }
    return {};
  }

 private:
  Environment variables_of(const Strings& modules) {
    if (modules.empty()) return {};
    const std::scoped_lock lock(mutex_);
    auto answer = answers_.find(modules);
    try {
      if (answer == answers_.end())
        answer = answers_.emplace(modules, variables_from_modules(modules, environment_)).first;
    } catch (const Error& error) {
      answer = answers_.emplace(modules, error).first;
    }
    if (const Error* error = std::get_if<Error>(&answer->second)) throw *error;
    return std::get<Environment>(answer->second);
  }

  /// Modules name many directories. The recipe says what the right one holds, and its path tends to have the version.
  static fs::path prefix_among(const Environment& loaded, const ExternalRules& rules, const std::string& version) {
    Paths prefixes;
    for (const fs::path& path : paths_named_in(loaded)) {
      const fs::path prefix = prefix_holding(path);
      std::error_code unreachable;
      if (fs::is_directory(prefix, unreachable) && missing_from(prefix, rules).empty()) prefixes.push_back(prefix);
    }
    std::stable_partition(prefixes.begin(), prefixes.end(),
                          [&](const fs::path& it) { return contains(it.native(), version); });
    if (!prefixes.empty()) return prefixes.front();
    throw failure("they name no directory{}", rules.expect.empty() ? "" : " that holds " + join(rules.expect, ", "));
  }

  Strings processors_of(const fs::path& clang) const {
    const Outcome outcome =
        run({{clang, "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"}, environment_});
    Strings words = outcome.ok() ? split(outcome.output, " \t\n") : Strings();
    std::erase_if(words, [](const std::string& word) { return !word.starts_with("gfx"); });
    return words;
  }

  Environment environment_;
  std::mutex mutex_;
  std::map<Strings, std::variant<Environment, Error>> answers_;
};

}  // namespace

SiteProbes host_probes(const Environment& environment) {
  const auto prober = std::make_shared<HostProber>(environment);
  return {
      [prober](External external, const ExternalRules& rules) { return prober->complete(std::move(external), rules); },
      [prober](Compiler compiler) { return prober->complete(std::move(compiler)); },
      [prober](const fs::path& prefix, const ExternalRules& rules) { return prober->gpu_processors(prefix, rules); }};
}

}  // namespace cairn
