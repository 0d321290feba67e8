#include "site/toml_config.hpp"

#include <unistd.h>

#include "site/declarations.hpp"
#include "site/limits.hpp"
#include "site/local_changes.hpp"
#include "site/user_paths.hpp"
#include "spec/settings.hpp"

namespace cairn {
namespace {

Spec configured_spec(const TomlValue& value) { return parse_spec(value.string(), value.place()); }

/// One spec, or a list of them.
std::vector<Spec> configured_constraints(const TomlValue& table, std::string_view key, const std::string& package) {
  const TomlValue* value = table.find(key);
  if (value && value->is_string()) return {declared_constraint(package, value->string(), value->place())};
  std::vector<Spec> specs;
  for (const TomlValue& item : table.list_at(key)) {
    specs.push_back(declared_constraint(package, item.string(), item.place()));
  }
  return specs;
}

Unavailable configured_unavailable(const TomlValue& table) {
  table.allow_only({"feature", "when", "reason"});
  const TomlValue* when = table.find("when");
  return {configured_spec(table.at("feature")), when ? configured_spec(*when) : Spec{}, table.at("reason").string()};
}

unsigned configured_mode(const TomlValue& value) {
  const std::string text = value.is_string() ? value.string() : "";
  if (!any_glob_matches({"7[0-7][0-7]", "[0-3]7[0-7][0-7]"}, text)) {
    throw malformed("'mode' must be a directory's octal mode in quotes, with every right for the owner")
        .at(value.place())
        .with_hint(R"(mode = "2775" lets the group write; mode = "750" shuts others out)");
  }
  return static_cast<unsigned>(std::stoul(text, nullptr, 8));
}

void read_configured_count(const TomlValue& table, std::string_view key, int least, int& into) {
  constexpr int most = 4096;
  table.read(key, into);
  if (into < least || into > most)
    throw malformed("'{}' must be from {} to {}", key, least, most).at(table.at(key).place());
}

void read_configured_limits(const TomlValue& document, Site& site) {
  read_configured_count(document, "jobs", 1, site.jobs);
  read_configured_count(document, "padding", 0, site.padding);
  if (const TomlValue* memory = document.find("memory")) {
    try {
      site.memory = parse_memory(memory->string());
    } catch (const Error& error) {
      throw error.at(memory->place());
    }
  }
}

void read_configured_slurm(const TomlValue& table, SlurmSettings& slurm) {
  table.allow_only({"partition", "account", "constraint", "time_limit", "options"});
  table.read("partition", slurm.partition);
  table.read("account", slurm.account);
  table.read("constraint", slurm.constraint);
  table.read("time_limit", slurm.time_limit);
  table.read("options", slurm.options);
}

}  // namespace

TomlConfig::TomlConfig(std::string_view text, const fs::path& file, const Environment& environment)
    : document_(TomlValue::parse(text, file)), directory_(file.parent_path()), environment_(&environment) {
  document_.check_format();
  document_.allow_only(
      {"format",        "root",         "upstreams", "padding", "stage",  "repositories",      "mirrors",
       "caches",        "trusted_keys", "offline",   "jobs",    "memory", "allowed_libraries", "sandbox",
       "sandbox_paths", "ccache",       "group",     "mode",    "slurm",  "compilers",         "packages",
       "unavailable"});
}

std::string TomlConfig::location(const TomlValue& value) const {
  if (trim(value.string()).empty()) throw malformed("'{}' has an empty path", value.key()).at(value.place());
  const std::string user = value_of(*environment_, "USER");
  const std::string text = replace_all(value.string(), "{user}", user.empty() ? std::to_string(geteuid()) : user);
  const PathResolver resolver{*environment_, directory_};
  try {
    return resolver.location(contains(text, "://") ? text : resolver.with_variables(text));
  } catch (const Error& error) {
    throw error.at(value.place());
  }
}

fs::path TomlConfig::path(const TomlValue& value) const {
  if (contains(value.string(), "://")) throw malformed("'{}' takes a path, not a URL", value.key()).at(value.place());
  return location(value);
}

void TomlConfig::read_path(const TomlValue& table, std::string_view key, fs::path& into) const {
  if (const TomlValue* value = table.find(key)) into = path(*value);
}

void TomlConfig::read_paths(std::string_view key, Paths& into) const {
  Paths paths;
  for (const TomlValue& item : document_.list_at(key)) paths.push_back(path(item));
  prepend(into, paths);
}

void TomlConfig::read_locations(std::string_view key, Strings& into) const {
  prepend(into, texts_of(document_.list_at(key), [&](const TomlValue& value) { return location(value); }));
}

Compiler TomlConfig::compiler(const TomlValue& table) const {
  table.allow_only({"spec", "cc", "cxx", "fc", "gcc_install_dir", "cflags", "cxxflags", "fflags", "cppflags", "ldflags",
                    "ldlibs", "modules"});
  Compiler declared = declared_compiler(configured_spec(table.at("spec")));
  declared.cc = path(table.at("cc"));
  read_path(table, "cxx", declared.cxx);
  read_path(table, "fc", declared.fc);
  table.read("modules", declared.modules);
  read_path(table, "gcc_install_dir", declared.gcc_install_dir);
  for (const TomlValue& entry : table.entries()) {
    if (is_flag_name(entry.key())) declared.flags[entry.key()] = entry.string();
  }
  return declared;
}

void TomlConfig::read_package(const TomlValue& table, Site& site) const {
  table.allow_only({"externals", "buildable", "require", "prefer", "providers", "patches", "args", "versions"});
  const std::string name = declared_package_name(table.key(), table.place());
  PackagePolicy& policy = site.packages[name];
  site.named_packages.emplace(name, table.place());

  std::vector<External> externals;
  for (const TomlValue& external : table.list_at("externals")) {
    external.allow_only({"spec", "prefix", "modules"});
    const bool has_modules_alone = !external.find("prefix") && !external.list_at("modules").empty();
    externals.push_back(declared_external(name, configured_spec(external.at("spec")),
                                          has_modules_alone ? "" : path(external.at("prefix"))));
    external.read("modules", externals.back().modules);
  }
  prepend(policy.externals, externals);
  if (const TomlValue* buildable = table.find("buildable")) {
    policy.buildable = buildable->boolean();
    policy.buildable_place = buildable->place();
  }
  prepend(policy.require, configured_constraints(table, "require", name));
  prepend(policy.prefer, configured_constraints(table, "prefer", name));
  Strings providers;
  for (const TomlValue& provider : table.list_at("providers")) {
    providers.push_back(declared_package_name(provider.string(), provider.place()));
    site.named_packages.emplace(providers.back(), provider.place());
  }
  prepend(policy.providers, providers);
  read_local_changes(
      table, [&](const TomlValue& value) { return location(value); }, policy.changes);
  if (name == "all" && !policy.changes.empty()) {
    throw malformed("patches, args and versions belong to one package, not to all").at(policy.changes.place());
  }
}

std::optional<fs::path> TomlConfig::root() const {
  const TomlValue* root = document_.find("root");
  return root ? std::optional(path(*root)) : std::nullopt;
}

void TomlConfig::apply_to(Site& site) const {
  read_paths("upstreams", site.upstreams);
  read_path(document_, "stage", site.stage);
  read_paths("repositories", site.repositories);
  read_locations("mirrors", site.mirrors);
  read_locations("caches", site.caches);
  read_paths("trusted_keys", site.trusted_keys);
  document_.read("offline", site.offline);
  read_configured_limits(document_, site);

  document_.read("allowed_libraries", site.allowed_libraries);
  document_.read("sandbox", site.sandbox);
  read_paths("sandbox_paths", site.sandbox_paths);
  read_path(document_, "ccache", site.ccache);
  document_.read("group", site.group);
  if (const TomlValue* mode = document_.find("mode")) site.mode = configured_mode(*mode);
  if (const TomlValue* slurm = document_.find("slurm")) read_configured_slurm(*slurm, site.slurm);

  std::vector<Compiler> compilers;
  for (const TomlValue& table : document_.list_at("compilers")) compilers.push_back(compiler(table));
  prepend(site.compilers, compilers);
  for (const TomlValue& table : document_.entries_at("packages")) read_package(table, site);
  for (const TomlValue& table : document_.list_at("unavailable")) {
    site.unavailable.push_back(configured_unavailable(table));
    const Spec& feature = site.unavailable.back().feature;
    if (!feature.root.name.empty()) site.named_packages.emplace(feature.root.name, feature.place);
  }
}

}  // namespace cairn
