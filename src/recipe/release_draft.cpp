#include "recipe/release_draft.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "base/json.hpp"
#include "recipe/assumption.hpp"

namespace cairn {
namespace {

struct UpstreamRepository {
  std::string owner;  ///< `github.com/rocm`
  std::string name;
};

std::optional<UpstreamRepository> upstream_repository(const std::string& url) {
  const Strings parts = split(url, "/");
  if (parts.size() < 4) return std::nullopt;
  const std::string& name = parts[3];
  return UpstreamRepository{lower(parts[1] + "/" + parts[2]),
                            name.ends_with(".git") ? name.substr(0, name.size() - 4) : name};
}

std::optional<UpstreamRepository> upstream_repository(const Recipe& recipe, const VersionRule& rule) {
  for (const Source& source : resolve_assuming(recipe, rule.version).sources) {
    if (auto repository = upstream_repository(source.location)) return repository;
  }
  return std::nullopt;
}

/// AMD has renamed repositories in letter case alone, and mixes `-` with `_`.
std::string repository_key(const std::string& name) {
  return replace_all(lower(fs::path(name).filename().string()), "_", "-");
}

const VersionRule& newest_up_to(const Recipe& recipe, const VersionSet& allowed, const Version& limit) {
  const VersionRule* oldest_allowed = &recipe.versions.back();
  for (const VersionRule& rule : recipe.versions) {
    if (!allowed.contains(rule.version)) continue;
    if (rule.version <= limit) return rule;
    oldest_allowed = &rule;
  }
  return *oldest_allowed;
}

/// Each package that a release may hold under some choice of variants, with the version that it most likely has.
std::map<std::string, const VersionRule*> release_contents(const Catalog& catalog, const Recipe& bundle,
                                                           const Version& release) {
  std::map<std::string, const VersionRule*> contents;
  std::vector<std::pair<const Recipe*, Version>> queue = {{&bundle, release}};
  for (size_t next = 0; next < queue.size(); ++next) {
    const auto [above, version] = queue[next];
    // Pins come last, and say the most.
    for (auto rule = above->dependencies.rbegin(); rule != above->dependencies.rend(); ++rule) {
      if (!rule->when.root.versions.contains(version)) continue;
      const PackageSpec& wanted = rule->spec.root;
      const bool is_virtual = !catalog.find(wanted.name);
      for (const std::string& name : is_virtual ? catalog.providers(wanted.name) : Strings{wanted.name}) {
        const Recipe& below = catalog.at(name);
        const VersionSet allowed = is_virtual ? VersionSet() : wanted.versions;
        const VersionRule& chosen = newest_up_to(below, allowed, release);
        if (contents.emplace(name, &chosen).second) queue.emplace_back(&below, chosen.version);
      }
    }
  }
  return contents;
}

std::string toml_quoted(const std::string& text) { return std::string(trim(json_text(text))); }

class ReleaseComparison {
 public:
  ReleaseComparison(const Recipe& bundle, Version version, const std::vector<ManifestProject>& projects)
      : version_(std::move(version)), projects_(projects) {
    draft_.earlier = newest_up_to(bundle, {}, version_).version;
    if (const auto text = bundle.files("releases/" + draft_.earlier.str() + ".toml")) {
      const TomlValue earlier = TomlValue::parse(*text, "");
      earlier.read("pins", pins_);
      earlier.read("repositories", earlier_repositories_);
    }
    for (const DependencyRule& rule : bundle.dependencies) {
      if (rule.when.root.versions.contains(version_)) members_.insert(rule.spec.root.name);
    }
  }

  const Version& earlier() const { return draft_.earlier; }

  void compare(const Recipe& component, const VersionRule& was) {
    const auto before = upstream_repository(component, was);
    if (!before || !follows_releases(component)) return;
    const ManifestProject* project = project_named(before->name);
    const bool stays = project != nullptr;
    if (!project) project = new_home(component, before->name);
    ComponentChange change{component.name, before->name};
    accounted_.insert(repository_key(before->name));
    if (!project) {
      pins_.erase(component.name);
      draft_.removed.push_back(change);
      return;
    }
    change.to = project->name;
    if (!component.find_version(version_))
      change.url = fmt::format("{}/archive/{}.tar.gz", project->url, project->revision);
    pins_[component.name] = version_.str();
    if (stays) used_.insert(repository_key(project->name));
    (stays ? draft_.kept : draft_.moved).push_back(change);
  }

  ReleaseDraft finish() {
    for (const std::string& name : earlier_repositories_) {
      used_.insert(repository_key(name));
      if (!project_named(name) && !accounted_.contains(repository_key(name))) draft_.removed.push_back({name, name});
    }
    draft_.text = "untested = true\nrepositories = [\n";
    for (const ManifestProject& project : projects_) {
      if (!used_.contains(repository_key(project.name))) draft_.added.push_back(project.name);
      draft_.text += "  " + toml_quoted(project.name) + ",\n";
    }
    draft_.text += "]\n\n[pins]\n";
    for (const auto& [name, pin] : pins_) {
      if (!members_.contains(name)) continue;
      draft_.text += fmt::format("{} = {}\n", contains(name, ".") ? toml_quoted(name) : name,
                                 toml_quoted(pin == draft_.earlier.str() ? version_.str() : pin));
    }
    return std::move(draft_);
  }

 private:
  const ManifestProject* project_named(const std::string& name) const {
    const auto found = std::ranges::find(projects_, repository_key(name),
                                         [](const ManifestProject& project) { return repository_key(project.name); });
    return found == projects_.end() ? nullptr : &*found;
  }

  /// Tells the vendor's components from libraries such as zlib, which lie under the bundle too.
  bool follows_releases(const Recipe& component) const {
    return std::ranges::any_of(component.versions, [&](const VersionRule& rule) {
      const auto own = upstream_repository(component, rule);
      return own && std::ranges::any_of(projects_, [&](const ManifestProject& project) {
               const auto listed = upstream_repository(project.url);
               return listed && listed->owner == own->owner;
             });
    });
  }

  /// A manifest does not say what a monorepo holds, but a later version in the component's recipe may.
  const ManifestProject* new_home(const Recipe& component, const std::string& before) const {
    for (const ManifestProject& project : projects_) {
      const std::string place = repository_key(project.path);
      if (place == repository_key(before) || place == repository_key(component.name)) return &project;
    }
    for (const VersionRule& rule : component.versions) {
      const auto later = rule.version > draft_.earlier ? upstream_repository(component, rule) : std::nullopt;
      if (const ManifestProject* project = later ? project_named(later->name) : nullptr) return project;
    }
    return nullptr;
  }

  Version version_;
  const std::vector<ManifestProject>& projects_;
  StringMap pins_;
  Strings earlier_repositories_;
  std::set<std::string> members_;
  std::set<std::string> accounted_;  ///< Earlier repositories whose fate is told under a component's name.
  std::set<std::string> used_;       ///< Repositories that are not new.
  ReleaseDraft draft_;
};

}  // namespace

ReleaseDraft draft_release(const Catalog& catalog, const Recipe& bundle, const Version& version,
                           const std::vector<ManifestProject>& projects) {
  ReleaseComparison comparison(bundle, version, projects);
  for (const auto& [name, was] : release_contents(catalog, bundle, comparison.earlier()))
    comparison.compare(catalog.at(name), *was);
  return comparison.finish();
}

}  // namespace cairn
