#include "site/module_system.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "site/declared_environment.hpp"

namespace cairn {
namespace {

/// Leaves the environment in two files, without the modules and with them. Each loads alone, since Lmod resolves all
/// the names of one command before a module has extended MODULEPATH for the next.
constexpr const char* loading_script = R"sh(
for name; do eval "$("$0" sh unload "$name" 2>/dev/null)"; done
/usr/bin/env -0 >without
for name; do code=$("$0" sh load "$name") && eval "$code" || exit; done
/usr/bin/env -0 >with
)sh";

/// The module systems' own records, and what no build reads.
const Strings bookkeeping_variables = {"_*",    "LMOD_*", "MODULE*", "LOADEDMODULES*", "*_modshare", "*_modquar",
                                       "SHLVL", "*PWD",   "MANPATH", "INFOPATH",       "BASH_FUNC_*"};

fs::path module_program(const Environment& environment) {
  const std::string home = value_of(environment, "MODULESHOME");
  for (const std::string& program : {value_of(environment, "LMOD_CMD"), value_of(environment, "MODULES_CMD"),
                                     home.empty() ? "" : home + "/bin/modulecmd"}) {
    if (!program.empty() && find_program(program, "")) return program;
  }
  throw failure("this shell has no module system");
}

Environment environment_in(const fs::path& file) {
  Environment environment;
  for (const std::string& variable : split(read_file(file), std::string_view("\0", 1))) {
    const size_t equals = variable.find('=');
    environment[variable.substr(0, equals)] = variable.substr(equals + 1);
  }
  return environment;
}

/// Lmod puts an empty line and a heading before its reason.
std::string reason_in(const std::string& output) {
  Strings words = split(output.substr(0, output.find("\n\n", 1)), " \t\n");
  return words.empty() ? "the module system gave no reason" : join(words, " ");
}

}  // namespace

Environment variables_from_modules(const Strings& modules, const Environment& environment) {
  const fs::path program = module_program(environment);
  const TemporaryDirectory scratch;
  const Outcome outcome = run({.argv = followed_by<std::string>({"/bin/sh", "-c", loading_script, program}, modules),
                               .environment = environment,
                               .directory = scratch.path()});
  if (!outcome.ok()) throw failure("{}", reason_in(outcome.output));

  const Environment without = environment_in(scratch.path() / "without");
  Environment added;
  for (auto [name, value] : environment_in(scratch.path() / "with")) {
    const std::string earlier = value_of(without, name);
    if (value == earlier || any_glob_matches(bookkeeping_variables, name)) continue;
    if (is_search_path(name)) {
      const Strings known = split(earlier, ":");
      Strings entries = split(value, ":");
      std::erase_if(entries, [&](const std::string& entry) { return std::ranges::count(known, entry) > 0; });
      value = join(entries, ":");
    }
    if (!value.empty()) added[name] = value;
  }
  return added;
}

}  // namespace cairn
