#include "recipe/release_draft.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/json.hpp"
#include "recipe/resolve.hpp"

namespace cairn {
namespace {

struct UpstreamRepository {
  std::string owner;  ///< `github.com/rocm`
  std::string name;
};

/// Empty for anything but a forge's URL.
UpstreamRepository upstream_repository(const std::string& url) {
  const Strings parts = split(url, "/");
  if (parts.size() < 4) return {};
  const std::string& name = parts[3];
  return {lower(parts[1] + "/" + parts[2]), name.ends_with(".git") ? name.substr(0, name.size() - 4) : name};
}

/// The first alternative that names a repository.
const Source* upstream_source(const std::vector<Source>& sources) {
  const auto found =
      std::ranges::find_if(sources, [](const Source& it) { return !upstream_repository(it.location).name.empty(); });
  return found == sources.end() ? nullptr : &*found;
}

UpstreamRepository upstream_repository(const std::vector<Source>& sources) {
  const Source* source = upstream_source(sources);
  return source ? upstream_repository(source->location) : UpstreamRepository{};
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
    const auto [dependent, version] = queue[next];
    // Pins come last, and say the most.
    for (auto rule = dependent->dependencies.rbegin(); rule != dependent->dependencies.rend(); ++rule) {
      if (!rule->when.root.versions.contains(version)) continue;
      const PackageSpec& wanted = rule->spec.root;
      const bool is_virtual = !catalog.find(wanted.name);
      for (const std::string& name : is_virtual ? catalog.providers(wanted.name) : Strings{wanted.name}) {
        const Recipe& dependency = catalog.at(name);
        const VersionSet allowed = is_virtual ? VersionSet() : wanted.versions;
        const VersionRule& chosen = newest_up_to(dependency, allowed, release);
        if (contents.emplace(name, &chosen).second) queue.emplace_back(&dependency, chosen.version);
      }
    }
  }
  return contents;
}

std::string toml_quoted(const std::string& text) { return std::string(trim(json_text(text))); }

std::string toml_key(const std::string& name) {
  return name.find_first_of("./+ ") == std::string::npos ? name : toml_quoted(name);
}

std::string archive_url(const ManifestProject& project) {
  return fmt::format("{}/archive/{}.tar.gz", project.url, project.revision);
}

class ReleaseComparison {
 public:
  ReleaseComparison(const Catalog& catalog, const Recipe& bundle, Version version,
                    const std::vector<ManifestProject>& projects)
      : bundle_(bundle), version_(std::move(version)), projects_(projects) {
    draft_.earlier = newest_up_to(bundle, {}, version_).version;
    const std::vector<Release>& releases = catalog.releases(bundle.name);
    if (const auto earlier = std::ranges::find(releases, draft_.earlier.str(), &Release::version);
        earlier != releases.end()) {
      earlier->table.read("pins", pins_);
      earlier->table.read("repositories", earlier_repositories_);
    }
    for (const auto& [name, was] : release_contents(catalog, bundle, draft_.earlier)) compare(catalog.at(name), *was);
  }

  ReleaseDraft finish(const std::function<StringMap(const std::string&)>& checksums) {
    for (const std::string& name : earlier_repositories_) {
      used_.insert(repository_key(name));
      if (!project_named(name) && !accounted_.contains(repository_key(name))) draft_.removed.push_back({name, name});
    }
    std::string& text = draft_.text = "untested = true\nrepositories = [\n";
    for (const ManifestProject& project : projects_) {
      if (!used_.contains(repository_key(project.name))) draft_.added.push_back(project.name);
      text += "  " + toml_quoted(project.name) + ",\n";
    }
    text += "]\n\n[pins]\n";
    for (const auto& [name, pin] : pins_) {
      const bool wanted = std::ranges::any_of(bundle_.dependencies, [&, &pinned = name](const DependencyRule& rule) {
        return rule.spec.root.name == pinned && rule.when.root.versions.contains(version_);
      });
      if (wanted)
        text += toml_key(name) + " = " + toml_quoted(pin == draft_.earlier.str() ? version_.str() : pin) + "\n";
    }
    if (!components_.empty()) text += "\n[components]\n" + components_ + "\n[archives]\n";
    for (const auto& [name, url] : archives_) {
      text += fmt::format("{} = [{{ url = {}", toml_key(name), toml_quoted(url));
      for (const auto& [key, sum] : checksums(url)) text += fmt::format(", {} = {}", key, toml_quoted(sum));
      text += " }]\n";
    }
    return std::move(draft_);
  }

