#include "recipe/address_check.hpp"

#include <algorithm>

#include "recipe/credentials.hpp"
#include "recipe/instruction_tables.hpp"

namespace cairn {
namespace {

bool is_package(const Source& source) {
  return source.kind == Source::Kind::apt || source.kind == Source::Kind::deb || source.kind == Source::Kind::conda;
}

/// As GitHub, GitLab, Gitea and Bitbucket name what they pack on request. A release's assets are stored files.
bool is_generated_archive(const Source& source) {
  return source.kind == Source::Kind::url &&
         any_glob_matches({"http*://github.com/*/archive/*", "http*://codeload.github.com/*", "http*/-/archive/*",
                           "http*://api.github.com/*/tarball/*", "http*://codeberg.org/*/archive/*",
                           "http*://bitbucket.org/*/get/*"},
                          lower(source.location));
}

void check_alternatives(const std::vector<Source>& alternatives, const Place& place, std::vector<Error>& problems) {
  // Where only a distribution's repack was tested, nobody knows the tree of upstream's archive. The repack's address
  // then outlasts a regenerated one.
  const auto is_tested = [&](const Source& archive) {
    return std::ranges::none_of(alternatives, is_package) || std::ranges::any_of(alternatives, [&](const Source& it) {
             return is_package(it) && it.sha256 == archive.sha256;
           });
  };
  for (const Source& source : alternatives) {
    if (is_package(source) && source.address.empty()) {
      problems.push_back(
          failure("the package '{}' can be had only through its client", source.location)
              .at(place)
              .with_hint(source.kind == Source::Kind::conda
                             ? "add the file's 'url' in a public mirror of conda-forge"
                             : "add the file's 'url' in Debian's snapshot service, which names it by its SHA-1"));
    } else if (is_generated_archive(source) && source.tree.empty() && is_tested(source)) {
      problems.push_back(
          failure("a forge generates {}, and may do so with another checksum", redact_urls(source.location))
              .at(place)
              .with_hint("add its 'tree'; 'cairn recipe hash FILE' prints it"));
    }
  }
}

}  // namespace

std::vector<Error> check_addresses(const Recipe& recipe) {
  std::vector<Error> problems;
  const auto check_part = [&](const Instructions& part, const VersionSet& versions, const Place& place) {
    const auto is_tested = [&](const VersionRule& rule) {
      return versions.contains(rule.version) && !rule.is_wholly_untested();
    };
    if (std::ranges::none_of(recipe.versions, is_tested)) return;
    check_alternatives(part.sources, place, problems);
    for (const Resource& resource : part.resources) check_alternatives(resource.sources, place, problems);
  };
  check_part(recipe.common, {}, recipe.place);
  for (const VersionRule& rule : recipe.versions) {
    check_part({.sources = rule.sources}, VersionSet::exactly(rule.version), rule.place);
  }
  for (const CaseRule& rule : recipe.cases) {
    Instructions added;
    merge_instructions(rule.table, added);
    check_part(added, rule.when.root.versions, rule.when.place);
  }
  return problems;
}

}  // namespace cairn
