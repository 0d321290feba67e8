#include <gtest/gtest.h>

#include "base/json.hpp"
#include "support/binaries.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

/// `NAME: VERDICT` for each item.
Strings verdicts_in(const std::string& json) {
  Strings verdicts;
  const Json document = Json::parse(json);
  for (const Json& item : document.at("items")) {
    verdicts.push_back(item.at("name").get<std::string>() + ": " + item.at("verdict").get<std::string>());
  }
  return verdicts;
}

std::string library_rule(const std::string& soname, const std::string& source, const std::string& rest = "") {
  return fmt::format(
      "\t$(CC) -w -shared -fPIC $(CPPFLAGS) {1} -o $(PREFIX)/lib/{0} -Wl,-soname,$(notdir {0}) "
      "$(LDFLAGS) {2}\n",
      soname, source, rest);
}

constexpr const char* install_rule = "all:\ninstall:\n\tmkdir -p $(PREFIX)/lib $(PREFIX)/include\n";

/// UCC has a HIP back end in a plug-in, and one function that exists only with it. Both MPIs use its public API.
class UccLosesHip : public testing::Test {
 protected:
  UccLosesHip() {
    workspace.package(
        "hip", built_by_make,
        {{"hip.c", "void hipMalloc(void) {}"},
         {"hip/hip_runtime_api.h", ""},
         {"Makefile", install_rule + library_rule("libamdhip64.so", "hip.c") + "\tcp -r hip $(PREFIX)/include\n"}});
    workspace.package("ucc", std::string(R"(depends = [{ spec = "hip", when = "+rocm" }]
[variants.rocm]
default = true
description = "collectives on GPU buffers"
on = ["ROCM=-DROCM"]
proof = [{ file = "lib/ucc/libucc_ec_rocm.so" }]
)") + built_by_make,
                      {{"ucc.c", "void ucc_init(void) {}\n#ifdef ROCM\nvoid ucc_stream(void) {}\n#endif\n"},
                       {"ec.c", "void ec(void) { hipMalloc(); }"},
                       {"Makefile", install_rule + library_rule("libucc.so", "$(ROCM) ucc.c") +
                                        "ifdef ROCM\n\tmkdir -p $(PREFIX)/lib/ucc\n" +
                                        library_rule("ucc/libucc_ec_rocm.so", "ec.c", "-lamdhip64") + "endif\n"}});
    configured_user("openmpi", "ucc_init", "");
    configured_user("mpich", "ucc_init", R"(printf 'checking for hip/hip_runtime_api.h... '
if [ -f "$with_hip/include/hip/hip_runtime_api.h" ]; then echo yes; else echo no; fi
echo 'checking for windows.h... no'
)");
  }

  void configured_user(const std::string& name, const std::string& function, const std::string& probes,
                       const std::string& libraries = "-lucc") const {
    const std::string configure = "#!/bin/sh\necho 'checking for ucc_init in -lucc... yes'\n" + probes +
                                  "echo \"PREFIX = ${1#--prefix=}\" | cat - rules >Makefile\n";
    workspace.package(name, "depends = [\"ucc\"]\n[build]\nsystem = \"autotools\"\nin_source = true\n",
                      {{"configure", configure},
                       {"user.c", "void user(void) { " + function + "(); }"},
                       {"rules", install_rule + library_rule("lib" + name + ".so", "user.c", libraries)}});
  }

  std::string impact(Strings arguments) const {
    arguments.insert(arguments.begin(), "impact");
    return cairn_says(workspace, arguments);
  }

  Workspace workspace;
};

