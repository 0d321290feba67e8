#include <gmock/gmock.h>

#include "recipe/catalog.hpp"
#include "recipe/instructions_json.hpp"
#include "recipe/resolve.hpp"
#include "recipe/tool.hpp"
#include "support/catalog.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string sum_of_as(64, 'a');
const std::string smallest_recipe = "summary = 's'\nversions = ['1']\nbuild.system = 'bundle'\n";

const std::string full_recipe = R"(summary = "Communication framework"
license = "BSD-3-Clause"
depends = ["numactl", { spec = "hip@5.7:", when = "+rocm" }, { spec = "autoconf", kind = "build" }]
conflicts = [{ spec = "+rocm target=aarch64", reason = "no ROCm runtime for Arm" }]

[[versions]]
version = "1.9"
sources = [{ url = "https://example.org/old.tar.gz", sha256 = ")" +
                                std::string(64, 'B') + R"(" }]

[[versions]]
version = "1.13.1"
untested = ["+rocm", "%clang"]
sources = [{ url = "https://example.org/ucx.tar.gz", sha256 = ")" +
                                sum_of_as + R"(" }]

[variants.rocm]
default = false
description = "GPU buffers"
on = ["--with-rocm={hip}"]
off = ["--without-rocm"]
proof = [{ file = "lib/libuct_rocm.so" }, { file = "bin/info", exclusive = false }]

[variants.Net-Kinds]
values = ["tcp", "verbs"]
multi = true
default = ["tcp"]
value.verbs = { on = ["--verbs"], off = ["--no-verbs"], proof = [{ file = "lib/verbs.so" }] }

[build]
system = "autotools"
args = ["--disable-static"]
env = { A = "1", B = "1" }

[stack]
scripts = { "bin/x" = """
#!/bin/sh
exec cat ${HOME} {file:x.cfg}
""" }

[[cases]]
when = "@1.13:"
build = { system = "cmake", args = ["-DNEW"], patches = ["fix.patch"], env.B = "2" }
gpu.llvm = 19
cost.cpu_seconds = 1.5
)";

Instructions resolved_sample(const std::string& text, const std::string& spec, const std::string& patch = "patch\xE9\n",
                             const std::string& settings = "cfg") {
  const Catalog catalog = catalog_from({{"ucx", text}, {"ucx/fix.patch", patch}, {"ucx/x.cfg", settings}});
  const Spec assumed = parse_spec(spec, {});
  return resolve_assuming(catalog.at("ucx"), assumed.root.versions.single().value(), assumed);
}

std::string load_error(const std::string& text) {
  return error_from([&] { catalog_from({{"p", text}}).at("p"); });
}

std::string tools_text(const Build& build) {
  std::string text;
  for (const Tool& tool : tools_needed(build)) text += tool.str() + " ";
  return text;
}

TEST(RecipeReader, KeepsRulesWithTheirPlaces) {
  const Catalog catalog = catalog_from({{"ucx", full_recipe}, {"ucx/fix.patch", ""}, {"ucx/x.cfg", ""}});
  const Recipe& recipe = catalog.at("ucx");
  EXPECT_EQ(recipe.versions.at(0).untested_when(), "+rocm or %clang");
  EXPECT_EQ(recipe.versions.at(1).sources.at(0).sha256, std::string(64, 'b'));
  const DependencyRule& hip = recipe.dependencies.at(1);
  EXPECT_EQ(hip.spec.str() + " " + hip.when.str() + " " + hip.place.str(), "hip@5.7: +rocm ucx/recipe.toml:3:23");
  EXPECT_EQ(recipe.dependencies.at(2).kind, DependencyRule::Kind::build);
  EXPECT_THAT(recipe.find_variant("net_kinds")->values(), ElementsAre("tcp", "verbs"));
}

TEST(RecipeReader, ReadsFilesAsPeopleSaveThem) {
  const Json clean = instructions_to_json(resolved_sample(full_recipe, "@1.13.1"));
  for (const std::string& text :
       {replace_all(full_recipe, "\n", "\r\n"), "\xEF\xBB\xBF" + full_recipe, replace_all(full_recipe, " = ", "\t=\t"),
        "\n\n# A comment\n" + full_recipe + "\n\n"}) {
    EXPECT_EQ(instructions_to_json(resolved_sample(text, "@1.13.1")), clean);
  }
  EXPECT_EQ(load_error("\xFF\xFEs"),
            "error: p/recipe.toml: the file is UTF-16, and TOML must be UTF-8\nhint: save it as UTF-8");
}

