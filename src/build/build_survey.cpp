#include "build/build_survey.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "build/sandbox.hpp"
#include "build/tools.hpp"
#include "site/declaration_check.hpp"
#include "site/declared_environment.hpp"

namespace cairn {
namespace {

using BuildVerdict = Observation::Verdict;

constexpr const char* load_a_compiler =
    "load a compiler's module ('module avail gcc'), or on RHEL run '. /opt/rh/gcc-toolset-N/enable'";

/// A compiler may be there without the C library's headers, or without an assembler.
void try_compiler(const Compiler& compiler, const Environment& environment) {
  const TemporaryDirectory scratch;
  write_file(scratch.path() / "trial.cpp", "#include <optional>\nint main() { return *std::optional(0); }\n");
  const Outcome outcome = run({{compiler.cxx, "-std=c++17", "trial.cpp"}, environment, scratch.path()});
  if (outcome.ok()) return;
  const Strings lines = lines_of(outcome.output);
  const auto error = std::ranges::find_if(lines, [](const std::string& line) { return contains(line, "error"); });
  throw failure("{} cannot build a C++17 program: {}", compiler.str(), error == lines.end() ? outcome.output : *error)
      .with_hint(load_a_compiler);
}

struct ToolUse {
  Tool tool;
  std::set<std::string> packages;
  bool by_tested_version = false;
};

bool has_tested_version(const Recipe& recipe, const VersionSet& versions) {
  return std::ranges::any_of(recipe.versions, [&](const VersionRule& rule) {
    return versions.contains(rule.version) && !rule.is_wholly_untested();
  });
}

Observation observe_tool(const ToolUse& use, const Site& site, const Catalog& catalog) {
  const ToolSearch search = find_host_tool(use.tool, site);
  const std::string name = use.tool.str();
  const std::string others = search.passed_over.empty() ? "" : " (" + join(search.passed_over, "; ") + ")";
  if (search.found) return {BuildVerdict::ok, "tools", fmt::format("{} at {}{}", name, search.found->string(), others)};
  if (catalog.supplier(use.tool.program)) {
    return {BuildVerdict::note, "tools", fmt::format("no {}{}; cairn installs it when needed", name, others)};
  }
  return {use.by_tested_version ? BuildVerdict::problem : BuildVerdict::note, "tools",
          fmt::format("no {}{}, for {}{}", name, others, use.by_tested_version ? "" : "untested versions of ",
                      join(use.packages, ", ")),
          "load a module that puts it on PATH, or add a copy under your home directory to PATH"};
}

}  // namespace

Observations survey_compilers(const Site& site) {
  if (site.compilers.empty()) {
    return {{BuildVerdict::problem, "compilers", "no compiler is on PATH or declared", load_a_compiler}};
  }
  Observations observations;
  for (const Compiler& declared : site.compilers) {
    observations.push_back(observe_or_diagnose("compilers", [&] {
      const Compiler compiler = site.probes.complete_compiler(declared);
      check_compiler(compiler, site.host.environment);
      try_compiler(compiler, with_declared(compiler.environment, site.host.environment));
      return fmt::format("{} at {}, {} Fortran", compiler.str(), compiler.cc.string(),
                         compiler.fc.empty() ? "without" : "with");
    }));
  }
  if (const Compiler& first = site.compilers.front(); first.name == "gcc" && first.version < Version::parse("10")) {
    observations.push_back({BuildVerdict::problem, "compilers",
                            "the default, " + first.str() + ", is older than GCC 10, which the recipes need",
                            load_a_compiler});
  }
  return observations;
}

Observations survey_build_tools(const Site& site, const Catalog& catalog) {
  Observations observations;
  std::map<std::string, ToolUse> uses;
  for (const std::string& name : catalog.names()) {
    Observation reading = observe_or_diagnose("recipes", [&] {
      const Recipe& recipe = catalog.at(name);
      for (const ToolRule& rule : tool_rules(recipe)) {
        ToolUse& use = uses.try_emplace(rule.tool.str(), ToolUse{rule.tool}).first->second;
        use.packages.insert(name);
        if (has_tested_version(recipe, rule.when.root.versions)) use.by_tested_version = true;
      }
      return name;
    });
    if (reading.verdict != BuildVerdict::ok) observations.push_back(std::move(reading));
  }
  for (const auto& [name, use] : uses) observations.push_back(observe_tool(use, site, catalog));
  return observations;
}

Observations survey_sandbox(const Site& site, const Catalog& catalog) {
  const Sandbox sandbox(site);
  if (sandbox.shares_network()) {
    return {{BuildVerdict::note, "sandbox", "bubblewrap hides the host's files, but not its network",
             "the host allows no network namespaces; builds work the same"}};
  }
  if (sandbox.is_active()) return {{BuildVerdict::ok, "sandbox", "bubblewrap is_active builds in a user namespace"}};
  std::string advice = "builds can see the host's other software; the audit still reports what they take from it";
  if (const Recipe* supplier = catalog.supplier("bwrap"); supplier && site.sandbox && !sandbox.is_installed()) {
    advice =
        fmt::format("run 'cairn install {0}', then put it on PATH with 'eval \"$(cairn env {0})\"'", supplier->name);
  }
  return {{BuildVerdict::note, "sandbox", sandbox.obstacle(), advice}};
}

}  // namespace cairn
