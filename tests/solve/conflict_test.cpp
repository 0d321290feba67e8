#include "solve/planning.hpp"

namespace cairn {
namespace {

class Explain : public Planning {
 protected:
  Explain() {
    recipe("mpi", R"(depends = ["ucx@1.15:", "zlib"])");
    recipe("ucx", R"(conflicts = [{ spec = "+rocm", when = "+cuda", reason = "one vendor at a time" }]
[variants.rocm]
default = false
[variants.cuda]
default = false
[variants.log]
values = ["quiet", "debug"]
default = "quiet")",
           {"1.9", "1.15"});
    recipe("zlib", "", {"1.2", "1.3"});
    recipe("unrelated");
  }
};

TEST_F(Explain, QuotesBothRulesAndNothingElse) {
  EXPECT_EQ(refusal("mpi ^ucx@1.9 ^zlib@1.2"), R"(error: no version of ucx satisfies both requirements
  command line           ^ucx@1.9
  mpi/recipe.toml:1:12   depends on ucx@1.15:
hint: drop ^ucx@1.9 to get ucx@1.15)");
}

TEST_F(Explain, GivesTheRecipesReason) {
  EXPECT_EQ(refusal("mpi ^ucx@1.15+cuda+rocm"), R"(error: ucx+cuda+rocm cannot be built
  command line           ^ucx+cuda
  command line           ^ucx+rocm
  ucx/recipe.toml:1:14   conflicts with +rocm when +cuda: one vendor at a time
hint: drop +rocm from ^ucx to get ucx@1.15~rocm)");
}

TEST_F(Explain, TheHintAlsoResolvesASecondConflict) {
  const auto conflict = std::get<Conflict>(attempt("mpi ^ucx@1.9+cuda+rocm"));
  Strings changes = split(replace_all(conflict.hint.substr(0, conflict.hint.find(" to get ")), " and ", "|"), "|");
  std::ranges::sort(changes);
  EXPECT_EQ(changes, (Strings{"drop +rocm from ^ucx", "drop @1.9 from ^ucx"}));
}

TEST_F(Explain, FollowsAChainOfDependencies) {
  recipe("app", R"(depends = [{ spec = "old", when = "+legacy", reason = "for the old API" }, "mpi"]
[variants.legacy]
default = false)");
  recipe("old", R"(depends = ["ucx@1.9"])");
  EXPECT_EQ(refusal("app+legacy"), R"(error: no version of ucx satisfies both requirements
  command line           app+legacy
  app/recipe.toml:1:12   depends on old when +legacy: for the old API
  app/recipe.toml:1:76   depends on mpi
  mpi/recipe.toml:1:12   depends on ucx@1.15:
  old/recipe.toml:1:12   depends on ucx@1.9
hint: drop +legacy from app to get app@1.0~legacy)");
}

TEST_F(Explain, NamesADependencyThatIsNone) {
  EXPECT_EQ(refusal("mpi ^unrelated"), R"(error: mpi does not depend on unrelated
  command line   ^unrelated
hint: drop ^unrelated to get mpi@1.0)");
}

TEST_F(Explain, AFaultyRecipeGetsAdvice) {
  recipe("app", R"(depends = ["ucx+rcom"])");
  EXPECT_EQ(refusal("app"), R"(error: ucx has no variant 'rcom'
  app/recipe.toml:1:12   depends on ucx+rcom
hint: did you mean 'rocm'?)");
}

TEST_F(Explain, UnknownNamesSuggestTheNearest) {
  const StringMap cases = {
      {"zlip", "error: there is no package 'zlip'\nhint: did you mean 'zlib'?"},
      {"mpi ^zlip", "error: command line: there is no package 'zlip'\nhint: did you mean 'zlib'?"},
      {"ucx+rcom", "error: command line: ucx has no variant 'rcom'\nhint: did you mean 'rocm'?"},
      {"ucx+shared", "error: command line: ucx has no variant 'shared'\nhint: it has rocm, cuda, log"},
      {"ucx amdgpu_targets=gfx90a",
       "error: command line: ucx has no variant 'amdgpu_targets'\nhint: did you mean 'amdgpu_target'?"},
      {"mpi++rcom",
       "error: command line: neither mpi nor any of its dependencies accepts +rcom\nhint: did you mean 'rocm'?"},
      {"ucx log=debgu",
       "error: command line: the variant 'log' of ucx has no value 'debgu'\nhint: did you mean 'debug'?"},
      {"ucx+log",
       "error: command line: the variant 'log' of ucx takes a value\nhint: write log= and one of quiet, debug"},
      {"ucx rocm=yes",
       "error: command line: the variant 'rocm' of ucx is either on or off\nhint: write +rocm or ~rocm"},
      {"ucx@2",
       "error: command line: no version of ucx matches @2\nhint: ucx has 1.15, 1.9; 'versions' or 'externals' under "
       "[packages.ucx] add another"},
      {"ucx%gcc@9",
       "error: command line: no compiler matches %gcc@9\n"
       "hint: this site has gcc@12.2.0; declare others in a file given to --config"},
      {"+rocm", "error: command line: '+rocm' names no package\nhint: a spec starts with a name, as in ucx+rocm"},
  };
  for (const auto& [specs, message] : cases) EXPECT_EQ(refusal(specs), message);
}

}  // namespace
}  // namespace cairn
