#include "solve/planning.hpp"

namespace cairn {
namespace {

using Solve = Planning;

TEST_F(Solve, TakesTheNewestVersionThatEverythingAllows) {
  recipe("app", R"(depends = ["lib@:2", "base"])", {"1.0", "1.10", "1.9"});
  recipe("lib", R"(depends = [{ spec = "base@1", when = "@2" }])", {"1", "2.6.5-36", "3"});
  recipe("base", "", {"1.4", "2"});
  EXPECT_EQ(chosen("app"), "base@1.4, lib@2.6.5-36, app@1.10");
  EXPECT_EQ(chosen("app@1.0:1.9 ^base@2"), "lib@1, base@2, app@1.9");
}

TEST_F(Solve, PrefersTestedVersionsButKeepsDefaultsFirst) {
  recipe("llvm", "[variants.prebuilt]\ndefault = false", {"19\nuntested = \"~prebuilt\"", "20\nuntested = true"});
  EXPECT_EQ(chosen("llvm+prebuilt"), "llvm@19+prebuilt");
  EXPECT_FALSE(plan("llvm+prebuilt").at("llvm").untested);
  EXPECT_EQ(chosen("llvm@19"), "llvm@19~prebuilt");
  EXPECT_TRUE(plan("llvm@19").at("llvm").untested);
  // Where nothing is tested, the version that is tested with other variants is the safer one.
  EXPECT_EQ(chosen("llvm"), "llvm@19~prebuilt");
}

TEST_F(Solve, ADefaultGivesWayRatherThanLeadToAnUntestedVersion) {
  recipe("kit", "conflicts = [{ spec = '@1 +extra', reason = 'too old' }]\nvariants.extra.default = true",
         {"1", "2\nuntested = true", "3\nuntested = true"});
  EXPECT_EQ(chosen("kit"), "kit@1~extra");
  EXPECT_EQ(chosen("kit+extra"), "kit@3+extra");
}

TEST_F(Solve, AnyOfSeveralConditionsMakesAVersionUntested) {
  recipe("mpi", "[variants.cuda]\ndefault = false\n[variants.rocm]\ndefault = false",
         {"4\nuntested = ['+cuda', '+rocm']"});
  EXPECT_FALSE(plan("mpi").at("mpi").untested);
  EXPECT_TRUE(plan("mpi+cuda").at("mpi").untested);
  EXPECT_TRUE(plan("mpi+rocm").at("mpi").untested);
}

TEST_F(Solve, ConditionalDependenciesFollowVariants) {
  recipe("ucx", "depends = [{ spec = \"hip\", when = \"+rocm\" }]\n[variants.rocm]\ndefault = false");
  recipe("hip");
  EXPECT_EQ(chosen("ucx"), "ucx@1.0~rocm");
  EXPECT_EQ(chosen("ucx+rocm"), "hip@1.0, ucx@1.0+rocm");
  EXPECT_EQ(chosen("ucx ^hip"), "hip@1.0, ucx@1.0+rocm");
}

TEST_F(Solve, AConditionOnADependencyDoesNotSwayIt) {
  recipe("app", R"(depends = ["hip", { spec = "shim", when = "^hip@6:" }])");
  recipe("hip", "", {"5", "6"});
  recipe("shim");
  EXPECT_EQ(chosen("app"), "hip@6, shim@1.0, app@1.0");
  EXPECT_EQ(chosen("app ^hip@5"), "hip@5, app@1.0");
}

TEST_F(Solve, ListedValuesReplaceTheDefaultsAndDependentsAddToThem) {
  recipe("mpi", "[variants.fabrics]\nvalues = [\"cma\", \"ofi\", \"ucx\"]\nmulti = true\ndefault = [\"cma\"]");
  recipe("app", R"(depends = ["mpi fabrics=ucx"])");
  EXPECT_EQ(chosen("mpi"), "mpi@1.0 fabrics=cma");
  EXPECT_EQ(chosen("mpi fabrics=ucx,ofi"), "mpi@1.0 fabrics=ofi,ucx");
  EXPECT_EQ(chosen("mpi fabrics=none"), "mpi@1.0 fabrics=none");
  EXPECT_EQ(chosen("app"), "mpi@1.0 fabrics=cma,ucx, app@1.0");
}

TEST_F(Solve, AVariantExistsOnlyUnderItsCondition) {
  recipe("lib", "[variants.old-api]\ndefault = true\nwhen = \"@1\"", {"1", "2"});
  EXPECT_EQ(chosen("lib"), "lib@2");
  EXPECT_EQ(chosen("lib@1"), "lib@1+old_api");
  EXPECT_EQ(chosen("lib -old-api"), "lib@1~old_api");
}

TEST_F(Solve, PropagatedVariantsReachAllThatHaveThem) {
  const std::string debug = "\n[variants.debug]\ndefault = false";
  recipe("app", "depends = [\"plain\"]" + debug);
  recipe("plain", R"(depends = ["lib", "other"])");
  recipe("lib", debug);
  recipe("other", debug);
  EXPECT_EQ(chosen("app++debug"), "lib@1.0+debug, other@1.0+debug, plain@1.0, app@1.0+debug");
  EXPECT_EQ(chosen("app++debug ^lib~debug"), "lib@1.0~debug, other@1.0+debug, plain@1.0, app@1.0+debug");
  EXPECT_EQ(chosen("app ^plain++debug"), "lib@1.0+debug, other@1.0+debug, plain@1.0, app@1.0~debug");
  EXPECT_EQ(chosen("lib++debug other"), "lib@1.0+debug, other@1.0~debug");
}

TEST_F(Solve, ForwardedVariantsAgree) {
  recipe("mpi", "depends = [{ spec = \"ucx\", forward = [\"rocm\"] }]\n[variants.rocm]\ndefault = false");
  recipe("ucx", "[variants.rocm]\ndefault = true");
  EXPECT_EQ(chosen("mpi"), "ucx@1.0~rocm, mpi@1.0~rocm");
  EXPECT_EQ(chosen("mpi ^ucx+rocm"), "ucx@1.0+rocm, mpi@1.0+rocm");
}

TEST_F(Solve, ARequirementTurnsOnWhatItNeeds) {
  recipe("mpi", R"(requires = [{ spec = "+ucx", when = "+rocm", reason = "only UCX moves GPU buffers" }]
[variants.rocm]
default = false
[variants.ucx]
default = false)");
  EXPECT_EQ(chosen("mpi+rocm"), "mpi@1.0+rocm+ucx");
  EXPECT_EQ(refusal("mpi+rocm~ucx"), R"(error: no setting of the variant 'ucx' of mpi satisfies both requirements
  command line           mpi+rocm
  command line           mpi~ucx
  mpi/recipe.toml:1:13   requires +ucx when +rocm: only UCX moves GPU buffers
hint: drop ~ucx from mpi to get mpi@1.0+ucx)");
}

TEST_F(Solve, AStickyVariantNeverResolvesAConflict) {
  recipe("hip", R"(conflicts = [{ spec = "gpu=amd", when = "@5", reason = "too old" }]
[variants.gpu]
values = ["amd", "nvidia"]
default = "amd"
sticky = true)",
         {"5", "6"});
  recipe("app", R"(depends = ["hip@5 gpu=nvidia"])");
  EXPECT_EQ(chosen("hip@5 gpu=nvidia"), "hip@5 gpu=nvidia");
  EXPECT_EQ(chosen("app"), "hip@5 gpu=nvidia, app@1.0");
  EXPECT_EQ(refusal("hip@5"), R"(error: hip@5 gpu=amd cannot be built
  command line           hip@5
  hip/recipe.toml:3:1    gpu=amd holds unless something else is asked for
  hip/recipe.toml:1:14   conflicts with gpu=amd when @5: too old
hint: drop @5 from hip to get hip@6)");
}

TEST_F(Solve, ChoosesAmongProviders) {
  recipe("app", R"(depends = ["mpi@3:"])");
  recipe("mpich", R"(provides = [{ spec = "mpi@:2", when = "@1" }, { spec = "mpi@:4", when = "@2" }])", {"1", "2"});
  recipe("openmpi", R"(provides = ["mpi"])");
  EXPECT_EQ(chosen("app"), "mpich@2, app@1.0");
  EXPECT_EQ(plan("app").at("app").edges.at(0).virtual_name, "mpi");
  EXPECT_EQ(chosen("app ^openmpi"), "openmpi@1.0, app@1.0");
  EXPECT_EQ(chosen("app openmpi"), "openmpi@1.0, app@1.0");
  EXPECT_EQ(chosen("app mpich@1"), "openmpi@1.0, app@1.0, mpich@1");
  EXPECT_EQ(plan("mpi").roots, Strings{"mpich"});
  EXPECT_EQ(refusal("mpi+rocm"), "error: command line: mpich has no variant 'rocm'\nhint: it has none");
  site.packages["mpi"].providers = {"openmpi"};
  EXPECT_EQ(chosen("app"), "openmpi@1.0, app@1.0");
}

TEST_F(Solve, KeepsTheKindsOfEdges) {
  recipe("app", R"(depends = [{ spec = "gen", kind = "build" }, { spec = "tool", kind = "run" },
  { spec = "both", kind = "build" }, { spec = "both", kind = "run" }])");
  for (const char* name : {"gen", "tool", "both"}) recipe(name);
  EXPECT_EQ(plan_tree(plan("app")), fmt::format(R"(build      {:.7}  app@1.0 %gcc@12.2.0 target=zen3
build      {:.7}    gen@1.0  (to build)
build      {:.7}    tool@1.0  (to run)
build      {:.7}    both@1.0
)",
                                                plan("app").at("app").hash, plan("gen").at("gen").hash,
                                                plan("tool").at("tool").hash, plan("both").at("both").hash));
}

