#include "recipe/repo_manifest.hpp"

#include <algorithm>

#include <pugixml.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cairn {

std::vector<ManifestProject> parse_repo_manifest(std::string_view text, const std::string& origin) {
  const auto line_at = [&](size_t offset) {
    return Place{origin, 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'))};
  };
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size()); !parsed) {
    throw malformed("invalid XML: {}", lower(parsed.description())).at(line_at(parsed.offset));
  }
  const pugi::xml_node manifest = document.child("manifest");
  if (!manifest) throw malformed("the file holds no <manifest>").at({origin});
  const pugi::xml_node defaults = manifest.child("default");

  std::vector<ManifestProject> projects;
  for (const pugi::xml_node& tag : manifest.children()) {
    const std::string kind = tag.name();
    const Place place = line_at(tag.offset_debug());
    if (kind == "include" || kind == "remove-project" || kind == "extend-project") {
      throw malformed("<{}> is not supported", kind).at(place).with_hint("'repo manifest' prints a flat copy");
    }
    if (kind != "project") continue;
    const std::string name = tag.attribute("name").value();
    if (name.empty()) throw malformed("a project needs a name").at(place);
    const pugi::xml_node remote = manifest.find_child_by_attribute(
        "remote", "name", tag.attribute("remote").as_string(defaults.attribute("remote").value()));
    if (!remote) throw malformed("the project '{}' has no known remote", name).at(place);
    const std::string base = remote.attribute("fetch").value();
    const char* revision = remote.attribute("revision").as_string(defaults.attribute("revision").value());
    projects.push_back({name, tag.attribute("path").as_string(name.c_str()),
                        base + (base.ends_with('/') ? "" : "/") + name,
                        replace_all(tag.attribute("revision").as_string(revision), "refs/tags/", "")});
  }
  if (projects.empty()) throw malformed("the manifest lists no project").at({origin});
  return projects;
}

}  // namespace cairn
