#include "audit/audit.hpp"

#include <gtest/gtest.h>

#include "support/binaries.hpp"

namespace cairn {
namespace {

/// The package `app`, which links `dep` and is built with `tool`. `decoy/` is nobody's.
class PackageFaults : public testing::Test {
 protected:
  PackageFaults() {
    plan.nodes = {{.name = "dep"}, {.name = "tool"}, {.name = "app", .version = Version::parse("1.0")}};
    app().edges = {{"dep", Edge::Kind::link}, {"tool", Edge::Kind::build}};
    for (const Node& node : plan.nodes) make_directories(prefixes[node.name] = workspace.path(node.name));
  }

  Node& app() { return plan.nodes.back(); }

  AuditResult audit() {
    const auto runner = [&](const Strings& argv) { return run({.argv = argv, .environment = workspace.environment}); };
    return audit_package({plan, app(), prefixes, site, workspace.path("stage"), workspace.path("logs"), runner});
  }

  std::string shortened(const std::string& text) const { return replace_all(text, workspace.path().string(), ""); }

  /// The first line of each finding.
  Strings faults() {
    Strings lines;
    for (const Finding& finding : audit().findings) lines.push_back(shortened(lines_of(finding.str()).front()));
    return lines;
  }

  /// Makes app/lib/libapp.so call into `directory`/libx.so.
  void link_from(const std::string& directory, bool with_run_path = true) {
    Strings options = {compile_c(workspace, directory + "/libx.so", "void x(void) {}")};
    if (with_run_path) options.push_back("-Wl,-rpath," + workspace.path(directory).string());
    compile_c(workspace, "app/lib/libapp.so", "void f(void) { x(); }", options);
  }

  void plan_gpus(const std::string& list) {
    app().instructions.device_code = true;
    app().gpu_targets = parse_gpu_targets(list);
  }

  Workspace workspace;
  Plan plan;
  Prefixes prefixes;
  Site site;
};

TEST_F(PackageFaults, DeclaredLibrariesPassAndAreRecorded) {
  link_from("dep/lib");
  workspace.write("app/.cairn/logs/junk", "KPAK");
  const AuditResult result = audit();
  EXPECT_EQ(format_findings(result.findings), "");
  EXPECT_EQ(result.evidence["libraries"].dump(), R"({"libc.so.6":"host","libx.so":"dep"})");
}

TEST_F(PackageFaults, MissingRunPathIsNamedWithItsCure) {
  link_from("dep/lib", false);
  EXPECT_EQ(shortened(audit_failure(app(), audit()).str()), R"(error: app@1.0 failed its audit
lib/libapp.so: needs libx.so, which the loader does not find [missing-library]
  expected: every library comes from the package, a declared dependency or the host's base system
  fix: dep has it: link with -Wl,-rpath,/dep/lib, which LDFLAGS holds
hint: if a finding is harmless, the recipe can say why: waive = [{ check = "missing-library", match = "...", reason = "..." }])");
}

TEST_F(PackageFaults, LibraryFromElsewhere) {
  link_from("decoy");
  EXPECT_EQ(faults(), (Strings{"lib/libapp.so: needs libx.so, which it finds outside the declared dependencies: "
                               "/decoy/libx.so [undeclared-library]",
                               "lib/libapp.so: its run path has '/decoy', which is outside the declared dependencies "
                               "[run-path]"}));
  link_from("tool/lib");
  EXPECT_EQ(faults().at(0),
            "lib/libapp.so: needs libx.so, which it finds in tool, a build dependency only: /tool/lib/libx.so "
            "[undeclared-library]");
}

TEST_F(PackageFaults, HostLibraryPassesOnlyIfTheSiteAllowsIt) {
  compile_c(workspace, "app/lib/libapp.so", "", {compile_c(workspace, "decoy/libz.so.1", "")});
  const Findings findings = audit().findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].check, Check::undeclared_library);
  site.allowed_libraries = {"libz.so.*"};
  EXPECT_EQ(faults(), Strings());
}