TEST_F(Solve, BuildsTheToolsThatTheHostLacks) {
  recipe("app", "[build]\nsystem = \"make\"\ntools = [\"m4\", \"perl\"]");
  recipe("gnu-m4", R"(programs = ["m4"])");
  EXPECT_EQ(chosen("app"), "app@1.0");
  request.host_has = [](const Tool& tool) { return tool.program == "make"; };
  EXPECT_EQ(chosen("app"), "gnu-m4@1.0, app@1.0");
  EXPECT_EQ(plan("app").at("app").edges.at(0).kind, Edge::Kind::build);
}

TEST_F(Solve, AToolIsBuiltInAVersionThatFits) {
  recipe("app", "[build]\nsystem = \"copy\"\ntools = [\"m4@1.2:1.4\"]");
  recipe("gnu-m4", R"(programs = ["m4"])", {"1.1", "1.3", "1.5"});
  request.host_has = [](const Tool&) { return false; };
  EXPECT_EQ(chosen("app"), "gnu-m4@1.3, app@1.0");
}

TEST_F(Solve, ABundleLeavesOutUntestedMembers) {
  recipe("all", R"(depends = [{ spec = "good", optional = true }, { spec = "raw", optional = true }])");
  recipe("good", "", {"1", "2\nuntested = true"});
  recipe("raw", "", {"1\nuntested = true"});
  EXPECT_EQ(chosen("all"), "good@1, all@1.0");
  EXPECT_EQ(plan("all").notes, Strings{"all leaves out what has no tested version here: raw; --untested brings it in"});
  EXPECT_EQ(chosen("all ^raw"), "good@1, raw@1, all@1.0");
  request.untested = true;
  EXPECT_EQ(chosen("all"), "good@1, raw@1, all@1.0");
}

