#include "solve/planning.hpp"

namespace cairn {
namespace {

class GpuPlanning : public Planning {
 protected:
  GpuPlanning() {
    recipe("rocm", R"(depends = ["blas", "prim", { spec = "llvm@17", when = "@5.7" },
  { spec = "llvm@19", when = "@6.4" }, { spec = "llvm@20", when = "@7" }])",
           {"5.7", "6.4", "7.0\nuntested = true", "7.2\nuntested = true"});
    recipe("llvm", R"([[cases]]
when = "@17"
gpu.llvm = 17
[[cases]]
when = "@19"
gpu.llvm = 19
[[cases]]
when = "@20"
gpu.llvm = 20)",
           {"17", "19", "20"});
    blas("");
    recipe("prim", R"(depends = ["llvm"]
[variants.tests]
default = false
on = ["-DGPUS={test_target}"]
[[cases]]
when = "+tests"
gpu.tests = true)");
  }

  void blas(const std::string& tables) { recipe("blas", "depends = [\"llvm\"]\ndevice_code = true\n" + tables); }

  std::string targets(const std::string& specs, const std::string& name = "blas") {
    return format_gpu_targets(plan(specs).at(name).gpu_targets);
  }
};

TEST_F(GpuPlanning, OnlyDeviceCodeHashesTheTargets) {
  const Plan one = plan("rocm amdgpu_target=gfx90a");
  const Plan two = plan("rocm amdgpu_target='MI300X; gfx90a'");
  EXPECT_EQ(format_gpu_targets(two.at("blas").gpu_targets), "gfx90a,gfx942");
  EXPECT_EQ(two.gpu_targets, two.at("blas").gpu_targets);
  EXPECT_NE(one.at("blas").hash, two.at("blas").hash);
  for (const char* name : {"llvm", "prim"}) {
    EXPECT_EQ(one.at(name).hash, two.at(name).hash);
    EXPECT_TRUE(two.at(name).gpu_targets.empty());
  }
}

TEST_F(GpuPlanning, AListMayStandOnAnyRootOrDependency) {
  recipe("fft", "depends = [\"llvm\"]\ndevice_code = true");
  EXPECT_EQ(targets("rocm ^llvm amdgpu_target=gfx908"), "gfx908");
  EXPECT_EQ(targets("rocm amdgpu_target=gfx90a ^blas amdgpu_target=gfx908"), "gfx908,gfx90a");
  EXPECT_EQ(targets("blas fft amdgpu_target=gfx90a"), "gfx90a");
  EXPECT_EQ(targets("blas amdgpu_target=gfx908 fft amdgpu_target=gfx90a"), "gfx908");
}

TEST_F(GpuPlanning, WithoutAListTheSiteAndThenTheHostDecide) {
  EXPECT_EQ(refusal("rocm"),
            "error: blas@1.0 installs GPU code, but no target was given and this host has no AMD GPU\n"
            "hint: add amdgpu_target=gfx90a, or whatever your GPUs are, to the request");
  site.host.gpus = parse_gpu_targets("gfx1030");
  EXPECT_EQ(targets("rocm"), "gfx1030");
  site.packages["all"].prefer = {site_spec("amdgpu_target=mi250x")};
  EXPECT_EQ(targets("rocm"), "gfx90a");
  EXPECT_EQ(targets("rocm amdgpu_target=native"), "gfx1030");
}

TEST_F(GpuPlanning, ATargetThatIsTooNewNamesTheNearestRelease) {
  EXPECT_EQ(refusal("rocm@5.7 amdgpu_target=gfx90a,gfx950"), R"(error: llvm@17 cannot build for gfx950
  command line            rocm amdgpu_target=gfx950
  command line            rocm@5.7
  rocm/recipe.toml:1:28   depends on llvm@17 when @5.7
  llvm/recipe.toml:5:1    llvm@17 has the processors of LLVM 17, and gfx950 came with LLVM 20
hint: the nearest release that has gfx950 is rocm@7.0 (untested), with llvm@20)");
  EXPECT_EQ(plan("rocm amdgpu_target=gfx950").at("rocm").label(), "rocm@7.2");
}

TEST_F(GpuPlanning, ALibraryRefusesWhatItDoesNotSupport) {
  blas("[gpu]\nsupported = [\"gfx9*\"]\nunsupported = [\"gfx900\"]");
  EXPECT_EQ(refusal("rocm amdgpu_target=gfx90a,gfx900"), R"(error: blas cannot build for gfx900
  command line            rocm amdgpu_target=gfx900
  rocm/recipe.toml:1:12   depends on blas
  blas/recipe.toml        blas does not support gfx900
hint: drop amdgpu_target=gfx900 from rocm to get rocm@6.4)");
  EXPECT_EQ(refusal("blas amdgpu_target=gfx1030"), R"(error: blas cannot build for gfx1030
  command line       blas amdgpu_target=gfx1030
  blas/recipe.toml   blas supports only gfx9*
hint: no release in the recipes has gfx1030; choose another amdgpu_target)");
}

