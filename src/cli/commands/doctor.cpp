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

Observations survey_configuration(const Site& site, const Catalog& catalog) {
  Observations observations;
  for (const fs::path& file : site.config_files) observations.push_back({DoctorVerdict::ok, "config", file});
  for (const std::string& setting : site.ignored) {
    observations.push_back({DoctorVerdict::note, "config", "ignored: " + setting});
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
