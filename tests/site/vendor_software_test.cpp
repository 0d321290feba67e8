#include <gtest/gtest.h>

#include "base/json.hpp"
#include "sample_host.hpp"
#include "site/compiler_search.hpp"
#include "site/module_system.hpp"

namespace cairn {
namespace {

constexpr const char* lmod_program = "/usr/share/lmod/lmod/libexec/lmod";

TEST(VendorSoftware, CompilersAreKnownByTheirBanners) {
  const SampleHost host;
  host.program("cce/craycc", "Cray clang version 17.0.1  (5ec9405551a8c8845cf14e81dc28bff7aa3935cb)");
  host.program("cce/crayftn", "");
  host.program("rocm/amdclang",
               "AMD clang version 18.0.0git (https://github.com/RadeonOpenCompute/llvm-project roc-6.2.4 24392)");
  host.program("stack/amdclang", "clang version 20.1.8");
  const auto found =
      find_compilers(join(Paths{host.path("cce"), host.path("rocm"), host.path("stack")}, ":"), host.environment);
  EXPECT_EQ(texts_of(found, &Compiler::str), (Strings{"cce@17.0.1", "rocmcc@6.2.4"}));
  EXPECT_EQ(found.at(0).fc, host.path("cce/crayftn"));
}

TEST(VendorSoftware, RocmsCompilerSaysWhichGpusItKnows) {
  if (!host_has("clang")) GTEST_SKIP() << "needs clang";
  const Workspace host;
  host.write("new/llvm/bin/clang", "#!/bin/sh\nprintf 'Available CPUs:\\n\\tgfx90a\\n\\tgfx1310\\n' >&2\n", 0755);
  host.write("old/lib/llvm/bin/clang", "#!/bin/sh\nexec clang \"$@\"\n", 0755);
  const auto plan = [&](const std::string& externals, const std::string& target) {
    const fs::path file = host.write("site.toml", "[packages.hip]\nbuildable = false\nexternals = [" + externals + "]");
    return host.cairn({"--config", file, "plan", "ucx+rocm", "amdgpu_target=" + target});
  };
  const std::string old = R"({ spec = "hip@6.2.4", prefix = "old" })";
  EXPECT_EQ(plan(old, "gfx90a").status, 0);
  EXPECT_PRED2(contains, plan(old, "gfx1310").err, "/old does not know gfx1310");
  EXPECT_PRED2(contains, plan(old + R"(, { spec = "hip@6.0.0", prefix = "new" })", "gfx1310").out, "hip@6.0.0");
}

TEST(VendorSoftware, ALockFileBringsTheVariablesThatItsCompilerNeeds) {
  const Workspace host;
  const fs::path wrapper = host.write("vendor/bin/cc", "#!/bin/sh\ntest \"$PE_ENV\" = GNU && exec gcc \"$@\"\n", 0755);
  const std::string version(trim(host.run({"gcc", "-dumpfullversion"}).out));
  host.write("compilers.yaml", fmt::format(R"(compilers:
- compiler:
    spec: gcc@{0}
    paths: {{cc: {1}, cxx: {1}}}
    environment: {{set: {{PE_ENV: GNU}}}}
)",
                                           version, wrapper.string()));
  host.package("app", "build.system = \"make\"",
               {{"Makefile", "all:\ninstall:\n\tinstall -D Makefile $(PREFIX)/share/app\n"}});
  ASSERT_EQ(host.cairn({"--config", "compilers.yaml", "plan", "app", "--lock", "app.lock"}).status, 0);
  ASSERT_PRED2(contains, read_file(host.path("app.lock")), wrapper.string());
  const Result result = host.cairn({"install", "--lock", "app.lock"});
  EXPECT_EQ(result.status, 0) << result.err;
}

/// Stand-ins for a Cray system, laid out as HPE's modules and sites' files describe it.
class CraySite : public testing::Test, protected Workspace {
 protected:
  void SetUp() override {
    if (!fs::exists(lmod_program)) GTEST_SKIP() << "needs Lmod";
    environment["LMOD_CMD"] = lmod_program;
    environment["MODULEPATH"] = path("modules");
    const std::string version = std::string(trim(run({"gcc", "-dumpfullversion"}).out));
    write("site.yaml", fmt::format(site_file, version, path().string()));

    library("opt/rocm/lib/libamdhip64.so", "int hipMalloc(void) { return 0; }");
    library("opt/libfabric/1.15.2.0/lib64/libfabric.so", "int fi_version(void) { return 15; }");
    write("opt/libfabric/1.15.2.0/include/rdma/fabric.h", "");
    library("opt/mpich/8.1.29/gtl/lib/libmpi_gtl_hsa.so", "int gtl = 1;");
    library(mpi + "/lib/libmpi.so",
            "extern int gtl __attribute__((weak)); int fi_version(void);\n"
            "int MPI_Send(void) { return &gtl ? fi_version() : -1; }",
            {"-L" + path("opt/libfabric/1.15.2.0/lib64").string(), "-lfabric"});
    write(mpi + "/include/mpi.h", "int MPI_Send(void);\n");
    write(mpi + "/bin/mpicc",
          fmt::format("#!/bin/sh\nexec \"$MPICH_CC\" -I{0}/include \"$@\" -L{0}/lib -lmpi\n", path(mpi).string()),
          0755);
    write("opt/craype/bin/cc", "#!/bin/sh\n[ \"$PE_ENV\" = GNU ] && exec /usr/bin/gcc \"$@\"\n", 0755);
    write("opt/craype/bin/CC", "#!/bin/sh\n[ \"$PE_ENV\" = GNU ] && exec /usr/bin/g++ \"$@\"\n", 0755);

    module("PrgEnv-gnu/8.5", "setenv PE_ENV GNU\nprepend-path PATH @/craype/bin");
    module("libfabric/1.15.2.0", "prepend-path LD_LIBRARY_PATH @/libfabric/1.15.2.0/lib64");
    module("cray-mpich/8.1.29",
           "setenv CRAY_MPICH_BASEDIR @/mpich/8.1.29/ofi\nsetenv CRAY_MPICH_DIR @/mpich/8.1.29/ofi/gnu/12.3");
  }