TEST_F(Solve, AvoidsACycleWhereItCan) {
  recipe("a", R"(depends = ["b"])");
  recipe("b", R"(depends = [{ spec = "a", when = "@2" }])", {"1", "2"});
  EXPECT_EQ(chosen("a"), "b@1, a@1.0");
  EXPECT_EQ(refusal("a ^b@2"), R"(error: a and b depend on each other
  command line         ^b@2
  b/recipe.toml:1:12   depends on a when @2
  cairn                a cannot be built before itself
hint: drop ^b@2 to get b@1)");
}

TEST_F(Solve, ACheckoutReplacesTheSources) {
  recipe("app", R"(depends = ["lib"])");
  recipe("lib");
  recipe("other");
  external("lib@1.0", "/usr");
  request.checkouts["lib"] = {.kind = Source::Kind::directory, .location = "/src/lib", .tree = "1"};
  const Plan first = plan("app");
  EXPECT_EQ(first.at("lib").instructions.sources.at(0).location, "/src/lib");
  request.checkouts["lib"].tree = "2";
  EXPECT_NE(plan("app").at("app").hash, first.at("app").hash);
  EXPECT_EQ(refusal("other"), R"(error: the plan does not build lib
  command line   --source lib=/src/lib
hint: drop --source lib)");
}

}  // namespace
}  // namespace cairn