TEST(RecipeReader, NamesThePlaceCauseAndCureOfEachFault) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"depend = []", "4:1: unknown key 'depend'\nhint: did you mean 'depends'?"},
      {"build.arg = []", "4:7: unknown key 'arg' in 'build'\nhint: did you mean 'args'?"},
      {"build.args = '-x'", "4:14: 'args' must be a list, but is a string\nhint: put it in square brackets"},
      {"device_code = 'true'",
       "4:15: 'device_code' must be true or false, but is a string\nhint: write true or false without quotes"},
      {"build.finish = ['ls']",
       "4:17: 'finish' must list commands, each a list of words\nhint: write finish = [[\"program\", \"argument\"]]"},
      {"build.subdir = '../x'", "4:16: 'subdir' must be a relative path without '..', but is '../x'"},
      {"build.patches = ['a.patch']", "4:18: there is no file 'a.patch' beside the recipe"},
      {"build.args = ['{prefx}']", "4:15: unknown placeholder {prefx}\nhint: did you mean 'prefix'?"},
      {"build.args = ['{zlib}']",
       "4:15: unknown placeholder {zlib}\nhint: a package can be named only where it is a dependency"},
      {"depends = ['@1']", "4:12: '@1' names no package"},
      {"depends = [{ spec = 'a', kind = 'test' }]", "4:33: 'kind' must be link, build or run, but is 'test'"},
      {"depends = [{ spec = 'a', when = '+rocn' }]\nvariants.rocm = {}",
       "4:33: p has no variant 'rocn'\nhint: did you mean 'rocm'?"},
      {"cases = [{ when = 'rocm' }]",
       "4:19: 'when' is a condition on the package itself, so it cannot start with the name 'rocm'\n"
       "hint: write +rocm for a variant, ^rocm for a dependency, or @rocm for a version"},
      {"variants.v = { values = ['a'], default = 'b' }",
       "4:42: 'b' is not among the values of the variant 'v'\nhint: its values are a"},
      {"proof = [{ contains = 'x' }]", "4:10: a proof needs exactly one of file, command and load"},
      {"waive = [{ check = 'run_path', reason = 'r' }]",
       "4:20: unknown check 'run_path'\nhint: did you mean 'run-path'?"},
      {"proof = [{ file = 'a', feature = '+x' }]",
       "4:24: unknown key 'feature' in 'proof'\nhint: the keys here are file, contains, symbol, needs, command, "
       "prints, load, absent, exclusive, means"},
      {"build.replace = [{ file = 'a', old = 'x' }]", "4:18: the key 'new' is missing from 'replace'"},
      {"build.replace = [{ file = 'a', old = '', new = '' }]", "4:38: 'old' must hold the text to replace"},
      {"build.replace = [{ file = '/a', old = 'x', new = '' }]",
       "4:27: 'file' must be a relative path without '..', but is '/a'"},
      {"depends = [{ spec = 'a@1', same_version = 'minor' }]",
       "4:43: 'same_version' must be major, minor or patch, and goes with a spec that has no version"},
      {"cost.inodes = -1", "4:15: 'inodes' must be a finite number, zero or above"},
      {"resources = [{ name = 'r', sources = [{ url = 'file:///a' }] }]",
       "4:39: a source needs a 'sha256'\nhint: 'cairn recipe hash FILE' prints it"},
      {"resources = [{ name = 'r', sources = [{ git = '/a', commit = 'v1' }] }]",
       "4:62: 'commit' must be 40 hexadecimal digits, but is 'v1'\nhint: 'git rev-parse TAG^{commit}' prints it"},
      {"format = 2\nnew_key = 1",
       "4:10: format 2 is newer than this cairn, which reads up to format 1\nhint: use a later release of cairn"},
  };
  for (const auto& [line, message] : faults)
    EXPECT_EQ(load_error(smallest_recipe + line), "error: p/recipe.toml:" + message);
  EXPECT_EQ(load_error(join(Strings(200'000, "a"), ".") + " = 1"),
            "error: p/recipe.toml:1: a key or a value has over 1000 dots");
  EXPECT_EQ(load_error(""), "error: p/recipe.toml: the key 'summary' is missing");
  EXPECT_EQ(load_error("summary = ''\nversions = [{ version = 1.10 }]"),
            "error: p/recipe.toml:2:25: 'version' must be a string, but is a number\nhint: put it in quotes");
  EXPECT_EQ(load_error("summary = ''\nversions = ['1']"),
            "error: p/recipe.toml: the recipe names no build system\nhint: add [build] with a 'system'");
}

TEST(RecipeReader, AReleaseAddsAVersionAndPinsItsComponents) {
  const std::string bundle =
      "summary = ''\nbuild.system = 'bundle'\nvariants.libs = {}\ndepends = [{ spec = 'blas', when = '+libs' }]";
  const Catalog catalog = catalog_from({{"kit", bundle},
                                        {"kit/releases/2.1.toml", "untested = true\npins.blas = '2.0'"},
                                        {"bad", bundle},
                                        {"bad/releases/1.toml", "pins.fft = '1'"}});
  const Recipe& kit = catalog.at("kit");
  EXPECT_EQ(kit.versions.at(0).version.str(), "2.1");
  EXPECT_TRUE(kit.versions.at(0).is_wholly_untested());
  const DependencyRule& pin = kit.dependencies.at(1);
  EXPECT_EQ(pin.spec.str() + " " + pin.when.str() + " " + pin.place.str(),
            "blas@2.0 @=2.1+libs kit/releases/2.1.toml:2:13");
  EXPECT_EQ(
      error_from([&] { catalog.at("bad"); }),
      "error: bad/releases/1.toml:1:12: bad@1 does not depend on 'fft'\nhint: add it to 'depends' in bad/recipe.toml");
}

TEST(RecipeReader, ALockFileMayWaiveAnUnknownCheck) {
  const Json json = Json::parse(R"({"waivers": [{"check": "from-the-future", "reason": "r"}]})");
  EXPECT_EQ(instructions_to_json(instructions_from_json(json)), json);
}

TEST(Resolve, AScriptOrAProofTakesTheTextOfAFile) {
  const std::string recipe =
      smallest_recipe + "stack.scripts.a = '{file:a.sh}'\nproof = [{ command = ['sh', '-c', '{file:a.sh}'] }]";
  const Catalog catalog =
      catalog_from({{"p", recipe}, {"p/a.sh", "ls {prefix}"}, {"q", recipe}, {"q/a.sh", "ls {prefx}"}});
  const Instructions built = resolve_assuming(catalog.at("p"), catalog.at("p").versions[0].version);
  EXPECT_EQ(built.stack.scripts.at("a"), "ls {prefix}");
  EXPECT_THAT(built.proofs.at(0).command, ElementsAre("sh", "-c", "ls {prefix}"));
  EXPECT_EQ(error_from([&] { catalog.at("q"); }),
            "error: q/recipe.toml:4:19: unknown placeholder {prefx}\nhint: did you mean 'prefix'?");
}

TEST(Resolve, CasesAppendListsMergeTablesAndReplaceValues) {
  const Instructions newer = resolved_sample(full_recipe, "@1.13.1+rocm net_kinds=verbs");
  EXPECT_THAT(newer.build.args, ElementsAre("--disable-static", "-DNEW", "--with-rocm={hip}", "--verbs"));
  EXPECT_EQ(newer.build.env, (StringMap{{"A", "1"}, {"B", "2"}}));
  EXPECT_EQ(newer.files, (StringMap{{"fix.patch", "patch\xE9\n"}, {"x.cfg", "cfg"}}));
  EXPECT_EQ(newer.capabilities.at("+rocm"), "GPU buffers");
  EXPECT_EQ(tools_text(newer.build), "cmake@3.21: make patch ");

  const Instructions older = resolved_sample(full_recipe, "@1.9");
  EXPECT_THAT(older.build.args, ElementsAre("--disable-static", "--without-rocm", "--no-verbs"));
  EXPECT_EQ(tools_text(older.build), "make ");
  EXPECT_THAT(resolved_sample(full_recipe, "@0.1").sources, IsEmpty());
}

TEST(Resolve, TheProofsOfAFeatureThatIsOffAreInverted) {
  const auto proofs_for = [](const std::string& spec) {
    Strings lines;
    for (const Proof& proof : resolved_sample(full_recipe, spec).proofs) {
      lines.push_back(proof.feature + (proof.absent ? " lacks " : " has ") + proof.file);
    }
    return lines;
  };
  EXPECT_THAT(proofs_for("@1.9"), ElementsAre("~rocm lacks lib/libuct_rocm.so", "net_kinds!=verbs lacks lib/verbs.so"));
  EXPECT_THAT(proofs_for("@1.9+rocm net_kinds=verbs"),
              ElementsAre("+rocm has lib/libuct_rocm.so", "+rocm has bin/info", "net_kinds=verbs has lib/verbs.so"));
}

TEST(InstructionsJson, SurvivesAFileAndLeavesDefaultsOut) {
  const Instructions original = resolved_sample(full_recipe, "@1.13.1+rocm");
  const Instructions copy = instructions_from_json(Json::parse(json_text(instructions_to_json(original))));
  EXPECT_EQ(instructions_to_json(copy), instructions_to_json(original));
  EXPECT_EQ(copy.files, original.files);
  EXPECT_EQ(copy.gpu.llvm, 19);
  EXPECT_FALSE(copy.proofs.at(1).exclusive);
  EXPECT_EQ(instructions_to_json({}).dump(), "{}");
}

TEST(InstructionsJson, HoldsNoCredentials) {
  const std::vector<Source> sources = {{.location = "https://ann:secret@example.org/a.tar?token=hush"}};
  EXPECT_EQ(instructions_to_json({.sources = sources, .resources = {{"r", sources}}}).dump(),
            R"({"sources":[{"location":"https://***@example.org/a.tar?***"}],)"
            R"("resources":[{"name":"r","sources":[{"location":"https://***@example.org/a.tar?***"}]}]})");
}

TEST(InstructionsJson, TheHashedPartFollowsWhatIsBuiltAndNothingElse) {
  const auto hashed = [](const std::string& from, const std::string& to) {
    return hashed_instructions(resolved_sample(replace_all(full_recipe, from, to), "@1.13.1"));
  };
  const Json original = hashed_instructions(resolved_sample(full_recipe, "@1.13.1"));
  EXPECT_EQ(hashed("Communication", "Another"), original);
  EXPECT_EQ(hashed("example.org", "example.com"), original);
  EXPECT_EQ(hashed(std::string(64, 'B'), std::string(64, 'c')), original);
  EXPECT_EQ(hashed(sum_of_as + "\" }", sum_of_as + "\" }, { apt = 'ucx', sha256 = '" + sum_of_as + "' }"), original);
  EXPECT_EQ(hashed_instructions(resolved_sample(full_recipe, "@1.13.1", "patch\xE9\n", "other settings")), original);
  EXPECT_NE(hashed(sum_of_as, std::string(64, 'c')), original);
  EXPECT_NE(hashed("-DNEW", "-DOLD"), original);
  EXPECT_NE(hashed_instructions(resolved_sample(full_recipe, "@1.13.1", "another patch")), original);
}

TEST(Catalog, AnEarlierRepositoryWinsAndANameIsSuggested) {
  const Workspace space;
  space.write("first/zlib/recipe.toml", replace_all(smallest_recipe, "'s'", "'first'"));
  space.write("second/zlib/recipe.toml", smallest_recipe);
  space.write("second/xz/recipe.toml", smallest_recipe);
  space.write("second/README", "");
  const Catalog catalog({space.path("first"), space.path("second")});
  EXPECT_EQ(catalog.at("zlib").common.summary, "first");
  EXPECT_THAT(catalog.names(), ElementsAre("xz", "zlib"));
  EXPECT_EQ(catalog.find("../second/xz"), nullptr);
  EXPECT_FALSE(catalog.at("zlib").files("../../second/README"));
  EXPECT_EQ(error_from([&] { catalog.at("zlbi"); }), "error: there is no package 'zlbi'\nhint: did you mean 'zlib'?");
}

TEST(Catalog, AFaultyRecipeMattersOnlyToWhatItOffers) {
  const Catalog catalog =
      catalog_from({{"ompi", smallest_recipe + "provides = [{ spec = 'mpi@3' }]\nprograms = ['mpicc']"},
                    {"user", smallest_recipe + "depends = ['mpi']\nbuild.args = ['{ompi}']"},
                    {"broken", "provides = [\"blas\"]\ndepends = [\"mpi\""}});
  EXPECT_THAT(catalog.providers("mpi"), ElementsAre("ompi"));
  EXPECT_THAT(catalog.providers("blas"), ElementsAre("broken"));
  EXPECT_THAT(catalog.providers("user"), IsEmpty());
  EXPECT_EQ(catalog.supplier("mpicc"), catalog.find("ompi"));
  EXPECT_EQ(catalog.supplier("mpi"), nullptr);
  EXPECT_EQ(catalog.at("user").dependencies.size(), 1U);
}

}  // namespace
}  // namespace cairn
