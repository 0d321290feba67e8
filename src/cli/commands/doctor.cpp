#include <algorithm>

#include "build/build_survey.hpp"
#include "cli/command.hpp"
#include "recipe/catalog.hpp"
#include "site/declaration_check.hpp"
#include "site/host_survey.hpp"
#include "solve/policy_check.hpp"

namespace cairn {
namespace {

using DoctorVerdict = Observation::Verdict;

std::string checked_external(External external, const Site& site, const Catalog& catalog) {
  const PackageSpec package = external.spec.root;
  const ExternalRules& rules = catalog.at(package.name).common.external;
  try {
    external = site.probes.complete_external(external, rules);
  } catch (const Error& error) {
    throw error.during(fmt::format("in loading {} for {}", join(external.modules, ", "), package.str()));
  }
  check_external(package.name, package.versions.single().value_or(Version()), external.prefix, rules,
                 site.host.environment);
  return fmt::format("{} at {}", package.str(), external.prefix.string());
}

Observations survey_externals(const Site& site, const Catalog& catalog) {
  Observations observations;
  for (const auto& [name, policy] : site.packages) {
    if (!std::ranges::binary_search(catalog.names(), name)) continue;
    for (const External& external : policy.externals) {
      if (external.origin) continue;
      observations.push_back(
          observe_or_diagnose("externals", [&] { return checked_external(external, site, catalog); }));
    }
  }
  return observations;
}

Observations survey_configuration(const Site& site, const Catalog& catalog) {
  Observations observations;
  for (const fs::path& file : site.config_files) observations.push_back({DoctorVerdict::ok, "config", file});
  for (const std::string& setting : site.ignored) {
    observations.push_back({DoctorVerdict::note, "config", "ignored: " + setting});
  }
  for (const auto& [name, policy] : site.packages) {
    const bool matters =
        name == "all" || std::ranges::binary_search(catalog.names(), name) || !catalog.providers(name).empty();
    for (const Error& error : matters ? followed_by(policy.refusals, policy.unread_externals) : std::vector<Error>()) {
      const std::string text = fmt::format("{}: {}", error.place().str(), lines_of(error.what()).front());
      observations.push_back({DoctorVerdict::problem, "config", text,
                              "this stops the plans that need " + (name == "all" ? "any package" : name)});
    }
  }
  for (const UnknownName& unknown : unknown_names_in(site, catalog)) {
    observations.push_back({DoctorVerdict::note, "config",
                            fmt::format("{}: no recipe is or needs '{}'", unknown.place.str(), unknown.name),
                            suggestion(unknown.name, catalog.names())});
  }
  return observations;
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
    for (const Observations& part :
         {survey_hardware(site), survey_configuration(site, catalog), survey_file_systems(site), survey_compilers(site),
          survey_externals(site, catalog), survey_build_tools(site, catalog), survey_sandbox(site, catalog),
          survey_offers(site)}) {
      for (const Observation& seen : part) {
        const std::string verdict = name_of(seen.verdict);
        checks.push_back({{"verdict", verdict}, {"topic", seen.topic}, {"text", seen.text}, {"advice", seen.advice}});
        text += fmt::format("{:<9}{:<11}{}\n", verdict, seen.topic, seen.text);
        if (!seen.advice.empty()) text += fmt::format("{:<20}{}\n", "", seen.advice);
      }
    }
    context.print_result({{"checks", checks}}, text);
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> doctor_command() { return std::make_unique<DoctorCommand>(); }

}  // namespace cairn
