#include "target/gpu_target.hpp"

#include <gtest/gtest.h>

#include "support/workspace.hpp"

namespace cairn {
namespace {

std::string gpu_list(std::string_view list) {
  std::string canonical;
  const std::string error = error_from([&] { canonical = format_gpu_targets(parse_gpu_targets(list)); });
  return error == "no error" ? canonical : error;
}

TEST(GpuTargets, HaveOneCanonicalForm) {
  EXPECT_EQ(gpu_list(" GFX942:XNACK+:sramecc-;MI250X, gfx90a\tfiji,"), "gfx803,gfx90a,gfx942:sramecc-:xnack+");
  EXPECT_EQ(gpu_list("gfx11-generic,RX-7900-XTX"), "gfx11-generic,gfx1100");
}

TEST(GpuTargets, AreRefusedWithTheReason) {
  EXPECT_EQ(gpu_list("gfx90aa"), "error: unknown GPU target 'gfx90aa'\nhint: did you mean 'gfx90a'?");
  EXPECT_EQ(gpu_list("gfx90a+xnack"),
            "error: unknown GPU target 'gfx90a+xnack'\nhint: a feature follows a colon, as in gfx90a:xnack+");
  EXPECT_EQ(gpu_list("gfx1030:xnack-"), "error: gfx1030 has no xnack feature\nhint: leave out :xnack-");
  EXPECT_EQ(gpu_list("gfx90a:xnack"),
            "error: xnack in 'gfx90a:xnack' needs a sign\n"
            "hint: write xnack+ or xnack-, or leave it out to serve both modes");
  EXPECT_EQ(gpu_list("gfx90a:xnack+:xnack-"), "error: 'gfx90a:xnack+:xnack-' states xnack twice");
  EXPECT_EQ(gpu_list("gfx1100:cumode+"),
            "error: 'cumode' in 'gfx1100:cumode+' is not a feature of a target ID\n"
            "hint: the features are sramecc and xnack");
  EXPECT_EQ(gpu_list("gfx90a:xnack–"),
            "error: in 'gfx90a:xnack–': found a typographic dash (en dash, U+2013)\n"
            "hint: type a plain hyphen (-) in its place");
  EXPECT_EQ(gpu_list("gfx90a:xnack+,mi210"),
            "error: gfx90a and gfx90a:xnack+ cannot be combined: for one processor, xnack is stated in every target or "
            "in none\nhint: plain gfx90a serves every mode");
  EXPECT_EQ(gpu_list(","), "error: ',' names no GPU target");
}

TEST(GpuTargets, MergeWhereBothModesAreListed) {
  const auto merged = [](const char* list) { return format_gpu_targets(merge_gpu_modes(parse_gpu_targets(list))); };
  EXPECT_EQ(merged("gfx90a:xnack-,gfx90a:xnack+,gfx908:xnack-"), "gfx908:xnack-,gfx90a");
  EXPECT_EQ(merged("gfx90a:sramecc+:xnack-,gfx90a:sramecc+:xnack+"), "gfx90a:sramecc+");
}

TEST(GpuTarget, RunsWhereTheRuntimeWouldLoadIt) {
  const auto runs = [](const char* code, const char* gpu) {
    return GpuTarget::parse(code).runs_on(GpuTarget::parse(gpu));
  };
  EXPECT_TRUE(runs("gfx908", "gfx908:sramecc+:xnack+"));
  EXPECT_TRUE(runs("gfx908:xnack-", "gfx908:sramecc+:xnack-"));
  EXPECT_TRUE(runs("gfx11-generic", "gfx1152"));
  EXPECT_FALSE(runs("gfx908:xnack-", "gfx908:xnack+"));
  EXPECT_FALSE(runs("gfx908:xnack-", "gfx908"));
  EXPECT_FALSE(runs("gfx9-generic", "gfx90a"));
  EXPECT_FALSE(runs("gfx1100", "gfx11-generic"));
}

TEST(GpuTarget, IsReadFromElfFlags) {
  const auto read = [](unsigned flags, unsigned abi_version) {
    const auto target = GpuTarget::from_elf(flags, abi_version);
    return target ? target->str() : "nothing";
  };
  EXPECT_EQ(read(0x53f, 3), "gfx90a");
  EXPECT_EQ(read(0x73f, 3), "gfx90a:xnack+");
  EXPECT_EQ(read(0xe3f, 2), "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(read(0x1000054, 4), "gfx11-generic");
  EXPECT_EQ(read(0x549, 4), "gfx1250");
  EXPECT_EQ(read(0x22f, 1), "gfx906:sramecc+:xnack-");
  EXPECT_EQ(read(0xff, 3), "nothing");
}

TEST(GpuTargets, TakesWhatPeoplePaste) {
  const std::map<std::string, std::string> forms = {
      {"AMD Instinct\u2122 MI350", "gfx950"},
      {"AMD Instinct MI250X/MI250", "gfx90a"},
      {"AMD Instinct MI325X VF", "gfx942"},
      {"AMD Radeon RX 7900 XTX, Radeon PRO W6800", "gfx1030,gfx1100"},
      {"Radeon RX 6400", "gfx1034"},
      {"AMD Radeon(TM) 890M Graphics", "gfx1150"},
      {"amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-", "gfx90a:sramecc+:xnack-"},
      {"--offload-arch=gfx908 hipv4-amdgcn-amd-amdhsa--gfx11-generic", "gfx908,gfx11-generic"},
      {"gfx000\ngfx942\ngfx942\n", "gfx942"},
      {"90010 11.0.1", "gfx90a,gfx1101"},
      {"VEGA90A AMD_GFX942", "gfx90a,gfx942"},
      {"['gfx1154', 'gfx1170', 'gfx1310']", "gfx1154,gfx1170,gfx1310"}};
  for (const auto& [pasted, canonical] : forms) {
    EXPECT_EQ(parse_gpu_targets(pasted), parse_gpu_targets(canonical)) << pasted;
  }
}

TEST(GpuTargets, NeverGuessesAnotherProcessor) {
  for (const char* name : {"gfx943", "gfx000", "gfx90b", "gfx1104", "mi400", "rx6300", "RX 6800 S", "rx7700",
                           "Radeon Vega 10 Graphics", "AMD Radeon Graphics", "9.4.9"}) {
    const std::string answer = gpu_list(name);
    EXPECT_PRED2(contains, answer, "unknown GPU target");
    EXPECT_FALSE(contains(answer, "did you mean")) << answer;
  }
  EXPECT_PRED2(contains, gpu_list("gxf942"), "did you mean 'gfx942'?");
}

TEST(GpuTargets, NativeComesFromKfd) {
  const Workspace workspace;
  int node = 0;
  for (const int version : {0, 90010, 90010, 110501, 990000}) {
    workspace.write(fmt::format("sys/class/kfd/kfd/topology/nodes/{}/properties", node++),
                    fmt::format("simd_count 440\ngfx_target_version {}\n", version));
  }
  EXPECT_EQ(detect_gpu_processors(workspace.path("sys")), (Strings{"gfx90a", "gfx90a", "gfx1151", "gfx9900"}));
  EXPECT_EQ(format_gpu_targets(parse_gpu_targets("Native gfx908", detect_gpus(workspace.path("sys")))),
            "gfx1151,gfx908,gfx90a");
  EXPECT_EQ(gpu_list("native"),
            "error: 'native' needs an AMD GPU, and the KFD driver lists none on this machine\n"
            "hint: name the compute nodes' GPU, such as gfx90a or mi300x");
}

}  // namespace
}  // namespace cairn
