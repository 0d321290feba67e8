#include <gtest/gtest.h>

#include "plan/lock_file.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

constexpr const char* declared_compilers = R"(packages:
  all:
    compiler: [gcc@13.2.0]
  gcc:
    externals:
    - spec: gcc@13.2.0 languages:='c,c++,fortran'
      prefix: /opt/gcc
      extra_attributes:
        compilers: {c: /opt/gcc/bin/gcc, cxx: /opt/gcc/bin/g++, fortran: /opt/gcc/bin/gfortran}
  llvm-amdgpu:
    externals:
    - spec: llvm-amdgpu@6.2.4
      prefix: /opt/rocm
      extra_attributes:
        compilers: {c: /opt/rocm/bin/amdclang, cxx: /opt/rocm/bin/amdclang++}
)";

/// Plans the built-in recipes under a file of Spack's, with the compilers above as the first choice.
class SpackPlans : public testing::Test, protected Workspace {
 protected:
  Result plan(const std::string& spec) const {
    return cairn({"--config", write("compilers.yaml", declared_compilers), "--config", write("site.yaml", yaml), "plan",
                  spec, "--lock", "plan.lock"});
  }

  Plan planned(const std::string& spec) const {
    const Result result = plan(spec);
    if (result.status != 0) throw failure("{}", result.err);
    return parse_lock(read_file(path("plan.lock")), "plan.lock");
  }

  std::string refusal(const std::string& spec) const { return replace_all(plan(spec).err, path().string() + "/", ""); }

  std::string yaml = "packages: {}";
};

TEST_F(SpackPlans, TakesTheFirstAlternativeThatFits) {
  yaml =
      "packages:\n  zlib:\n    require:\n    - one_of: ['@0.9', '@1.2', '@1.3']\n  mpi:\n    require:\n    - any_of: "
      "[mvapich2, mpich, openmpi]";
  EXPECT_EQ(planned("zlib").at("zlib").version.str(), "1.2.13");
  EXPECT_EQ(planned("zlib@1.3").at("zlib").version.str(), "1.3.2");
  EXPECT_EQ(planned("mpi").roots, Strings{"mpich"});
}

TEST_F(SpackPlans, TellsOneOfFromAnyOf) {
  yaml = "packages:\n  ucx:\n    require:\n    - one_of: [+xpmem, +knem]\n      message: they clash";
  EXPECT_PRED2(contains, refusal("ucx+xpmem+knem"),
               "site.yaml:4:7   requires exactly one of ucx+xpmem or ucx+knem: they clash");
  yaml = replace_all(yaml, "one_of", "any_of");
  EXPECT_EQ(plan("ucx+xpmem+knem").status, 0);
  EXPECT_EQ(plan("ucx~xpmem~knem").status, 1);
}

TEST_F(SpackPlans, AppliesARuleOnlyWhereItsConditionHolds) {
  yaml = R"(packages:
  all:
    require: [{spec: amdgpu_target=gfx942, when: +rocm}]
  zlib:
    require: [{spec: '%llvm-amdgpu cflags=-g', when: '@1.2'}, {spec: '@0.1', when: platform=darwin}]
)";
  const Node old = planned("zlib@1.2").at("zlib");
  EXPECT_EQ(old.compiler.str(), "rocmcc@6.2.4");
  EXPECT_EQ(old.flags, (StringMap{{"cflags", "-g"}}));
  const Node recent = planned("zlib@1.3").at("zlib");
  EXPECT_EQ(recent.compiler.str(), "gcc@13.2.0");
  EXPECT_EQ(recent.flags, StringMap{});
  EXPECT_EQ(format_gpu_targets(planned("ucx+rocm").gpu_targets), "gfx942");
}