TEST_F(PackageFaults, WhatAnExternalNeedsIsItsOwnAffair) {
  plan.nodes[0].action = Action::external;
  const fs::path library = compile_c(workspace, "dep/libx.so", "", {compile_c(workspace, "decoy/liby.so", "")});
  compile_c(workspace, "app/libapp.so", "", {library, "-Wl,-rpath,$ORIGIN/../dep"});
  EXPECT_EQ(faults(), Strings());
}

TEST_F(PackageFaults, ALinkMustNotCutALibraryOffFromWhatItNeeds) {
  const fs::path leaf = compile_c(workspace, "dep/real/liby.so", "");
  const fs::path library = compile_c(workspace, "dep/real/libx.so", "", {leaf, "-Wl,-rpath,$ORIGIN"});
  fs::create_symlink(library, workspace.path("dep/libx.so"));
  compile_c(workspace, "app/libapp.so", "", {library, "-Wl,-rpath,$ORIGIN/../dep"});
  EXPECT_EQ(faults(), Strings{"libapp.so: needs liby.so, which the loader does not find [missing-library]"});
}

TEST_F(PackageFaults, RunPathsAndLinksIntoTheStage) {
  const std::string stage = workspace.path("stage/build");
  compile_c(workspace, "app/lib/libapp.so", "", {"-Wl,-rpath,$ORIGIN/../../llvm/lib:.:" + stage});
  fs::create_symlink(stage + "/x.h", workspace.path("app/x.h"));
  EXPECT_EQ(faults(), (Strings{"lib/libapp.so: its run path has '.', which depends on the current directory [run-path]",
                               "lib/libapp.so: its run path has '/stage/build', which is in the stage [run-path]",
                               "x.h: it is a link into the stage: /stage/build/x.h [stage-link]"}));
}

TEST_F(PackageFaults, PlugInsMayLeanOnTheirHostButNotOnNothing) {
  compile_c(workspace, "app/lib/plug.so", "void f(void) { from_host(); from_dep(); from_nowhere(); }");
  compile_c(workspace, "app/bin/host", "void from_host(void) {} int main(void) {}", {"-rdynamic"});
  compile_c(workspace, "dep/lib/libx.so", "void from_dep(void) {}");
  EXPECT_EQ(faults(), Strings{"lib/plug.so: nothing defines from_nowhere [symbol]"});
}

TEST_F(PackageFaults, ProgramsGetNoSuchLeeway) {
  const fs::path library = compile_c(workspace, "dep/libx.so", "void x(void) {}");
  compile_c(workspace, "app/app", "int main(void) { x(); }", {library, "-Wl,-rpath,$ORIGIN/../dep"});
  fs::rename(library, workspace.path("dep/libold.so"));
  compile_c(workspace, library, "");
  EXPECT_EQ(faults(), Strings{"app: nothing defines x [symbol]"});
}

TEST_F(PackageFaults, DlopenIsWatched) {
  const auto open_at_start = [&](const fs::path& library) {
    compile_c(
        workspace, "app/my lib/libapp.so",
        "#include <dlfcn.h>\n__attribute__((constructor)) void f(void) { dlopen(\"" + library.string() + "\", 2); }",
        {"-ldl"});
  };
  open_at_start(compile_c(workspace, "dep/libx.so", ""));
  const AuditResult result = audit();
  EXPECT_TRUE(result.passed());
  EXPECT_EQ(result.evidence["loads"]["my lib/libapp.so"]["libx.so"], "dep");
  open_at_start(compile_c(workspace, "decoy/libx.so", ""));
  EXPECT_EQ(
      faults(),
      Strings{"my lib/libapp.so: it opens /decoy/libx.so with dlopen, and gets /decoy/libx.so [undeclared-load]"});
}

