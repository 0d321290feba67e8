#include "recipe/release.hpp"

#include <span>

#include "recipe/condition.hpp"
#include "recipe/instruction_tables.hpp"

namespace cairn {
namespace {

std::span<const TomlValue> one_or_more(const TomlValue& value) {
  return value.is_list() ? std::span(value.list()) : std::span(&value, 1);
}

Version component_version(const Release& release, const TomlValue& entry) {
  const TomlValue* version = entry.find("version");
  return version ? read_version(version->string(), version->place()) : read_version(release.version, entry.place());
}

const TomlValue& named_archive(const Release& release, const TomlValue& name) {
  Strings known;
  for (const TomlValue& archive : release.table.entries_at("archives")) {
    if (archive.key() == name.string()) return archive;
    known.push_back(archive.key());
  }
  const std::string nearest = suggestion(name.string(), known);
  throw malformed("the release has no archive '{}'", name.string())
      .at(name.place())
      .with_hint(nearest.empty() ? "add its sources to [archives]" : nearest);
}

/// An entry's own `sources` or those of its `archive`, narrowed by its `subdir` and `omit`.
std::vector<Source> component_sources(const Release& release, const TomlValue& entry) {
  const TomlValue* list = entry.find("sources");
  if (const TomlValue* archive = entry.find("archive")) {
    if (list) throw malformed("'{}' has both 'archive' and 'sources'", entry.key()).at(entry.place());
    list = &named_archive(release, *archive);
  }
  std::vector<Source> sources = list ? read_sources(*list) : std::vector<Source>{};
  for (Source& source : sources) {
    if (const TomlValue* subdir = entry.find("subdir")) {
      source.subdir = join(split(source.subdir + "/" + read_inner_path(*subdir), "/"), "/");
    }
    entry.read("omit", source.omit);
  }
  return sources;
}

/// A pin repeats each rule that brings the component in, so it holds just where the component is wanted.
bool add_pin(Recipe& bundle, const Version& release, const TomlValue& component, const std::string& versions) {
  const Spec pinned = parse_spec(component.key() + "@" + versions, component.place());
  const size_t before = bundle.dependencies.size();
  for (size_t index = 0; index < before; ++index) {
    const DependencyRule& rule = bundle.dependencies[index];
    if (rule.of_external || rule.spec.root.name != pinned.root.name || !rule.when.root.versions.contains(release))
      continue;
    DependencyRule repeat{pinned, rule.when, rule.kind, rule.forward, rule.optional, "", component.place()};
    repeat.when.root.versions = VersionSet::exactly(release);
    bundle.dependencies.push_back(std::move(repeat));
  }
  return bundle.dependencies.size() > before;
}

}  // namespace

Version read_version(const std::string& text, const Place& place) try {
  return Version::parse(trim(text));
} catch (const Error& error) {
  throw error.at(place);
}

void add_bundle_release(Recipe& bundle, const Release& release) {
  const TomlValue& table = release.table;
  const Version version = read_version(release.version, table.place());
  bundle.add_version({.version = version,
                      .untested = read_untested(table),
                      .release = bundle.name + "@" + release.version,
                      .place = table.place()});
  const TomlValue* pins = table.find("pins");
  for (const TomlValue& component : table.entries_at("components")) {
    if ((pins && pins->find(component.key())) || one_or_more(component).empty()) continue;
    add_pin(bundle, version, component, component_version(release, one_or_more(component).front()).str());
  }
  for (const TomlValue& pin : table.entries_at("pins")) {
    if (add_pin(bundle, version, pin, pin.string())) continue;
    throw malformed("{}@{} does not depend on '{}'", bundle.name, version.str(), pin.key())
        .at(pin.place())
        .with_hint("add it to 'depends' in " + bundle.place.file);
  }
}

std::vector<VersionRule> component_versions(const Release& release, const std::string& component) {
  const TomlValue* components = release.table.find("components");
  const TomlValue* entries = components ? components->find(component) : nullptr;
  if (!entries) return {};
  const TomlValue* untested = release.table.find("untested");
  std::vector<VersionRule> rules;
  for (const TomlValue& entry : one_or_more(*entries)) {
    entry.allow_only({"version", "untested", "ran_on", "archive", "sources", "subdir", "omit", "resources"});
    // A condition on the bundle means nothing to a component.
    const bool inherits = untested && untested->is_boolean() && !entry.find("untested");
    VersionRule rule{.version = component_version(release, entry),
                     .sources = component_sources(release, entry),
                     .untested = read_untested(inherits ? release.table : entry),
                     .ran_on = read_ran_on(entry),
                     .release = release.bundle + "@" + release.version,
                     .place = entry.place()};
    for (const TomlValue& resource : entry.entries_at("resources")) {
      resource.allow_only({"when", "archive", "sources", "subdir", "omit"});
      rule.resources.push_back({{resource.key(), component_sources(release, resource)}, read_when(resource)});
      check_resource(rule.resources.back().resource, resource.place());
    }
    rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace cairn