TEST_F(SpackPlans, ExcludesAConflictAndNothingElse) {
  yaml =
      "packages:\n  all:\n    conflict: [+cuda, target=piledriver]\n  zlib:\n    conflict:\n    - {spec: '@1.3', "
      "message: too new}";
  EXPECT_EQ(planned("zlib").at("zlib").version.str(), "1.2.13");
  EXPECT_PRED2(contains, refusal("zlib@1.3"), "excludes zlib@1.3: too new");
  EXPECT_PRED2(contains, refusal("ucx+cuda"), "excludes ucx+cuda");
}

TEST_F(SpackPlans, AnEntryStopsOnlyThePlansThatNeedIt) {
  const std::map<std::string, std::string> faults = {
      {"require: target=piledriver", "3:5: the site requires 'target=piledriver' of hwloc"},
      {"require: '@git.main'", "3:5: cairn does not support Spack's git versions"},
      {"buildable: never", "3:5: 'buildable' must be true or false"},
      {"externals: [{spec: hwloc, prefix: /usr}]", "3:18: 'hwloc' has to state one version"},
      {"externals: [{spec: hwloc@2}]", "3:17: this entry of 'externals' has no 'prefix'"},
      {"externals: [{spec: hwlock@2, prefix: /usr}]", "3:18: 'hwlock@2' is among the externals of hwloc"},
      {"externals: [{spec: hwloc@2, prefix: /usr, buildable: false}]",
       "3:47: 'buildable' is in an entry of 'externals:'"},
      {"version: [2]\n  hwloc:\n    version: [1]", "4:3: 'hwloc' appears twice"}};
  for (const auto& [entry, message] : faults) {
    yaml = "packages:\n  hwloc:\n    " + entry;
    EXPECT_EQ(plan("zlib").status, 0) << entry;
    EXPECT_PRED2(contains, refusal("openmpi"), "error: site.yaml:" + message);
  }
}

TEST_F(SpackPlans, PassesOverPreferencesThatCannotBeMet) {
  yaml =
      "packages:\n  all:\n    target: [mic_knl, x86_64_v2]\n    compiler: [intel@19, rocmcc]\n    variants: "
      "cuda_arch=* +mpi";
  const Node zlib = planned("zlib").at("zlib");
  EXPECT_EQ(zlib.target, "x86_64_v2");
  EXPECT_EQ(zlib.compiler.name, "rocmcc");
}

TEST_F(SpackPlans, RefusesToPlanWithoutAnInclude) {
  yaml = "include: [gone.yaml]";
  EXPECT_PRED2(contains, refusal("zlib"), "site.yaml:1:11: the included gone.yaml does not exist");
  EXPECT_EQ(cairn({"--config", "site.yaml", "list"}).status, 0);
}

TEST_F(SpackPlans, PutsAToolchainTogether) {
  yaml = R"(toolchains:
  mixed:
  - spec: cflags=-O3 target=x86_64_v2
  - {spec: '%c,cxx=llvm-amdgpu', when: '%c'}
  - {spec: '%fortran=gcc@13', when: '%fortran'}
  - {spec: '%mpi=mpich', when: '%mpi'}
)";
  const Plan result = planned("osu-micro-benchmarks %mixed");
  const Node& mpich = result.at("mpich");
  EXPECT_EQ(mpich.compiler.cc, "/opt/rocm/bin/amdclang");
  EXPECT_EQ(mpich.compiler.fc, "/opt/gcc/bin/gfortran");
  EXPECT_EQ(mpich.compiler.flags.at("cflags"), "-O3");
  EXPECT_EQ(mpich.target, "x86_64_v2");
  EXPECT_PRED2(contains, refusal("osu-micro-benchmarks %mixed ^openmpi"), "when %mixed ^mpi");
}