TEST_F(PackageFaults, ProofsThatHold) {
  link_from("dep/lib");
  workspace.write("app/include/config.h", std::string(30000, 'x') + " far\n#define HAVE_GPU 1\n");
  workspace.write("app/bin/info", "#!/bin/sh\necho modules: rocm $1\n", 0755);
  app().instructions.proofs = {{.file = "lib/*.so", .symbol = "x", .needs = "libx.*"},
                               {.file = "*/config.h", .contains = "^#define HAVE_GPU 1$"},
                               {.file = "include/config.h", .contains = "^x.*y|x far$"},
                               {.file = "lib/libcuda*", .absent = true},
                               {.command = {"{prefix}/bin/info", "{version}"}, .prints = "rocm 1.0"},
                               {.command = {"info"}, .prints = "cuda", .absent = true},
                               {.load = "lib/libapp.so"}};
  const AuditResult result = audit();
  EXPECT_EQ(format_findings(result.findings), "");
  EXPECT_EQ(
      result.evidence["proofs"][0].dump(),
      R"({"feature":"","fact":"lib/*.so has the symbol x and a DT_NEEDED entry libx.*","holds":true,"means":""})");
}

TEST_F(PackageFaults, ProofsThatFail) {
  compile_c(workspace, "app/lib/liba.so", "void f(void) { g(); }");
  compile_c(workspace, "app/lib/libb.so", "void g(void) {}");
  workspace.write("app/bin/info", "#!/bin/sh\necho modules: self\nexit $1\n", 0755);
  fs::create_symlink("nowhere", workspace.path("app/lib/librocm.so"));
  app().instructions.proofs = {{.file = "lib/librocm.so", .means = "the ROCm transport", .feature = "+rocm"},
                               {.file = "lib/liba.so", .symbol = "h"},
                               {.file = "lib/libb.*", .absent = true, .feature = "~b"},
                               {.command = {"bin/info", "0"}, .prints = "rocm"},
                               {.command = {"bin/info", "3"}},
                               {.load = "lib/liba.so"}};
  EXPECT_EQ(faults(),
            (Strings{"lib/librocm.so: it does not exist [proof]", "lib/liba.so: it lacks the symbol h [proof]",
                     "lib/libb.so: it exists [absence]", "bin/info 0: it prints no line that matches 'rocm' [proof]",
                     "bin/info 3: it ends with status 3: modules: self [proof]",
                     "lib/liba.so: it does not load: symbol lookup error: ./liba.so: undefined symbol: g [proof]"}));
  EXPECT_EQ(audit().findings[0].expected, "with +rocm, lib/librocm.so exists (the ROCm transport)");
}

TEST_F(PackageFaults, EveryBundleMustMatchThePlan) {
  plan_gpus("gfx90a:xnack+,gfx11-generic");
  EXPECT_EQ(faults(), Strings{"app: no installed file holds device code [gpu-targets]"});
  const std::string right = bundle_for({"gfx11-generic", "gfx90a:xnack+"});
  compile_c(workspace, "app/libk.so", c_with_section(right));
  EXPECT_EQ(faults(), Strings());
  const std::string wrong = compressed_bundle(bundle_for({"gfx11-generic", "gfx90a"}), 3);
  compile_c(workspace, "app/libk.so", c_with_section(joined_bundles({right, wrong, right})));
  EXPECT_EQ(faults(), Strings{"libk.so: 1 of its 3 bundles holds code for gfx11-generic, gfx90a; missing: "
                              "gfx90a:xnack+; not planned: gfx90a [gpu-targets]"});
}

TEST_F(PackageFaults, LooseFilesCoverThePlanTogether) {
  plan_gpus("gfx90a,gfx1030");
  workspace.write("app/a.hsaco", code_object_bytes(0x53f));
  EXPECT_EQ(faults(),
            Strings{"a.hsaco: it and the other loose files hold code for gfx90a; missing: gfx1030 [gpu-targets]"});
  workspace.write("app/b-gfx1030.co", compressed_bundle(bundle_for({"gfx1030"}), 2));
  EXPECT_EQ(faults(), Strings());
  workspace.write("app/c.co", code_object_bytes(0x62f));
  workspace.write("app/d.hipfb", bundle_for({"gfx90a"}));
  EXPECT_EQ(faults(), (Strings{"c.co: it holds code for gfx906:xnack-; not planned: gfx906:xnack- [gpu-targets]",
                               "d.hipfb: it holds code for gfx90a; missing: gfx1030 [gpu-targets]"}));
}

TEST_F(PackageFaults, TestProgramsFollowTheTestTargets) {
  app().test_targets = parse_gpu_targets("gfx906");
  workspace.write("app/right", bundle_for({"gfx906"}));
  workspace.write("app/wrong", bundle_for({"gfx908"}));
  EXPECT_EQ(faults(), Strings{"wrong: it holds code for gfx908; missing: gfx906; not planned: gfx908 [gpu-targets]"});
}

TEST_F(PackageFaults, UndeclaredAndUnreadableDeviceCode) {
  workspace.write("app/a.co", code_object_bytes(0x53f));
  workspace.write("app/b.kpack", "KPAK....");
  EXPECT_EQ(faults(), (Strings{"a.co: it holds code for gfx90a [undeclared-device-code]",
                               "b.kpack: its device code is in kpack form, which cairn cannot read [unreadable]"}));
}

TEST_F(PackageFaults, OnlyTheRecipesIgnoredFlagsCount) {
  app().instructions.build.args = {"-DUSED=1", "-DTYPO:BOOL=ON", "-D", "APART=1", "--with-rcom={dep}", "--with-x"};
  workspace.write("logs/configure.out", R"(configure: WARNING: unrecognized options: --with-rcom, --disable-ours
CMake Warning:
  Manually-specified variables were not used by the project:

    APART
    FETCHCONTENT_FULLY_DISCONNECTED
    TYPO


-- Build files have been written
    USED
)");
  EXPECT_EQ(faults(), (Strings{"-DTYPO: the build system did not use it [ignored-flag]",
                               "-DAPART: the build system did not use it [ignored-flag]",
                               "--with-rcom: the build system did not use it [ignored-flag]"}));
}

TEST_F(PackageFaults, CMakeCacheEntriesOutsideTheInputs) {
  workspace.write("decoy/lib/libx.so", "");
  workspace.write("logs/CMakeCache.txt", fmt::format(R"(// A comment: x=y
X_LIBRARY:FILEPATH={0}/decoy/lib/libx.so
ROOTS:STRING={0}/dep;{0}/tool;{0}/stage;{0}/decoy
ROCM_PATH:PATH={0}/unseen
SHELL:FILEPATH=/bin/sh
MATH:FILEPATH=/usr/lib/libm.so
Iconv_INCLUDE_DIR:PATH=/usr/include
ZLIB_INCLUDE_DIR:PATH=/usr/include
CMAKE_INSTALL_OLDINCLUDEDIR:PATH=/usr/include
)",
                                                     workspace.path().string()));
  EXPECT_EQ(faults(), (Strings{"X_LIBRARY: it points at /decoy/lib/libx.so [cmake-cache]",
                               "ROOTS: it points at /decoy [cmake-cache]",
                               "ZLIB_INCLUDE_DIR: it points at /usr/include [cmake-cache]"}));
}

TEST_F(PackageFaults, AWaiverCoversOneCheckAndKeepsItsReason) {
  workspace.write("app/samples/a.co", code_object_bytes(0x53f));
  workspace.write("app/samples/b.kpack", "KPAK");
  workspace.write("app/z.co", code_object_bytes(0x53f));
  app().instructions.waivers = {{"undeclared-device-code", "samples/*", "only samples"}};
  const AuditResult result = audit();
  ASSERT_EQ(result.findings.size(), 2);
  EXPECT_EQ(result.evidence["waived"].dump(),
            R"([{"check":"undeclared-device-code","subject":"samples/a.co","problem":"it holds code for gfx90a",)"
            R"("reason":"only samples"}])");
}

TEST_F(PackageFaults, AScriptThatTheKernelCannotStart) {
  workspace.write("app/bin/short", "#!/bin/sh\n" + std::string(300, '#'), 0755);
  workspace.write("app/bin/long", "#!/" + std::string(300, 'x') + "\n", 0755);
  EXPECT_EQ(faults(), Strings{"bin/long: its #! line has 303 characters [script]"});
}

TEST_F(PackageFaults, ACrashProvesNoAbsence) {
  app().instructions.proofs = {{.command = {"sh", "-c", "exit 1"}, .prints = "rocm", .absent = true}};
  EXPECT_EQ(faults(), Strings());
  app().instructions.proofs[0].command[2] = "kill -SEGV $$";
  EXPECT_PRED2(contains, join(faults(), ""), "which proves no absence [absence]");
}

}  // namespace
}  // namespace cairn
