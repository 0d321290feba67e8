#include <gtest/gtest.h>

#include "sample_host.hpp"
#include "site/compiler_probe.hpp"
#include "site/config_writer.hpp"
#include "site/declaration_check.hpp"
#include "site/external_search.hpp"

namespace cairn {
namespace {

constexpr const char* mend_hint = "\nhint: correct the declaration; 'cairn externals' prints what this host has";

TEST(Compilers, AreKnownByTheirBanners) {
  const auto read = [](const char* banner) { return read_version_banner(banner).value_or(Compiler{"none"}).str(); };
  EXPECT_EQ(read("gcc (GCC) 8.5.0 20210514 (Red Hat 8.5.0-4)\nCopyright (C) 2018"), "gcc@8.5.0");
  EXPECT_EQ(read("cc (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0"), "gcc@11.4.0");
  EXPECT_EQ(read("Debian clang version 14.0.6-12"), "clang@14.0.6");
  EXPECT_EQ(read("AMD clang version 12.0.0 (CLANG: AOCC_3.1.0-Build#126 2021_06_07)"), "aocc@3.1.0");
  EXPECT_EQ(read("Intel(R) oneAPI DPC++/C++ Compiler 2024.0.0"), "none@");
}

TEST(Compilers, TheFirstPlainGccLeadsAndDeclarationsFollow) {
  SampleHost host;
  host.environment["PATH"] = host.path("early").string() + ":.:" + host.path("bin").string();
  host.program("early/clang-17", "clang version 17.0.6");
  host.program("early/ccache", "gcc (GCC) 1.0");
  fs::create_symlink("ccache", host.path("early/gcc"));
  host.write("early/gcc-9", "not a program", 0755);
  for (const char* name : {"gcc", "g++", "gfortran", "gcc-ar"})
    host.program(fs::path("bin") / name, "gcc (GCC) 11.4.1");
  for (const char* name : {"gcc-13", "g++-13"}) host.program(fs::path("bin") / name, "gcc (GCC) 13.2.0");

  const Site site = host.site_with("c.toml", "[[compilers]]\nspec = 'aocc@4.2'\ncc = '/aocc/bin/clang'\n");
  ASSERT_EQ(compiler_names(site), "gcc@11.4.1 aocc@4.2 clang@17.0.6 gcc@13.2.0");
  EXPECT_EQ(site.compilers[2].fc, host.path("bin/gfortran"));
  EXPECT_EQ(site.compilers[3].cxx, host.path("bin/g++-13"));
  EXPECT_EQ(site.compilers[3].fc, "");
}

TEST(Compilers, AreIdentifiedAlikeWithAndWithoutRunningThem) {
  if (!host_has("gcc")) GTEST_SKIP() << "needs gcc";
  const Workspace workspace;
  const Site first = load_site({}, workspace.environment);
  const Site second = load_site({}, workspace.environment);
  EXPECT_EQ(compiler_names(first), compiler_names(second));
  for (const Compiler& compiler : second.compilers) {
    EXPECT_EQ(probe_compiler(compiler.cc, workspace.environment).value_or(Compiler()).str(), compiler.str());
    EXPECT_TRUE(fs::exists(compiler.gcc_install_dir / "crtbegin.o")) << compiler.str();
  }
}

TEST(Compilers, AnUntrueDeclarationIsCaught) {
  const SampleHost host;
  const fs::path gcc = host.program("gcc", "gcc (GCC) 12.2.0");
  const auto check = [&](const char* version, const fs::path& cxx) {
    return host.error_of([&] { check_compiler({"gcc", Version::parse(version), gcc, cxx}, host.environment); });
  };
  EXPECT_EQ(check("12", gcc), "no error");
  EXPECT_EQ(check("8.3.1", gcc),
            std::string("error: the compiler gcc@8.3.1 is declared with gcc, which is gcc@12.2.0") + mend_hint);
  EXPECT_EQ(
      check("12", host.path("g++")),
      std::string("error: the compiler gcc@12 is declared with g++, which is not an executable file") + mend_hint);
}

const ExternalRules fabric_rules{.expect = {"lib*/libfabric.so*"},
                                 .version_command = {"fi_info", "--version"},
                                 .version_pattern = "libfabric: ([0-9.]+)"};

void install_fabric(const SampleHost& host, const fs::path& prefix, const std::string& version) {
  host.write(prefix / "lib64/libfabric.so.1", "");
  host.program(prefix / "bin/fi_info", "fi_info: 0.1\nlibfabric: " + version);
}

TEST(Externals, AnUntrueDeclarationIsCaught) {
  const SampleHost host;
  install_fabric(host, "a[1]", "1.15.2.0");
  const auto check = [&](const char* version, const char* prefix) {
    return host.error_of(
        [&] { check_external("ofi", Version::parse(version), host.path(prefix), fabric_rules, host.environment); });
  };
  const std::string start = "error: the external ofi@1.9 is declared at ";
  EXPECT_EQ(check("1.15.2", "a[1]"), "no error");
  EXPECT_EQ(check("1.9", "a[1]"), start + "a[1], which holds version 1.15.2.0" + mend_hint);
  EXPECT_EQ(check("1.9", "home"), start + "home, which lacks lib*/libfabric.so*" + mend_hint);
  EXPECT_EQ(check("1.9", "gone"), start + "gone, which is not a directory" + mend_hint);
}

TEST(Externals, AreFoundAndWrittenOnce) {
  SampleHost host;
  install_fabric(host, "opt/o\"fi", "1.20");
  fs::create_symlink("o\"fi", host.path("opt/default"));
  host.write("opt/bare/lib/libfabric.so", "");
  host.program("bin/fi_info", "libfabric: 9.9");
  ExternalRules rules = fabric_rules;
  rules.prefixes = {host.path("opt/*")};
  const Declarations found{{}, find_externals("ofi", rules, usual_prefixes(rules), host.environment)};

  const fs::path file = host.write("c.toml", "# Ours.\n[packages.ofi]\nbuildable = false");
  EXPECT_EQ(add_declarations(file, found, host.environment).size(), 1U);
  EXPECT_EQ(add_declarations(file, found, host.environment).size(), 0U);
  EXPECT_EQ(read_file(file),
            "# Ours.\n[packages.ofi]\nbuildable = false\n[[packages.ofi.externals]]\nspec = \"ofi@1.20\"\nprefix = \"" +
                host.path("opt").string() + "/o\\\"fi\"\n");

  host.write("c.toml", "packages.ofi.externals = []\n");
  EXPECT_EQ(host.error_of([&] { add_declarations(file, found, host.environment); }),
            "error: cannot append to c.toml: a list that would grow is written there in brackets\n"
            "hint: run the command without --to, and merge what it prints");
  EXPECT_EQ(read_file(file), "packages.ofi.externals = []\n");
}

}  // namespace
}  // namespace cairn