TEST_F(UccLosesHip, InstalledStackGivesTheWholeAnswer) {
  cairn_says(workspace, {"install", "openmpi", "mpich"});
  const std::string answer = impact({"mpich", "openmpi", "--change", "ucc~rocm"});
  EXPECT_EQ(answer.substr(answer.find('\n')), R"(
ucc: loses-feature, must be rebuilt
  loses collectives on GPU buffers (ucc+rocm)
  build inferred  its build environment loses hip
  link  measured  libamdhip64.so of hip is linked by lib/ucc/libucc_ec_rocm.so, for hipMalloc
  run   measured  libamdhip64.so reaches it through ucc's plug-in lib/ucc/libucc_ec_rocm.so
mpich: loses-feature, must be rebuilt
  loses collectives on GPU buffers (ucc+rocm)
  build inferred  its build environment loses hip
  build measured  its configure step did not find hip/hip_runtime_api.h
  link  measured  libucc.so of ucc is linked by lib/libmpich.so, for ucc_init
  link  inferred  no proof of ucc ties any of those to the change; install the changed ucc to measure it
  link  measured  none of its files links a library of hip
  run   measured  libamdhip64.so reaches it through ucc's plug-in lib/ucc/libucc_ec_rocm.so
openmpi: loses-feature, must be rebuilt
  loses collectives on GPU buffers (ucc+rocm)
  build inferred  its build environment loses hip
  build measured  no probe in its configure log, and none of its installed headers, names a file of those
  link  measured  libucc.so of ucc is linked by lib/libopenmpi.so, for ucc_init
  link  inferred  no proof of ucc ties any of those to the change; install the changed ucc to measure it
  link  measured  none of its files links a library of hip
  run   measured  libamdhip64.so reaches it through ucc's plug-in lib/ucc/libucc_ec_rocm.so
Dead features:
  mpich: no flag names hip, and its build did not find: hip/hip_runtime_api.h
breaks: 0, loses a feature: 3, unaffected: 0)");
}

TEST_F(UccLosesHip, UsersOfWhatGoesBreak) {
  configured_user("streams", "ucc_stream", "");
  configured_user("stowaway", "hipMalloc", "", "-lamdhip64");
  cairn_says(workspace, {"install", "streams", "stowaway", "openmpi"});
  cairn_says(workspace, {"install", "ucc~rocm"});
  const std::string json = impact({"openmpi ^ucc+rocm", "stowaway", "streams", "--change", "ucc~rocm", "--json"});
  EXPECT_EQ(verdicts_in(json),
            (Strings{"ucc: loses-feature", "openmpi: loses-feature", "stowaway: breaks", "streams: breaks"}));
  const Json items = Json::parse(json)["items"];
  EXPECT_EQ(items[1]["evidence"][3].dump(),
            R"({"level":"link","basis":"measured","text":"ucc exports all of those after the change too"})");
  EXPECT_EQ(items[3]["evidence"][3].dump(),
            R"({"level":"link","basis":"measured","text":"ucc will not export ucc_stream"})");
}

TEST_F(UccLosesHip, RecipesAloneAnswerForOtherArchitectures) {
  copied_package(workspace, "docs", R"(depends = [{ spec = "ucc", kind = "build" }])", {{"a", ""}});
  copied_package(workspace, "strict", R"(depends = ["ucc+rocm"])", {{"a", ""}});
  copied_package(workspace, "top", R"(depends = ["strict"])", {{"a", ""}});
  EXPECT_EQ(verdicts_in(impact({"docs", "top", "hip", "--change", "~rocm", "--json"})),
            (Strings{"hip: unaffected", "ucc: loses-feature", "docs: unaffected", "strict: breaks", "top: breaks"}));
  const std::string json = impact({"openmpi", "--without", "hip", "--target", "aarch64,ppc64le", "--json"});
  EXPECT_EQ(verdicts_in(json), (Strings{"hip: breaks", "ucc: loses-feature", "openmpi: loses-feature", "hip: breaks",
                                        "ucc: loses-feature", "openmpi: loses-feature"}));
  EXPECT_EQ(Json::parse(json)["items"][5]["target"], "ppc64le");
  EXPECT_FALSE(contains(json, "measured"));
}

TEST_F(UccLosesHip, MarkdownKeepsNamesAsText) {
  EXPECT_EQ(impact({"ucc", "target=aarch64", "--change", "ucc~rocm", "--markdown"}), R"(## With ucc\~rocm, on aarch64

breaks: 0, loses a feature: 1, unaffected: 0

| package | verdict | rebuild | loses |
|---|---|---|---|
| ucc | loses-feature | yes | collectives on GPU buffers (ucc+rocm) |

### ucc

- build time, inferred: its build environment loses hip
- run time, inferred: it no longer runs with hip

Measured evidence was read from installed files and kept build logs. The rest is inferred.)");
}

TEST_F(UccLosesHip, FaultyChangesAreRefused) {
  const auto refusal = [&](const std::string& change) {
    const Result result = workspace.cairn({"impact", "openmpi", "--change", change});
    return std::to_string(result.status) + " " + result.err;
  };
  EXPECT_EQ(refusal("ucc~rocn"), "1 error: ucc has no variant 'rocn'\nhint: did you mean 'rocm'?\n");
  EXPECT_EQ(refusal("uc~rocm"),
            "1 error: the change 'uc~rocm' concerns no package of the plan\nhint: did you mean 'ucc'?\n");
  EXPECT_EQ(refusal("ucc@9"), "1 error: ucc has no version 9\nhint: it has 1.0\n");
  EXPECT_EQ(refusal("ucc"),
            "2 error: --change: 'ucc' is not a change of a package's version, variants or GPU targets\n"
            "hint: try 'ucc~rocm', 'ucx@1.9', 'amdgpu_target=gfx942', or '!hip' for a package that goes\n");
}