  void library(const std::string& file, const std::string& code, const Strings& options = {}) const {
    write(file, "");
    ASSERT_EQ(
        run(followed_by<std::string>({"gcc", "-shared", "-fPIC", write("library.c", code), "-o", file}, options)).err,
        "");
  }

  void module(const std::string& name, const std::string& lines) const {
    write("modules/" + name, "#%Module\n" + replace_all(lines, "@", path("opt").string()) + "\n");
  }

  Result on_site(const Strings& words) const {
    return cairn(followed_by<std::string>({"--config", "site.yaml"}, words));
  }

  static constexpr const char* site_file = R"(compilers:
- compiler:
    spec: gcc@{0}
    paths: {{cc: cc, cxx: CC}}
    modules: [PrgEnv-gnu]
packages:
  all:
    providers: {{mpi: [cray-mpich@8.1.29]}}
  cray-mpich:
    buildable: false
    externals:
    - {{spec: cray-mpich@8.1.29%cce, prefix: {1}/opt/mpich/8.1.29/ofi/crayclang/17.0}}
    - {{spec: cray-mpich@8.1.29%gcc, modules: [cray-mpich/8.1.29]}}
  libfabric:
    buildable: false
    externals:
    - {{spec: libfabric@1.15.2.0 fabrics=cxi, modules: [libfabric/1.15.2.0]}}
  hip:
    buildable: false
    externals:
    - {{spec: hip@6.0.3, prefix: {1}/opt/rocm/hip}}
)";
  const std::string mpi = "opt/mpich/8.1.29/ofi/gnu/12.3";
};

