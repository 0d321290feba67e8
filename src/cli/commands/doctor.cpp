#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>

#include "build/sandbox.hpp"
#include "build/tools.hpp"
#include "cli/command.hpp"
#include "cli/context.hpp"
#include "recipe/catalog.hpp"
#include "recipe/resolve.hpp"
#include "site/declaration_check.hpp"
#include "site/host_survey.hpp"

namespace cairn {
namespace {

using DoctorVerdict = Observation::Verdict;

/// What `look` returns, or else the problem that it throws.
Observation observe_or_diagnose(const std::string& topic, const std::function<std::string()>& look) try {
  return {DoctorVerdict::ok, topic, look()};
} catch (const Error& error) {
  const std::string place = error.place().file.empty() ? "" : error.place().str() + ": ";
  return {DoctorVerdict::problem, topic, place + error.what(), error.hint()};
}

Observations survey_compilers(const Site& site) {
  if (site.compilers.empty()) {
    return {{DoctorVerdict::problem, "compilers", "no gcc, clang or aocc is on PATH or declared",
             "install one, or load its module"}};
  }
  Observations observations;
  for (const Compiler& compiler : site.compilers) {
    observations.push_back(observe_or_diagnose("compilers", [&] {
      check_compiler(compiler, site.host.environment);
      return fmt::format("{} at {}, {} Fortran", compiler.str(), compiler.cc.string(),
                         compiler.fc.empty() ? "without" : "with");
    }));
  }
  return observations;
}

Observations survey_externals(const Site& site, const Catalog& catalog) {
  Observations observations;
  for (const auto& [name, policy] : site.packages) {
    if (!std::ranges::binary_search(catalog.names(), name)) continue;
    for (const External& external : policy.externals) {
      observations.push_back(observe_or_diagnose("externals", [&] {
        const PackageSpec& package = external.spec.root;
        check_external(package.name, package.versions.single().value_or(Version()), external.prefix,
                       catalog.at(package.name).common.external, site.host.environment);
        return fmt::format("{} at {}", package.str(), external.prefix.string());
      }));
    }
  }
  return observations;
}

bool has_tested_version(const Recipe& recipe, const VersionSet& versions) {
  return std::ranges::any_of(recipe.versions, [&](const VersionRule& rule) {
    return versions.contains(rule.version) && !rule.is_wholly_untested();
  });
}

Observations survey_build_tools(const Site& site, const Catalog& catalog) {
  Observations observations;
  std::map<std::string, std::set<std::string>> users;
  std::set<std::string> buildable;
  std::set<std::string> for_tested;
  for (const std::string& name : catalog.names()) {
    Observation reading = observe_or_diagnose("recipes", [&] {
      const Recipe& recipe = catalog.at(name);
      for (const ProgramRule& rule : program_rules(recipe)) {
        users[rule.program].insert(name);
        if (has_tested_version(recipe, rule.when.root.versions)) for_tested.insert(rule.program);
      }
      buildable.insert(recipe.programs.begin(), recipe.programs.end());
      return name;
    });
    if (reading.verdict != DoctorVerdict::ok) observations.push_back(std::move(reading));
  }

  Strings present;
  for (const auto& [program, packages] : users) {
    if (find_host_tool(program, site)) {
      present.push_back(program);
    } else if (buildable.contains(program)) {
      observations.push_back({DoctorVerdict::note, "tools", "no " + program + "; cairn builds it when it is needed"});
    } else {
      const bool matters = for_tested.contains(program);
      observations.push_back(
          {matters ? DoctorVerdict::problem : DoctorVerdict::note, "tools",
           fmt::format("no {}, for {}{}", program, matters ? "" : "untested versions of ", join(packages, ", ")),
           "install it, or load a module that puts it on PATH"});
    }
  }
  if (!present.empty()) observations.push_back({DoctorVerdict::ok, "tools", join(present, " ")});
  return observations;
}

Observations survey_sandbox(const Site& site) {
  const Sandbox sandbox(site);
  if (sandbox.seals()) return {{DoctorVerdict::ok, "sandbox", "bubblewrap seals builds in a user namespace"}};
  return {{DoctorVerdict::note, "sandbox", sandbox.obstacle(),
           "builds can see the host's other software; the audit still reports what they take from it"}};
}

Observations survey_configuration(const Site& site) {
  Observations observations;
  for (const fs::path& file : site.config_files) observations.push_back({DoctorVerdict::ok, "config", file});
  for (const std::string& setting : site.ignored) {
    observations.push_back({DoctorVerdict::note, "config", "ignored: " + setting});
  }
  return observations;
}

const char* doctor_verdict_name(DoctorVerdict verdict) {
  return std::array{"ok", "note", "problem"}.at(static_cast<size_t>(verdict));
}

class DoctorCommand : public Command {
 public:
  About about() const override { return {"doctor", "Show what this host offers and lacks", "cairn doctor"}; }

  void declare(CLI::App& /*app*/) override {}

  int run(Context& context) override {
    const Site& site = context.site();
    const Catalog catalog(site.repositories);
    Json checks = Json::array();
    std::string text;
    for (const Observations& part : {survey_hardware(site), survey_configuration(site), survey_file_systems(site),
                                     survey_compilers(site), survey_externals(site, catalog),
                                     survey_build_tools(site, catalog), survey_sandbox(site), survey_offers(site)}) {
      for (const Observation& seen : part) {
        const char* verdict = doctor_verdict_name(seen.verdict);
        checks.push_back({{"verdict", verdict}, {"topic", seen.topic}, {"text", seen.text}, {"advice", seen.advice}});
        text += fmt::format("{:<9}{:<11}{}\n", verdict, seen.topic, seen.text);
        if (!seen.advice.empty()) text += fmt::format("{:<20}{}\n", "", seen.advice);
      }
    }
    if (context.options().json) {
      print_json({{"checks", checks}});
    } else {
      print(text);
    }
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> doctor_command() { return std::make_unique<DoctorCommand>(); }

}  // namespace cairn