TEST(ImpactOfChange, VersionsAndGpuTargets) {
  const Workspace workspace;
  const std::string second = "[[versions]]\nversion = \"0.9\"\nsources = [{ url = \"file:///old.tar\", sha256 = \"" +
                             std::string(64, '0') + "\" }]\n";
  copied_package(workspace, "kernels", "device_code = true\n[gpu]\nunsupported = [\"gfx900\"]\n" + second, {{"a", ""}});
  copied_package(workspace, "solver", R"(depends = ["kernels", { spec = "kernels@1:", when = "+fast" }]
[variants.fast]
default = true
description = "the fast path"
)",
                 {{"a", ""}});
  const auto last_item = [&](const std::string& change) {
    const Json item = Json::parse(cairn_says(
        workspace, {"impact", "solver", "amdgpu_target=gfx90a", "--change", change, "--json"}))["items"]
                          .back();
    return Json::array({item["verdict"], item["rebuild"], item["loses"]}).dump();
  };
  EXPECT_EQ(last_item("kernels@0.9"), R"j(["loses-feature",true,["the fast path (solver+fast)"]])j");
  EXPECT_EQ(last_item("kernels@1.0"), R"(["unaffected",false,[]])");
  EXPECT_EQ(last_item("amdgpu_target=gfx90a,gfx942"), R"(["unaffected",true,[]])");
  EXPECT_EQ(last_item("solver amdgpu_target=gfx942"),
            R"j(["loses-feature",true,["device code for gfx90a (kernels)"]])j");
  EXPECT_EQ(last_item("amdgpu_target=gfx900"), R"(["breaks",false,[]])");
}

TEST(ImpactOnTree, FollowsChainsAndPlugInsOfAnyArchitecture) {
  const Workspace workspace;
  const fs::path lib = "tree/usr/lib/s390x-linux-gnu";
  const fs::path hsa = compile_c(workspace, "libhsa.so.1", "");
  const fs::path uct = compile_c(workspace, lib / "libuct.so.0", "");
  const fs::path hip = compile_c(workspace, "tree/opt/lib/libhip.so.6", "", {hsa});
  const Paths files = {uct, hip,
                       compile_c(workspace, lib / "ucx/libuct_rocm.so.0", "", {uct, hip, "-Wl,-rpath,/opt/lib"}),
                       compile_c(workspace, lib / "libstray.so", "", {hip}), compile_c(workspace, lib / "libz.so", "")};
  for (const fs::path& file : files) write_file(file, read_file(file).replace(18, 2, little_endian_bytes(22, 2)));

  EXPECT_EQ(cairn_says(workspace, {"impact", "--path", "tree", "--without", "libhsa.so.1"}), R"(With no libhsa.so.1:
opt/lib/libhip.so.6: breaks
  link  measured  it needs it itself: libhip.so.6 -> libhsa.so.1
usr/lib/s390x-linux-gnu/libstray.so: breaks
  run   measured  it loads it indirectly: libstray.so -> libhip.so.6 -> libhsa.so.1
  run   inferred  no search rule finds libhip.so.6, so the tree's own is assumed
usr/lib/s390x-linux-gnu/libuct.so.0: loses-feature
  loses the plug-in usr/lib/s390x-linux-gnu/ucx/libuct_rocm.so.0
  run   inferred  it still loads, but seems to open plug-ins that do not
usr/lib/s390x-linux-gnu/ucx/libuct_rocm.so.0: breaks
  run   measured  it loads it indirectly: libuct_rocm.so.0 -> libhip.so.6 -> libhsa.so.1
breaks: 3, loses a feature: 1, unaffected: 1)");
  EXPECT_EQ(cairn_says(workspace, {"impact", "--path", "tree/", "--without", "libhsa.so"}),
            "With no libhsa.so (no file of the tree names it; did you mean 'libhsa.so.1'?):\n"
            "breaks: 0, loses a feature: 0, unaffected: 5");
}

}  // namespace
}  // namespace cairn
