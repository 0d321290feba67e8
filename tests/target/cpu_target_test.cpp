#include "target/cpu_target.hpp"

#include <gtest/gtest.h>

#include "support/workspace.hpp"

namespace cairn {
namespace {

std::string cpu_flags(const std::string& target, const std::string& compiler, const std::string& version) {
  return cpu_target_named(target).flags_for(compiler, Version::parse(version)).value_or("UNSUPPORTED");
}

TEST(CpuTarget, FlagsAgreeWithArchspec) {
  int compared = 0;
  for (const std::string& line : lines_of(read_file(source_directory() / "tests/target/archspec-flags.tsv"))) {
    const Strings row = split(line, "\t");
    if (row.size() != 4 || row[0] == "compiler") continue;
    // archspec gives AOCC 2 -march=x86-64-v3, a name that came only with LLVM 12; we spell the level out.
    const bool spelt_out = row[0] == "aocc" && row[1].starts_with("2.") && row[2] == "x86_64_v3";
    EXPECT_EQ(cpu_flags(row[2], row[0], row[1]), spelt_out ? cpu_flags(row[2], "gcc", "8") : row[3]) << line;
    ++compared;
  }
  EXPECT_EQ(compared, 256);
}

TEST(CpuTarget, TheHostsGccAcceptsItsFlags) {
  if (!host_has("gcc")) GTEST_SKIP() << "needs gcc";
  const Workspace workspace;
  const Version version = Version::parse(trim(workspace.run({"gcc", "-dumpfullversion"}).out));
  const std::string machine(trim(workspace.run({"uname", "-m"}).out));
  for (const CpuTarget& target : cpu_targets()) {
    const auto flags = target.flags_for("gcc", version);
    if (target.family != machine || !flags) continue;
    EXPECT_EQ(workspace.run(split("gcc -fsyntax-only -xc /dev/null " + *flags, " ")).err, "") << target.name;
  }
}

TEST(CpuTarget, AnOldCompilerGetsTheBestItCanDo) {
  const auto best = [](const char* target, const char* gcc) {
    return cpu_target_named(target).best_for("gcc", Version::parse(gcc)).name;
  };
  EXPECT_EQ(best("zen3", "8.3.1"), "zen");
  EXPECT_EQ(best("zen4", "9.5.0"), "zen2");
  EXPECT_EQ(best("zen3", "10.3.0"), "zen3");
  EXPECT_EQ(best("zen3", "4.8.5"), "x86_64_v3");
  EXPECT_EQ(best("neoverse_v1", "10.1.0"), "neoverse_n1");
  EXPECT_EQ(best("power10le", "4.4"), "ppc64le");
}

TEST(CpuTarget, RangesFollowAncestry) {
  const CpuTarget& zen2 = cpu_target_named("ZnVer2");
  for (const char* range : {"zen2", "x86_64:", "x86-64-v3:", ":zen3", "zen:zen2", "aarch64:,zen:"}) {
    EXPECT_TRUE(zen2.is_within(range)) << range;
  }
  for (const char* range : {"zen", "x86_64", "zen3:", ":zen", "haswell:", ":icelake", "x86_64_v4:", "aarch64:"}) {
    EXPECT_FALSE(zen2.is_within(range)) << range;
  }
  EXPECT_EQ(error_from([&] { zen2.is_within("zen2,hasswell:"); }),
            "error: unknown CPU target 'hasswell'\nhint: did you mean 'haswell'?");
}

TEST(CpuTarget, DetectsX86) {
  const std::string v3 =
      "flags\t\t: cx16 lahf_lm popcnt sse4_1 sse4_2 ssse3 abm avx avx2 bmi1 bmi2 f16c fma movbe xsave";
  const std::string zen2 = v3 + " adx aes clflushopt clzero rdseed sha_ni sse4a clwb";
  const auto detect = [](const std::string& vendor, const std::string& flags) {
    return detect_cpu_target("x86_64", "processor\t: 0\nvendor_id\t: " + vendor + "\n" + flags + "\n").name;
  };
  EXPECT_EQ(detect("AuthenticAMD", zen2), "zen2");
  EXPECT_EQ(detect("AuthenticAMD", zen2 + " vaes vpclmulqdq"), "zen3");
  EXPECT_EQ(detect("AuthenticAMD", replace_all(zen2, " avx2", "")), "x86_64_v2");
  EXPECT_EQ(detect("GenuineIntel", v3 + " aes pclmulqdq rdrand"), "haswell");
  EXPECT_EQ(detect("HygonGenuine", zen2), "x86_64_v3");
  EXPECT_EQ(detect_cpu_target("x86_64", "").name, "x86_64");
}

TEST(CpuTarget, DetectsArmAndPower) {
  const std::string arm =
      "Features\t: asimdrdm atomics crc32 dcpop fcma jscvt lrcpc asimddp ilrcpc uscat flagm2 frint sb sve sve2 asimdhp "
      "bf16 i8mm\nCPU implementer\t: 0x41\nCPU part\t: ";
  EXPECT_EQ(detect_cpu_target("aarch64", arm + "0xd4f").name, "neoverse_v2");
  EXPECT_EQ(detect_cpu_target("aarch64", arm + "0xfff").name, "armv9.0a");
  EXPECT_EQ(detect_cpu_target("ppc64le", "cpu\t\t: POWER9, altivec supported").name, "power9le");
  EXPECT_EQ(detect_cpu_target("ppc64le", "cpu\t\t: POWER8NVL (raw), altivec supported").name, "power8le");
}

}  // namespace
}  // namespace cairn
