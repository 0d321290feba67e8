#include "recipe/recipe_check.hpp"

#include <gmock/gmock.h>

#include "base/units.hpp"
#include "recipe/component_table.hpp"
#include "support/catalog.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

const std::string checked_source = "sources = [{ url = 'file:///p.tar', sha256 = '" + std::string(64, 'a') + "' }]";

std::string recipe_findings(const std::string& lines) {
  const std::string bundle = "summary = ''\nversions = ['1']\nbuild.system = 'bundle'\n";
  const Catalog catalog =
      catalog_from({{"p", "summary = ''\nversions = [{ version = '1', " + checked_source + " }, { version = '2', " +
                              checked_source + " }]\nbuild.system = 'make'\n" + lines},
                    {"zlib", bundle + "depends = ['mpi']"},
                    {"ompi", bundle + "provides = ['mpi']"}});
  Strings findings;
  for (const Error& problem : check_recipe(catalog, "p"))
    findings.push_back(fmt::format("{}: {}", problem.place().line, problem.what()));
  return join(findings, "\n");
}

TEST(RecipeCheck, FindsRulesThatNameWhatDoesNotExist) {
  EXPECT_EQ(recipe_findings("depends = ['zlib', 'mpi@3:']"), "");
  EXPECT_EQ(recipe_findings("depends = ['zlbi',\n'zlib@2:',\n'zlib+pic']"),
            "4: there is no package 'zlbi'\n5: zlib has no version in @2:\n6: zlib has no variant 'pic'");
  EXPECT_EQ(recipe_findings("colour = 1"), "4: unknown key 'colour'");
  EXPECT_EQ(recipe_findings("proof = [{ file = 'a', contains = '(' }]"), "0: '(' is not a regular expression");
}

TEST(RecipeCheck, FindsConditionsThatCanNeverHold) {
  EXPECT_EQ(recipe_findings("depends = ['zlib']\ncases = [{ when = '@2 ^ompi@1' }]"), "");
  EXPECT_EQ(recipe_findings("cases = [{ when = '@3:' }]"),
            "4: the condition '@3:' can never hold: p has no version in @3:");
  EXPECT_EQ(recipe_findings("cases = [{ when = '^zlib' }]"),
            "4: the condition '^zlib' can never hold: p never depends on zlib");
  EXPECT_EQ(recipe_findings("cases = [{ when = '@1+v' }]\nvariants.v = { when = '@2', proof = [{ file = 'a' }] }"),
            "4: the condition '@1+v' can never hold: the variant 'v' exists only with @2");
  EXPECT_EQ(recipe_findings("cases = [{ when = 'v=a,b' }]\nvariants.v = { values = ['a', 'b'], default = 'a' }"),
            "4: the condition 'v=a,b' can never hold: the variant 'v' takes one value at a time");
  EXPECT_THAT(recipe_findings("conflicts = ['target=zen99']"),
              testing::StartsWith("4: the condition 'target=zen99' can never hold: "));
}

TEST(RecipeCheck, FindsSourcesThatWillNotLast) {
  const auto findings = [](const std::string& sources) {
    return recipe_findings(
        fmt::format("cases = [{{ when = '@1', sources = [{}] }}]",
                    replace_all(replace_all(sources, "A", std::string(64, 'a')), "B", std::string(64, 'b'))));
  };
  EXPECT_EQ(findings("{ apt = 'p', sha256 = 'A' }"), "4: the package 'p' can be had only through its client");
  EXPECT_EQ(findings("{ conda = 'p=1=0', url = 'https://example.org/p.conda', sha256 = 'A' }"), "");

  const std::string generated = "{ url = 'https://github.com/o/p/archive/v1.tar.gz', sha256 = 'A'";
  const std::string complaint =
      "4: a forge generates https://github.com/o/p/archive/v1.tar.gz, and may do so with another checksum";
  EXPECT_EQ(findings(generated + " }"), complaint);
  EXPECT_EQ(findings(generated + ", tree = 'B' }"), "");
  EXPECT_EQ(findings(generated + " }, { apt = 'p', url = 'https://example.org/1', sha256 = 'A' }"), complaint);
  EXPECT_EQ(findings(generated + " }, { apt = 'p', url = 'https://example.org/1', sha256 = 'B' }"), "");
  EXPECT_EQ(findings("{ url = 'https://github.com/o/p/releases/download/v1/p.tar.gz', sha256 = 'A' }"), "");
}

TEST(RecipeCheck, AnExternalMayHaveAVersionThatIsNotListed) {
  EXPECT_EQ(recipe_findings("external.expect = ['lib']\nconflicts = ['@0.5']"), "");
  EXPECT_EQ(recipe_findings("external.expect = ['lib']\ncases = [{ when = '@0.5', build.args = ['-x'] }]"),
            "5: the condition '@0.5' can never hold: p has no version in @0.5");
}

TEST(RecipeCheck, FindsFeaturesWithoutAProof) {
  EXPECT_EQ(recipe_findings("variants.v.on = ['--v']"), "4: +v has no proof");
  EXPECT_EQ(recipe_findings("variants.v = { values = ['a'], multi = true }"), "4: v=a has no proof");
  EXPECT_EQ(recipe_findings("variants.v.on = ['--v']\ncases = [{ when = '+v', proof = [{ file = 'a' }] }]"), "");
  EXPECT_EQ(recipe_findings("variants.v.on = ['--v']\nwaive = [{ check = 'unproven', match = '+v', reason = 'r' }]"),
            "");
}

TEST(RecipeCheck, FindsAVersionWithoutASource) {
  const auto problems =
      check_recipe(catalog_from({{"p", "summary = ''\nversions = ['1']\nbuild.system = 'make'"}}), "p");
  ASSERT_EQ(problems.size(), 1U);
  EXPECT_EQ(problems[0].str(), "error: p/recipe.toml:2:13: version 1 has no source");
}

TEST(RecipeCheck, EveryBuiltInRecipePasses) {
  const Catalog catalog({source_directory() / "recipes"});
  ASSERT_FALSE(catalog.names().empty());
  for (const std::string& name : catalog.names()) {
    for (const Error& problem : check_recipe(catalog, name)) ADD_FAILURE() << problem.str();
  }
}

TEST(ComponentTable, HasOneRowForAPackageAndSumsUpUntestedReleases) {
  const std::string page = component_table(catalog_from({{"kit", "summary = ''\nbuild.system = 'bundle'"},
                                                         {"kit/releases/3.toml", "untested = true\ncomponents.p = {}"},
                                                         {"p", R"(summary = ""
released_with = "kit"
versions = ["1", { version = "2", untested = "+x" }, { version = "0", untested = true }]
variants.x = {}
build.system = "bundle"
cost = { cpu_seconds = 30, compile_mb = 100, link_mb = 300, install_mb = 20 }
cases = [{ when = "@2", cost.cpu_seconds = 2 }])"}}));
  EXPECT_THAT(page, testing::HasSubstr("--:|\n| p | 2 (not `+x`), 1 | " + format_duration(30) + " | " +
                                       format_size(300 * mebibyte) + " |  | " + format_size(20 * mebibyte) + " |\n\n"));
  EXPECT_THAT(page, testing::HasSubstr("---|\n| kit@3 | all 2 packages |\n| other packages | p 0 |\n\n"));
}

}  // namespace
}  // namespace cairn
