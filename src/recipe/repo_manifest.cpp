#include "recipe/repo_manifest.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cairn {
namespace {

struct ManifestElement {
  std::string name;
  std::map<std::string, std::string> attributes;
  Place place;

  std::string value(const std::string& attribute, const std::string& otherwise = {}) const {
    const auto found = attributes.find(attribute);
    return found == attributes.end() ? otherwise : found->second;
  }
};

/// A manifest is a flat list of tags whose attributes say everything, so this reads no more of XML than that.
class ManifestScanner {
 public:
  ManifestScanner(std::string_view text, const std::string& origin) : rest_(text), place_{origin, 1} {}

  std::vector<ManifestElement> elements() {
    std::vector<ManifestElement> found;
    while (contains(rest_, "<")) {
      take_through("<");
      if (rest_.starts_with("!--")) {
        take_through("-->");
      } else if (rest_.starts_with('?') || rest_.starts_with('!')) {
        take_through(">");
      } else {
        found.push_back(element());
      }
    }
    return found;
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    place_.line += static_cast<int>(std::ranges::count(taken, '\n'));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_through(std::string_view end) {
    const size_t at = rest_.find(end);
    if (at == std::string_view::npos) throw malformed("the file ends where {} is due", end).at(place_);
    return take(at + end.size()).substr(0, at);
  }

  std::string word() {
    take(rest_.find_first_not_of(" \t\r\n"));
    std::string text(take(rest_.find_first_of(" \t\r\n=/><", rest_.starts_with('/') ? 1 : 0)));
    take(rest_.find_first_not_of(" \t\r\n"));
    return text;
  }

  std::string attribute_value(const std::string& name) {
    const bool assigned = take(1) == "=";
    take(rest_.find_first_not_of(" \t\r\n"));
    const std::string_view quote = take(1);
    if (!assigned || (quote != "\"" && quote != "'")) throw malformed("'{}' needs a value in quotes", name).at(place_);
    return replace_all(std::string(take_through(quote)), "&amp;", "&");
  }

  ManifestElement element() {
    ManifestElement tag{.place = place_};
    tag.name = word();
    for (std::string name = word(); !name.empty() && name != "/"; name = word()) {
      tag.attributes[name] = attribute_value(name);
    }
    if (take(1) != ">") throw malformed("the tag <{}> is not closed", tag.name).at(tag.place);
    return tag;
  }

  std::string_view rest_;
  Place place_;
};

ManifestProject manifest_project(const ManifestElement& tag, const ManifestElement& defaults,
                                 const std::map<std::string, ManifestElement>& remotes) {
  const std::string name = tag.value("name");
  if (name.empty()) throw malformed("a project needs a name").at(tag.place);
  const auto remote = remotes.find(tag.value("remote", defaults.value("remote")));
  if (remote == remotes.end()) throw malformed("the project '{}' has no known remote", name).at(tag.place);
  const std::string base = remote->second.value("fetch");
  const std::string revision = tag.value("revision", remote->second.value("revision", defaults.value("revision")));
  return {name, tag.value("path", name), base + (base.ends_with('/') ? "" : "/") + name,
          replace_all(revision, "refs/tags/", "")};
}

}  // namespace

std::vector<ManifestProject> parse_repo_manifest(std::string_view text, const std::string& origin) {
  if (contains(text, {"\0", 1}))
    throw malformed("the file is not UTF-8 text").at({origin}).with_hint("save it as UTF-8");
  const std::vector<ManifestElement> tags = ManifestScanner(text, origin).elements();
  if (tags.empty() || tags.front().name != "manifest") throw malformed("the file holds no <manifest>").at({origin});
  if (tags.back().name != "/manifest") throw malformed("the file ends before </manifest>").at({origin});

  ManifestElement defaults;
  std::map<std::string, ManifestElement> remotes;
  for (const ManifestElement& tag : tags) {
    if (tag.name == "default") defaults = tag;
    if (tag.name == "remote") remotes[tag.value("name")] = tag;
    if (tag.name == "include" || tag.name == "remove-project" || tag.name == "extend-project") {
      throw malformed("<{}> is not supported", tag.name).at(tag.place).with_hint("'repo manifest' prints a flat copy");
    }
  }
  std::vector<ManifestProject> projects;
  for (const ManifestElement& tag : tags) {
    if (tag.name == "project") projects.push_back(manifest_project(tag, defaults, remotes));
  }
  if (projects.empty()) throw malformed("the manifest lists no project").at({origin});
  return projects;
}

}  // namespace cairn