TEST_F(SpackPlans, ReadsEachWayToRequireACompilerForALanguage) {
  for (const char* packages :
       {"c: {require: [llvm-amdgpu@=6.2.4]}\n  fortran: {require: gcc@13}",
        "all: {require: '%[when=%c]c=llvm-amdgpu %[when=%fortran]fortran=gcc@13'}",
        "all: {require: [{spec: '%c=llvm-amdgpu', when: '%c'}, {spec: '%fortran=gcc@13', when: '%fortran'}]}"}) {
    yaml = std::string("packages:\n  ") + packages;
    const Compiler compiler = planned("hwloc").at("hwloc").compiler;
    EXPECT_EQ(compiler.cc, "/opt/rocm/bin/amdclang") << packages;
    EXPECT_EQ(compiler.fc, "/opt/gcc/bin/gfortran") << packages;
    EXPECT_EQ(plan("hwloc %gcc").status, 1) << packages;
  }
}

TEST_F(SpackPlans, TakesSpacksNamesAndVariants) {
  const auto hash = [&](const std::string& spec) { return planned(spec).nodes.back().hash; };
  EXPECT_EQ(hash("hsa-rocr-dev~asan build_type=Release"), hash("rocr"));
  EXPECT_EQ(hash("hip+rocm~cuda"), hash("hip gpu=amd"));
  EXPECT_EQ(hash("openmpi schedulers=none ~java amdgpu_target=none"), hash("openmpi~slurm"));
  EXPECT_EQ(hash("rocblas amdgpu_target=auto"), hash("rocblas amdgpu_target=upstream"));
  EXPECT_PRED2(contains, refusal("openmpi+java"), "openmpi has no variant 'java'");
  EXPECT_PRED2(contains, refusal("miopen-hip@1"), "Spack's 'miopen-hip' is 'miopen' here");
}

TEST_F(SpackPlans, AnExternalHasTheVariantsThatItIsDeclaredWith) {
  yaml = "packages:\n  libfabric:\n    externals: [{spec: libfabric@1.15 fabrics=cxi, prefix: /opt/ofi}]";
  EXPECT_EQ(planned("mpich netmod=ofi ^libfabric fabrics=cxi").at("libfabric").external_prefix, "/opt/ofi");
  EXPECT_PRED2(contains, join(planned("libfabric+rocm").notes, "\n"),
               "since the external libfabric@1.15 fabrics=cxi does not fit");
}

TEST_F(SpackPlans, AnyRocmServesMpi) {
  for (const char* declaration : {"rocm: {externals: [{spec: rocm@6.1.2, prefix: /opt/rocm}]}",
                                  "hip: {externals: [{spec: hip@6.1.2, prefix: /opt/rocm}]}"}) {
    yaml = std::string("packages:\n  ") + declaration;
    for (const char* spec : {"openmpi+rocm", "mpich+rocm amdgpu_target=gfx90a"}) {
      const Plan result = planned(spec);
      EXPECT_EQ(result.at("hip").external_prefix, "/opt/rocm");
      EXPECT_EQ(result.runtime_closure(result.at("rocm")).size(), 2U);
      EXPECT_EQ(result.at("rocm").action, Action::external);
    }
  }
}

TEST_F(SpackPlans, OnePrefixHoldsTheLibrariesAndSeparateOnesComeTogether) {
  yaml = "packages:\n  rocm: {externals: [{spec: rocm@6.1.2, prefix: /opt/rocm}]}";
  EXPECT_EQ(planned("rocblas").at("rocblas").external_prefix, "/opt/rocm");
  yaml = R"(packages:
  hip: {externals: [{spec: hip@6.1.2, prefix: /sw/hip}]}
  hsa-rocr-dev: {externals: [{spec: hsa-rocr-dev@6.1.2, prefix: /sw/hsa}, {spec: hsa-rocr-dev@6.3.0, prefix: /sw/new}]}
  comgr: {externals: [{spec: comgr@6.1.2, prefix: /sw/hip}]}
)";
  EXPECT_EQ(texts_of(planned("hip").nodes, &Node::external_prefix), (Strings{"/sw/hsa", "/sw/hip"}));
}

}  // namespace
}  // namespace cairn