TEST_F(CraySite, PlansTheBenchmarksWithNothingElseToBuild) {
  const Result result = on_site({"plan", "--json", "osu-micro-benchmarks+rocm", "amdgpu_target=gfx90a"});
  ASSERT_EQ(result.status, 0) << result.err;
  StringMap origins;
  const Json plan = Json::parse(result.out);
  for (const Json& node : plan.at("nodes"))
    origins[node.at("name")] = replace_all(node.value("prefix", "built"), path().string() + "/", "");
  EXPECT_EQ(origins, (StringMap{{"osu-micro-benchmarks", "built"},
                                {"cray-mpich", mpi},
                                {"cray-gtl", "opt/mpich/8.1.29/gtl"},
                                {"libfabric", "opt/libfabric/1.15.2.0"},
                                {"hip", "opt/rocm"}}));
}

TEST_F(CraySite, BuildsAProgramThatLoadsTheTransportLibrary) {
  package("app", "depends = [\"mpi+rocm\"]\n[build]\nsystem = \"make\"",
          {{"Makefile", "app:\n\tmpicc $(LDFLAGS) app.c -o app\ninstall:\n\tinstall -D app $(PREFIX)/bin/app\n"},
           {"app.c", "#include <mpi.h>\nint main(void) { return MPI_Send(); }\n"}});
  const Result result = on_site({"install", "app"});
  ASSERT_EQ(result.status, 0) << result.err;
  environment["LD_LIBRARY_PATH"] = path("opt/libfabric/1.15.2.0/lib64");
  EXPECT_EQ(cairn({"run", "app", "--", "app"}).status, 15);
  EXPECT_PRED2(contains, cairn({"env", "app"}).out, "MPICH_GPU_SUPPORT_ENABLED=1");
}

TEST_F(CraySite, WhatTheModulesSetEntersTheHash) {
  const auto hash = [&] { return Json::parse(on_site({"plan", "--json", "zlib"}).out).at("nodes").back().at("hash"); };
  const Json before = hash();
  environment["UNRELATED"] = "1";
  EXPECT_EQ(hash(), before);
  module("PrgEnv-gnu/8.5", "setenv PE_ENV CRAY\nprepend-path PATH @/craype/bin");
  EXPECT_NE(hash(), before);
}

TEST_F(CraySite, PlansButDoesNotBuildWhereTheModulesDoNotLoad) {
  remove_tree(path("modules/libfabric"));
  const Result plan = on_site({"plan", "libfabric"});
  EXPECT_EQ(plan.status, 0);
  EXPECT_PRED2(contains, plan.out + plan.err, "libfabric@1.15.2.0 goes without its modules libfabric/1.15.2.0: ");
  EXPECT_PRED2(contains, on_site({"install", "libfabric"}).err, "declared by its modules alone");
}

TEST_F(CraySite, BothModuleSystemsGiveOneAnswerWhateverIsLoaded) {
  const std::string script = value_of(current_environment(), "CAIRN_TEST_MODULECMD");
  if (script.empty()) GTEST_SKIP() << "needs Environment Modules";
  const Environment expected = {{"PATH", path("opt/craype/bin")}, {"PE_ENV", "GNU"}};
  const fs::path modulecmd = write("modulecmd", "#!/bin/sh\nexec tclsh " + shell_quote(script) + " \"$@\"\n", 0755);
  for (const auto& [variable, program] : StringMap{{"LMOD_CMD", lmod_program}, {"MODULES_CMD", modulecmd}}) {
    environment.erase("LMOD_CMD");
    environment[variable] = program;
    EXPECT_EQ(variables_from_modules({"PrgEnv-gnu"}, environment), expected) << variable;
    Environment loaded;
    const std::string shell = run({"sh", "-c", "eval \"$(\"$0\" sh load PrgEnv-gnu)\" && env -0", program}).out;
    for (const std::string& line : split(shell, std::string_view("\0", 1)))
      loaded[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    ASSERT_EQ(value_of(loaded, "PE_ENV"), "GNU");
    EXPECT_EQ(variables_from_modules({"PrgEnv-gnu"}, loaded), expected) << variable;
    EXPECT_PRED2(contains, error_from([&] { variables_from_modules({"absent; touch mark"}, environment); }),
                 "absent; touch mark");
  }
}

}  // namespace
}  // namespace cairn