TEST_F(GpuPlanning, EachBuildGetsTheFormThatItTakes) {
  blas("[gpu]\nfeatures = false\ngeneric = false");
  const std::string specs = "rocm amdgpu_target=gfx90a:xnack+,gfx11-generic";
  EXPECT_EQ(targets(specs), "gfx1100,gfx1101,gfx1102,gfx1103,gfx1150,gfx1151,gfx1152,gfx90a");
  EXPECT_EQ(
      plan(specs).notes,
      (Strings{"blas takes no generic targets, so it builds gfx1100,gfx1101,gfx1102,gfx1103,gfx1150,gfx1151,gfx1152 "
               "for gfx11-generic",
               "blas takes no target features, so it builds gfx90a for gfx90a:xnack+"}));
}

TEST_F(GpuPlanning, UpstreamIsEachLibrarysOwnList) {
  blas("[gpu]\nupstream = \"gfx908:xnack-;gfx950\"");
  const Plan result = plan("rocm amdgpu_target=upstream");
  EXPECT_EQ(format_gpu_targets(result.at("blas").gpu_targets), "gfx908:xnack-");
  EXPECT_EQ(format_gpu_targets(result.gpu_targets), "gfx908");
  EXPECT_EQ(result.notes, Strings{"blas leaves gfx950 out of its upstream list, as this plan cannot build for it"});
  recipe("solver", "depends = [\"blas\"]\ndevice_code = true");
  EXPECT_EQ(targets("solver amdgpu_target=upstream ^llvm@19", "solver"), "gfx908");
}

TEST_F(GpuPlanning, TestsHaveAListOfTheirOwn) {
  EXPECT_EQ(refusal("prim+tests amdgpu_target=gfx90a"),
            "error: prim@1.0 builds tests for a GPU, but no target was given and this host has no AMD GPU\n"
            "hint: add test_target=gfx90a, or whatever your GPUs are, to the request");
  site.host.gpus = parse_gpu_targets("gfx1030");
  const Node local = plan("prim+tests amdgpu_target=gfx90a").at("prim");
  EXPECT_EQ(format_gpu_targets(local.test_targets), "gfx1030");
  EXPECT_EQ(plan("prim+tests amdgpu_target=gfx90a,gfx942").at("prim").hash, local.hash);
  EXPECT_EQ(format_gpu_targets(plan("rocm test_target=gfx908 ^prim+tests").at("prim").test_targets), "gfx908");
  EXPECT_EQ(refusal("rocm@6.4 test_target=gfx950 ^prim+tests"),
            "error: this plan cannot build the tests of prim@1.0 for gfx950\nhint: choose another test_target");
}

TEST_F(GpuPlanning, OffersToMergeBothXnackModes) {
  const std::string specs = "rocm amdgpu_target=gfx90a:xnack-,gfx90a:xnack+";
  EXPECT_EQ(plan(specs).notes,
            Strings{"gfx90a serves the same GPUs as gfx90a:xnack-,gfx90a:xnack+ with less build time "
                    "and size; --merge-xnack uses it"});
  request.merge_xnack = true;
  EXPECT_EQ(targets(specs), "gfx90a");
  EXPECT_EQ(plan(specs).notes, Strings{});
}

TEST_F(GpuPlanning, WarnsNearTheLinkLimit) {
  blas("[cost]\ntarget_code_mb = 600");
  EXPECT_EQ(plan("rocm amdgpu_target=gfx908,gfx90a").notes, Strings{});
  EXPECT_EQ(plan("rocm amdgpu_target=gfx908,gfx90a,gfx942").notes,
            Strings{"blas will hold about 1.8 GiB of GPU code, and a library over 2 GiB does not link; build for fewer "
                    "targets, or for generic ones"});
}

TEST_F(GpuPlanning, ABuildCannotUseTargetsThatItDoesNotHash) {
  recipe("sly", "[build]\nsystem = \"make\"\nargs = [\"GPUS={amdgpu_target}\"]");
  EXPECT_EQ(refusal("sly amdgpu_target=gfx90a"),
            "error: sly/recipe.toml: the build of sly@1.0 uses {amdgpu_target}, which does not enter its hash\n"
            "hint: set device_code = true");
}

}  // namespace
}  // namespace cairn
