#include "recipe/release.hpp"

#include <gmock/gmock.h>

#include "recipe/catalog.hpp"
#include "recipe/recipe_check.hpp"
#include "recipe/resolve.hpp"
#include "support/catalog.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

const std::string kit_recipe = "summary = ''\nbuild.system = 'bundle'\ndepends = ['part']\n";
const std::string part_recipe = "summary = ''\nreleased_with = 'kit'\nbuild.system = 'copy'\nvariants.x = {}\n";

std::string release_with(const std::string& archive, const std::string& rest) {
  return fmt::format("archives.mono = [{{ url = 'file:///{}', sha256 = '{}', subdir = 'top' }}]\n{}", archive,
                     std::string(64, 'a'), rest);
}

Strings versions_and_origins(const Recipe& recipe) {
  Strings lines;
  for (const VersionRule& rule : recipe.versions) {
    lines.push_back(rule.version.str() + (rule.sources.empty() ? "" : " " + rule.sources[0].location) +
                    (rule.untested.empty() ? "" : " untested"));
  }
  return lines;
}

Strings dependency_lines(const Recipe& recipe) {
  Strings lines;
  for (const DependencyRule& rule : recipe.dependencies) lines.push_back(rule.spec.str() + " " + rule.when.str());
  return lines;
}

TEST(Release, GivesComponentsTheirVersionsSourcesAndResources) {
  const Catalog catalog = catalog_from(
      {{"kit", kit_recipe}, {"part", part_recipe}, {"kit/releases/2.toml", release_with("m", R"(untested = true
[[components.part]]
version = "1.5"
untested = false
archive = "mono"
subdir = "part"
resources.extra = { archive = "mono", omit = ["big"], when = "+x" }
[[components.part]]
)")}});
  const Recipe& part = catalog.at("part");
  EXPECT_THAT(versions_and_origins(part), testing::ElementsAre("2 untested", "1.5 file:///m"));
  EXPECT_THAT(dependency_lines(catalog.at("kit")), testing::ElementsAre("part ", "part@1.5 @=2"));
  const Instructions built = resolve_assuming(part, Version::parse("1.5"), parse_spec("+x", {}));
  EXPECT_EQ(built.sources.at(0).subdir, "top/part");
  EXPECT_EQ(built.resources.at(0).sources.at(0).omit, Strings{"big"});
  EXPECT_TRUE(resolve_assuming(part, Version::parse("1.5")).resources.empty());
}

TEST(Release, NamesThePlaceOfEachFault) {
  const auto fault = [](const std::string& text, const std::string& recipe = part_recipe) {
    const Catalog catalog = catalog_from({{"kit", kit_recipe},
                                          {"part", recipe},
                                          {"kit/releases/1.toml", "components.part = {}"},
                                          {"kit/releases/2.toml", release_with("m", text)}});
    const std::vector<Error> problems = check_recipe(catalog, "kit");
    return problems.empty() ? error_from([&] { catalog.at("part"); }) : problems.back().str();
  };
  EXPECT_EQ(fault("components.part.archive = 'mono'"), "no error");
  EXPECT_EQ(fault("components.part.archive = 'mona'"),
            "error: kit/releases/2.toml:2:27: the release has no archive 'mona'\nhint: did you mean 'mono'?");
  EXPECT_EQ(fault("components.part = { version = '1' }"),
            "error: kit/releases/2.toml:2:19: version 1 is already given at kit/releases/1.toml:1:19");
  EXPECT_EQ(fault("components.prat = {}"),
            "error: kit/releases/2.toml:2:19: there is no package 'prat'\nhint: did you mean 'part'?");
  EXPECT_EQ(fault("", "summary = ''\nversions = ['1']\nbuild.system = 'copy'"),
            "error: kit/releases/1.toml:1:19: part ignores this entry\nhint: add released_with = \"kit\" to "
            "part/recipe.toml");
}

TEST(Release, AnEarlierRepositoryTakesPrecedence) {
  const Workspace space;
  space.write("built-in/kit/recipe.toml", kit_recipe);
  space.write("built-in/part/recipe.toml", part_recipe);
  for (const std::string version : {"1", "2"}) {
    space.write("built-in/kit/releases/" + version + ".toml", release_with("old", "components.part.archive = 'mono'"));
  }
  const auto versions_of = [&](const std::string& name) {
    return versions_and_origins(Catalog({space.path("site"), space.path("built-in")}).at(name));
  };
  space.write("site/kit/releases/2.toml", release_with("new", "components.part.archive = 'mono'"));
  EXPECT_THAT(versions_of("kit"), testing::ElementsAre("2", "1"));
  EXPECT_THAT(versions_of("part"), testing::ElementsAre("2 file:///new", "1 file:///old"));

  space.write("site/kit/recipe.toml", kit_recipe);
  space.write("site/kit/releases/2.toml", "pins.part = '2'");
  EXPECT_THAT(versions_of("kit"), testing::ElementsAre("2"));
  EXPECT_THAT(versions_of("part"), testing::ElementsAre("2 file:///old", "1 file:///old"));

  space.write("site/part/recipe.toml", part_recipe + "versions = ['2']");
  EXPECT_THAT(versions_of("part"), testing::ElementsAre("2", "1 file:///old"));
}

TEST(SameVersion, StandsForOneRuleForEachSeries) {
  const Catalog catalog = catalog_from({{"p", R"(summary = ""
build.system = "bundle"
versions = ["1.0.1", "2.1.0", "1.0.2"]
depends = [{ spec = "a", same_version = "minor" }, { spec = "b", same_version = "patch", when = "@1" }])"}});
  EXPECT_THAT(dependency_lines(catalog.at("p")),
              testing::ElementsAre("a@2.1 @2.1", "a@1.0 @1.0", "b@1.0.2 @1.0.2", "b@1.0.1 @1.0.1"));
}

}  // namespace
}  // namespace cairn
