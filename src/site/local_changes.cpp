#include "site/local_changes.hpp"

#include <algorithm>

#include "recipe/condition.hpp"
#include "recipe/instruction_tables.hpp"
#include "recipe/recipe_reader.hpp"
#include "site/declarations.hpp"

namespace cairn {
namespace {

/// An item is a value, or a table that holds it under `key` beside a condition.
const TomlValue& conditional_value(const TomlValue& item, std::string_view key, LocalFix& fix) {
  fix.place = fix.when.place = item.place();
  if (!item.is_table()) return item;
  fix.when = read_when(item.allow_only({key, "when"}));
  return item.at(key);
}

void add_local_patch(const TomlValue& item, const Locate& locate, std::vector<LocalFix>& fixes) {
  LocalFix fix;
  fix.patch = locate(conditional_value(item, "file", fix));
  if (!fix.patch.is_absolute()) throw malformed("a patch is a file, not a URL").at(fix.place);
  for (const LocalFix& earlier : fixes) {
    if (earlier.patch_name() != fix.patch_name()) continue;
    // A file may be read twice, as the root's own and through --config.
    if (earlier.patch == fix.patch && earlier.when.str() == fix.when.str()) return;
    if (earlier.patch == fix.patch) continue;
    throw malformed("another patch called {} is given at {}", fix.patch.filename().string(), earlier.place.str())
        .at(fix.place)
        .with_hint("rename one: plans and logs know a patch by its name");
  }
  fixes.push_back(std::move(fix));
}

void add_local_argument(const TomlValue& item, std::vector<LocalFix>& fixes) {
  LocalFix fix;
  fix.argument = conditional_value(item, "arg", fix);
  if (trim(fix.argument->string()).empty()) throw malformed("'args' has an empty argument").at(fix.place);
  const auto is_same = [&](const LocalFix& earlier) { return earlier.place.str() == fix.place.str(); };
  if (std::ranges::none_of(fixes, is_same)) fixes.push_back(std::move(fix));
}

/// As in a recipe, or with the `url` and `sha256` of its one source beside the version. That `url` may be a path.
VersionRule local_version(const TomlValue& item, const Locate& locate) {
  if (!item.is_table() || (!item.find("url") && !item.find("sources"))) {
    throw malformed("a version needs a source")
        .at(item.place())
        .with_hint(R"(write { version = "1.2", url = "...", sha256 = "..." }; to choose a version, use 'prefer')");
  }
  if (item.find("sources")) return read_version_rule(item);
  item.allow_only({"version", "url", "sha256", "untested"});
  const std::string location = locate(item.at("url"));
  return {.version = read_version(item.at("version").string(), item.at("version").place()),
          .sources = {archive_source(location.starts_with('/') ? "file://" + location : location, item)},
          .untested = read_untested(item),
          .place = item.place()};
}

}  // namespace

void read_local_changes(const TomlValue& table, const Locate& locate, LocalChanges& changes) {
  for (const TomlValue& item : table.list_at("patches")) add_local_patch(item, locate, changes.fixes);
  for (const TomlValue& item : table.list_at("args")) add_local_argument(item, changes.fixes);
  std::vector<VersionRule> versions;
  for (const TomlValue& item : table.list_at("versions")) {
    versions.push_back(local_version(item, locate));
    versions.back().is_local = true;
    if (std::ranges::count(versions, versions.back().version, &VersionRule::version) == 1) continue;
    throw malformed("version {} is given twice", versions.back().version.str()).at(item.place());
  }
  prepend(changes.versions, versions);
}

}  // namespace cairn
