#include <fstream>

#include "audit/finding.hpp"
#include "binary/file_walk.hpp"
#include "build/builder.hpp"
#include "impact/evidence.hpp"
#include "impact/probes.hpp"

namespace cairn {
namespace {

/// From the name by which a build asks for a header or library, to the package that has it.
StringMap offers_of(const PackageNames& packages, const InstalledFiles& files) {
  StringMap offers;
  for (const std::string& package : packages) {
    const fs::path prefix = files.prefix_of(package);
    if (prefix.empty()) continue;
    for (const fs::path& header : files_matching(prefix, "include/*.h*")) {
      offers.emplace(header.lexically_relative(prefix / "include"), package);
    }
    for (const fs::path& library : list_directory(prefix / "lib")) {
      if (library.extension() == ".so" || library.extension() == ".a") offers.emplace(library.stem(), package);
    }
  }
  return offers;
}

/// Those of `offers` that the package's installed headers include.
Strings included_by_headers(const fs::path& prefix, const StringMap& offers) {
  std::set<std::string> included;
  for (const fs::path& header : files_matching(prefix, "include/*.h*")) {
    if (fs::is_symlink(header)) continue;
    std::ifstream text(header);
    for (std::string line; std::getline(text, line);) {
      const Strings words = trim(line).starts_with('#') ? split(line, " \t\r#<>\"") : Strings();
      if (words.size() >= 2 && words[0] == "include" && offers.contains(words[1])) included.insert(words[1]);
    }
  }
  return {included.begin(), included.end()};
}

}  // namespace

void add_build_evidence(ImpactItem& item, const PlanChange& plans, const InstalledFiles& files) {
  constexpr auto level = Evidence::Level::build;
  const PackageNames leaving = leaving_build(plans, item.name);
  if (leaving.empty()) return item.inferred(level, "nothing leaves its build environment");
  item.inferred(level, "its build environment loses " + join(leaving, ", "));
  const fs::path prefix = files.prefix_of(item.name);
  if (prefix.empty()) return;

  const BuildLogs logs(kept_logs(prefix));
  const StringMap offers = offers_of(leaving, files);
  Strings found;
  Strings missed;
  for (const Probe& probe : probes_in(logs)) {
    if (offers.contains(probe.subject) || leaving.contains(lower(probe.subject)))
      (probe.found ? found : missed).push_back(probe.subject);
  }
  for (const CMakeVariable& entry : logs.cmake_cache()) {
    const bool searched = (entry.type == "PATH" || entry.type == "FILEPATH") && !entry.name.starts_with("CMAKE_");
    if (searched && leaving.contains(files.owner_of(real_path(entry.value) / ""))) found.push_back(entry.name);
  }
  const Strings included = included_by_headers(prefix, offers);

  if (!found.empty()) item.measured(level, "its configure step probed for and found " + first_few(found));
  if (!missed.empty()) item.measured(level, "its configure step did not find " + first_few(missed));
  if (!included.empty()) item.measured(level, "its installed headers include " + first_few(included));
  if (found.empty() && missed.empty() && included.empty() && !offers.empty() && !logs.output().empty()) {
    item.measured(level, "no probe in its configure log, and none of its installed headers, names a file of those");
  }
}

}  // namespace cairn
