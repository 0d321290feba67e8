#include "solve/planning.hpp"

namespace cairn {
namespace {

class SiteRules : public Planning {
 protected:
  SiteRules() {
    recipe("app", R"(depends = ["ucx", "zlib"])");
    recipe("ucx", R"(depends = ["numa", "zlib", { spec = "hip", when = "+rocm" }]
[variants.rocm]
default = true
available = "target=x86_64"
reason = "ROCm runs on x86-64 only")");
    recipe("numa");
    recipe("hip");
    recipe("zlib", "[variants.fast]\ndefault = false", {"1.2", "1.3"});
  }
};

TEST_F(SiteRules, DependenciesInheritFromTheDependentNearestToARoot) {
  add_compiler("aocc", "3.1.0");
  add_compiler("gcc", "8.3.1");
  EXPECT_EQ(toolchains("app %aocc ^ucx~rocm %gcc@8 target=zen"),
            "numa%gcc@8.3.1 zen, zlib%aocc@3.1.0 zen, ucx%gcc@8.3.1 zen, app%aocc@3.1.0 zen3");
}

TEST_F(SiteRules, AnOldCompilerLowersOnlyItsOwnPackages) {
  add_compiler("gcc", "8.3.1");
  add_compiler("gcc", "9.4.0");
  const std::string specs = "app target=zen3 ^ucx~rocm %gcc@8 ^numa %gcc@9";
  EXPECT_EQ(toolchains(specs), "numa%gcc@9.4.0 zen2, zlib%gcc@12.2.0 zen3, ucx%gcc@8.3.1 zen, app%gcc@12.2.0 zen3");
  EXPECT_EQ(plan(specs).notes, (Strings{"gcc@8.3.1 cannot build for zen3, so the target is zen for ucx",
                                        "gcc@9.4.0 cannot build for zen3, so the target is zen2 for numa"}));
  EXPECT_EQ(plan(specs).at("ucx").target_flags, "-march=znver1 -mtune=znver1");
  EXPECT_EQ(refusal("zlib %gcc@8 target=zen3"), R"(error: gcc@8.3.1 cannot build for zen3
  command line        zlib %gcc@8
  command line        zlib target=zen3
  /opt/gcc-8.3.1/cc   gcc@8.3.1 is too old for zen3; the best it can do is zen
hint: drop %gcc@8 from zlib to get zlib@1.3 %gcc@12.2.0)");
}

TEST_F(SiteRules, ReadsRangesOfTargets) {
  EXPECT_EQ(toolchains("zlib target=x86_64:"), "zlib%gcc@12.2.0 zen3");
  EXPECT_EQ(toolchains("zlib target=:zen2"), "zlib%gcc@12.2.0 zen2");
  EXPECT_EQ(toolchains("zlib target=x86_64"), "zlib%gcc@12.2.0 x86_64");
  EXPECT_EQ(toolchains("zlib arch=linux-centos8-zen"), "zlib%gcc@12.2.0 zen");
}

TEST_F(SiteRules, ARecipesOwnCompilerIsNotInherited) {
  add_compiler("clang", "14.0.6");
  recipe("ucx", "depends = [\"numa\"]\nprefer_compiler = \"gcc\"");
  EXPECT_EQ(toolchains("app %clang"),
            "numa%clang@14.0.6 zen3, ucx%gcc@12.2.0 zen3, zlib%clang@14.0.6 zen3, app%clang@14.0.6 zen3");
  EXPECT_EQ(plan("app ^ucx%clang").at("ucx").compiler.name, "clang");
}

TEST_F(SiteRules, AFeatureDefaultsToOffWhereItIsUnavailable) {
  EXPECT_EQ(chosen("ucx"), "numa@1.0, zlib@1.3~fast, hip@1.0, ucx@1.0+rocm");
  EXPECT_EQ(chosen("ucx target=neoverse_v1"), "numa@1.0, zlib@1.3~fast, ucx@1.0~rocm");
  EXPECT_EQ(plan("ucx target=ppc64le").notes,
            Strings{"ucx is built without its default +rocm: ROCm runs on x86-64 only"});
  EXPECT_EQ(plan("ucx ^numa target=aarch64").at("ucx").target, "aarch64");
  site.host.cpu_target = "neoverse_v1";
  EXPECT_EQ(refusal("ucx+rocm"), R"(error: ucx+rocm is not available here
  command line          ucx+rocm
  this host             target=neoverse_v1
  ucx/recipe.toml:3:1   +rocm is available only when target=x86_64: ROCm runs on x86-64 only
hint: drop +rocm from ucx to get ucx@1.0~rocm)");
}

TEST_F(SiteRules, TheSiteCanWithdrawAFeature) {
  site.unavailable.push_back({site_spec("+rocm", 7), site_spec("target=zen3"), "the CPU partition has no GPUs"});
  EXPECT_EQ(spec_text_of(plan("ucx").at("ucx")), "ucx@1.0~rocm");
  EXPECT_EQ(spec_text_of(plan("ucx target=zen2").at("ucx")), "ucx@1.0+rocm");
  EXPECT_EQ(refusal("ucx+rocm target=zen3"), R"(error: this site does not offer +rocm where target=zen3
  command line   ucx+rocm
  command line   ucx target=zen3
  site.toml:7    +rocm is unavailable where target=zen3: the CPU partition has no GPUs
hint: drop +rocm from ucx to get ucx@1.0~rocm)");
}

TEST_F(SiteRules, WithdrawingAFeatureDoesNotLowerTheTargetBehindTheUsersBack) {
  site.unavailable.push_back({site_spec("+rocm", 7), site_spec("target=zen3"), ""});
  EXPECT_EQ(plan("ucx+rocm").notes, Strings{"zen3 is ruled out, so the target is zen2 for numa, zlib, hip, ucx"});
}

TEST_F(SiteRules, OnePlanHasOneFamily) {
  EXPECT_EQ(refusal("numa target=zen zlib target=aarch64"), R"(error: no plan for numa, zlib keeps all these rules
  command line   numa target=zen
  command line   zlib target=aarch64
  cairn          one plan is for one CPU family
hint: drop target=aarch64 from zlib to get zlib@1.3 target=zen3)");
}

TEST_F(SiteRules, ADeclaredExternalIsPreferredAndHasNoDependencies) {
  external("ucx@0.9+rocm+foreign %intel@19", "/opt/ucx");
  const Plan result = plan("app");
  EXPECT_EQ(chosen("app"), "ucx@0.9+rocm, zlib@1.3~fast, app@1.0");
  EXPECT_EQ(result.at("ucx").action, Action::external);
  EXPECT_EQ(result.at("ucx").external_prefix, "/opt/ucx");
  EXPECT_EQ(plan("app ^ucx~rocm").at("ucx").action, Action::build);
  EXPECT_EQ(plan("app ^ucx@1").at("ucx").action, Action::build);
}

TEST_F(SiteRules, AnUndeclaredVariantIsTrustedOnlyIfNothingCanBeBuilt) {
  external("zlib@1.2", "/usr");
  EXPECT_EQ(plan("zlib+fast").at("zlib").action, Action::build);
  site.packages["zlib"].buildable = false;
  site.packages["zlib"].buildable_place = {"site.toml", 4};
  EXPECT_EQ(plan("zlib+fast").notes,
            Strings{"the external zlib@1.2 is taken to have +fast, which its declaration does not say"});
  EXPECT_EQ(refusal("zlib@1.3"), R"(error: zlib cannot be built, and no declared external fits
  command line   zlib@1.3
  site.toml:4    zlib is not buildable
  site.toml:1    declares zlib@1.2 at /usr
hint: drop @1.3 from zlib to get zlib@1.2)");
}

TEST_F(SiteRules, AnExternalNeedsNoRecipe) {
  recipe("app", R"(depends = ["vendor-lib@2:"])");
  EXPECT_EQ(refusal("app"),
            "error: app/recipe.toml:1:12: there is no package 'vendor-lib'\n"
            "hint: 'cairn info' lists the packages; --repo DIR adds recipes, and --config FILE declares externals");
  external("vendor-lib@2.1", "/opt/vendor");
  EXPECT_EQ(chosen("app"), "vendor-lib@2.1, app@1.0");
}

TEST_F(SiteRules, PreferencesYieldAndRequirementsDoNot) {
  add_compiler("clang", "14.0.6");
  site.packages["all"].prefer = {site_spec("%clang target=zen2 ~rocm")};
  site.packages["zlib"].prefer = {site_spec("@1.2+fast")};
  EXPECT_EQ(chosen("ucx"), "numa@1.0, zlib@1.2+fast, ucx@1.0~rocm");
  EXPECT_EQ(toolchains("ucx"), "numa%clang@14.0.6 zen2, zlib%clang@14.0.6 zen2, ucx%clang@14.0.6 zen2");
  EXPECT_EQ(toolchains("ucx%gcc target=zen"), "numa%gcc@12.2.0 zen, zlib%gcc@12.2.0 zen, ucx%gcc@12.2.0 zen");
  EXPECT_EQ(chosen("zlib@1.3"), "zlib@1.3+fast");

  recipe("app", R"(depends = ["zlib@1.3"])");
  site.packages["zlib"].require = {site_spec("@1.2", 9)};
  EXPECT_EQ(refusal("app"), R"(error: no version of zlib satisfies both requirements
  site.toml:9            requires zlib@1.2
  app/recipe.toml:1:12   depends on zlib@1.3
hint: remove the rule at site.toml:9 to get zlib@1.3)");
}

TEST_F(SiteRules, FlagsStayOnTheirPackage) {
  site.packages["all"].prefer = {site_spec("cflags=-O1 ldflags=-s")};
  const Plan result = plan("ucx cflags='-O3 -g'");
  EXPECT_EQ(result.at("ucx").flags, (StringMap{{"cflags", "-O3 -g"}, {"ldflags", "-s"}}));
  EXPECT_EQ(result.at("numa").flags, (StringMap{{"cflags", "-O1"}, {"ldflags", "-s"}}));
}

TEST_F(SiteRules, WhatTwoRootsShareRunsOnTheCpusOfBoth) {
  site.host.cpu_target = "skylake_avx512";
  recipe("viewer", R"(depends = ["zlib"])");
  const Plan result = plan("viewer app target=zen3");
  for (const char* name : {"app", "ucx", "numa", "hip"}) EXPECT_EQ(result.at(name).target, "zen3") << name;
  EXPECT_EQ(result.at("zlib").target, "x86_64_v3");
  EXPECT_PRED2(contains, refusal("app target=zen ^zlib target=zen3"),
               "no dependency of app may need a newer CPU than app");
}

}  // namespace
}  // namespace cairn