 private:
  void compare(const Recipe& component, const VersionRule& was) {
    const bool listed = component.released_with == bundle_.name && !component.find_version(version_);
    const std::string before = upstream_repository(resolve_assuming(component, was.version).sources).name;
    if (listed && was.sources.empty()) return list(component, was, nullptr);
    if (before.empty() || (component.released_with != bundle_.name && !has_same_vendor(component))) return;
    accounted_.insert(repository_key(before));
    const ManifestProject* project = project_named(before);
    const bool stays = project != nullptr;
    // A manifest does not say what a monorepo holds, but a later version of the component may.
    const VersionRule* model = &was;
    for (auto later = component.versions.rbegin(); !project && later != component.versions.rend(); ++later) {
      if (later->version > was.version) project = project_named(upstream_repository(later->sources).name);
      if (project) model = &*later;
    }
    if (!project) project = project_at({repository_key(before), repository_key(component.name)});
    if (!project) {
      pins_.erase(component.name);
      return draft_.removed.push_back({component.name, before});
    }
    pins_[component.name] = version_.str();
    if (listed) list(component, *model, project);
    if (stays) used_.insert(repository_key(project->name));
    const std::string url = listed || component.find_version(version_) ? "" : archive_url(*project);
    (stays ? draft_.kept : draft_.moved).push_back({component.name, before, project->name, url});
  }

  /// Writes the component's entry, with the layout that the version `model` has.
  void list(const Recipe& component, const VersionRule& model, const ManifestProject* project) {
    Strings keys = project ? archive_keys(*project, upstream_source(model.sources)) : Strings{};
    for (const auto& [resource, when] : model.resources) {
      const std::string repository = upstream_repository(resource.sources).name;
      const ManifestProject* home = project_named(repository);
      if (!home) {
        draft_.removed.push_back({component.name + "'s resource " + resource.name, repository});
        continue;
      }
      used_.insert(repository_key(home->name));
      Strings own = archive_keys(*home, upstream_source(resource.sources));
      if (!when.str().empty()) own.push_back("when = " + toml_quoted(when.str()));
      keys.push_back(fmt::format("resources.{} = {{ {} }}", toml_key(resource.name), join(own, ", ")));
    }
    components_ += toml_key(component.name) + (keys.empty() ? " = {}\n" : " = { " + join(keys, ", ") + " }\n");
    pins_.erase(component.name);
  }

  Strings archive_keys(const ManifestProject& project, const Source* model) {
    archives_[project.name] = archive_url(project);
    Strings keys = {"archive = " + toml_quoted(project.name)};
    if (model && !model->subdir.empty()) keys.push_back("subdir = " + toml_quoted(model->subdir));
    if (model && !model->omit.empty()) keys.push_back("omit = " + Json(model->omit).dump());
    return keys;
  }

  const ManifestProject* project_named(const std::string& name) const {
    const auto found = std::ranges::find(projects_, repository_key(name),
                                         [](const ManifestProject& project) { return repository_key(project.name); });
    return found == projects_.end() ? nullptr : &*found;
  }

  const ManifestProject* project_at(const std::set<std::string>& places) const {
    const auto found = std::ranges::find_if(
        projects_, [&](const ManifestProject& project) { return places.contains(repository_key(project.path)); });
    return found == projects_.end() ? nullptr : &*found;
  }

  /// Tells the vendor's components from libraries such as zlib, on which the bundle depends too.
  bool has_same_vendor(const Recipe& component) const {
    return std::ranges::any_of(component.versions, [&](const VersionRule& rule) {
      const std::string owner = upstream_repository(resolve_assuming(component, rule.version).sources).owner;
      return !owner.empty() && std::ranges::any_of(projects_, [&](const ManifestProject& project) {
        return upstream_repository(project.url).owner == owner;
      });
    });
  }

  const Recipe& bundle_;
  Version version_;
  const std::vector<ManifestProject>& projects_;
  StringMap pins_;
  StringMap archives_;  ///< From a project's name to its URL.
  std::string components_;
  Strings earlier_repositories_;
  std::set<std::string> accounted_;  ///< Earlier repositories that are reported under a component's name.
  std::set<std::string> used_;       ///< Repositories that are not new.
  ReleaseDraft draft_;
};

}  // namespace

ReleaseDraft draft_release(const Catalog& catalog, const Recipe& bundle, const Version& version,
                           const std::vector<ManifestProject>& projects,
                           const std::function<StringMap(const std::string&)>& checksums) {
  return ReleaseComparison(catalog, bundle, version, projects).finish(checksums);
}

}  // namespace cairn
