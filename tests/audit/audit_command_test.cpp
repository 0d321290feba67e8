#include <gtest/gtest.h>

#include "base/json.hpp"
#include "support/binaries.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

/// `CHECK SUBJECT` for each finding.
Strings findings_in(const Result& result) {
  Strings findings;
  const Json document = Json::parse(result.out);
  for (const Json& finding : document.at("findings")) {
    findings.push_back(finding.at("check").get<std::string>() + " " + finding.at("subject").get<std::string>());
  }
  EXPECT_EQ(result.status, findings.empty() ? 0 : 1);
  return findings;
}

TEST(AuditOfPath, NamesTheLibraryWhatItHoldsAndThisMachinesGpu) {
  const Workspace workspace;
  workspace.write("sys/class/kfd/kfd/topology/nodes/1/properties", "simd_count 144\ngfx_target_version 100300\n");
  workspace.write("rocm/k.hipfb", bundle_for({"gfx906", "gfx90a"}));
  const Result result = workspace.cairn({"audit", "--path", "rocm"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out, R"(rocm/k.hipfb
  gfx906                         4 B
  gfx90a                         4 B
  does not run on gfx1030
rocm/k.hipfb: it holds code for gfx906, gfx90a, so it does not run on gfx1030 [gpu-match]
  expected: code for gfx1030
  fix: use a build made with amdgpu_target=gfx1030
1 finding
)");
}

TEST(AuditOfPath, FollowsTheRuntimesMatchingRule) {
  const Workspace workspace;
  workspace.write("k", bundle_for({"gfx11-generic", "gfx906", "gfx908:xnack-", "gfx90a:xnack+"}));
  const auto status = [&](const char* gpu) { return workspace.cairn({"audit", "--path", "k", "--gpu", gpu}).status; };
  for (const char* gpu : {"gfx1102", "gfx906:xnack+", "MI100", "gfx90a:sramecc+:xnack+"})
    EXPECT_EQ(status(gpu), 0) << gpu;
  for (const char* gpu : {"gfx1030", "gfx908:xnack+", "gfx90a", "gfx906,gfx942"}) EXPECT_EQ(status(gpu), 1) << gpu;
  EXPECT_EQ(status("gfx90"), 2);
}

TEST(AuditOfPath, LooseFilesCountTogetherAndHostLibrariesAreInformation) {
  const Workspace workspace;
  workspace.write("t/library/K-gfx90a.hsaco", code_object_bytes(0x53f));
  workspace.write("t/library/K-gfx1030.hsaco", compressed_bundle(bundle_for({"gfx1030"}), 2));
  compile_c(workspace, "t/libuser.so", "", {compile_c(workspace, "libabsent.so.1", "")});
  const Result result = workspace.cairn({"audit", "--path", "t", "--gpu", "gfx90a", "--json"});
  EXPECT_EQ(findings_in(result), Strings());
  Json document = Json::parse(result.out);
  EXPECT_EQ(document["files"][1].dump(), R"({"path":"t/library/K-gfx90a.hsaco","amdgpu_targets":["gfx90a"],)"
                                         R"("bytes":{"gfx90a":64},"bundles":1,"runs_on":{"gfx90a":true}})");
  EXPECT_TRUE(document["host_libraries"].at("libabsent.so.1").is_null());
  EXPECT_EQ(findings_in(workspace.cairn({"audit", "--path", "t", "--gpu", "gfx942", "--json"})),
            Strings{"gpu-match t/library"});
}

TEST(AuditOfPath, ReadsTheLibrariesThatAProgramLoads) {
  Workspace workspace;
  const fs::path kernels = compile_c(workspace, "far/libkernels.so", c_with_section(bundle_for({"gfx90a"})));
  const fs::path middle = compile_c(workspace, "near/libmiddle.so", "", {kernels});
  compile_c(workspace, "app", "int main(void) {}", {middle, "-Wl,-rpath,$ORIGIN/near"});
  const auto findings = [&](const char* gpu) {
    return findings_in(workspace.cairn({"audit", "--path", "app", "--gpu", gpu, "--json"}));
  };
  EXPECT_EQ(findings("gfx90a"), Strings{"unreadable libkernels.so"});
  workspace.environment["LD_LIBRARY_PATH"] = kernels.parent_path();
  EXPECT_EQ(findings("gfx90a"), Strings());
  EXPECT_EQ(findings("gfx942"), Strings{"gpu-match " + kernels.string()});
}

TEST(AuditOfPath, OpensArchivesWithinArchives) {
  const Workspace workspace;
  workspace.write("lib/k", bundle_for({"gfx906"}));
  ASSERT_EQ(
      workspace.run({"sh", "-c", "tar -czf inner.tgz lib && tar -cf outer inner.tgz && head -c 90 inner.tgz >cut.tgz"})
          .status,
      0);
  const auto findings = [&](const char* file, const char* gpu) {
    return findings_in(workspace.cairn({"audit", "--path", file, "--gpu", gpu, "--json"}));
  };
  EXPECT_EQ(findings("outer", "gfx906"), Strings());
  EXPECT_EQ(findings("outer", "gfx90a"), Strings{"gpu-match outer/inner.tgz/lib/k"});
  EXPECT_EQ(findings("cut.tgz", "gfx906"), Strings{"unreadable cut.tgz"});
}

TEST(AuditOfPath, PlugInsForOneGpuEachCountFamilyByFamily) {
  const Workspace workspace;
  for (const std::string name : {"conv_gfx90a", "conv_gfx942", "gemm_gfx90a"})
    compile_c(workspace, "t/lib" + name + ".so", c_with_section(bundle_for({name.substr(5)})));
  EXPECT_EQ(findings_in(workspace.cairn({"audit", "--path", "t", "--gpu", "gfx90a", "--json"})), Strings());
  EXPECT_EQ(findings_in(workspace.cairn({"audit", "--path", "t", "--gpu", "gfx942", "--json"})),
            Strings{"gpu-match t/libgemm_*.so"});
}

TEST(AuditOfPath, SeesTheGpusThatTheRuntimeWould) {
  const Workspace workspace;
  workspace.write("sys/class/kfd/kfd/topology/nodes/1/properties", "gfx_target_version 100301\n");
  workspace.write("sys/class/kfd/kfd/topology/nodes/2/properties", "gfx_target_version 90010\nunique_id 255\n");
  workspace.write("k", bundle_for({"gfx1030", "gfx90a:xnack+"}));
  const auto status = [&](const std::string& variables) {
    return workspace.run({"sh", "-c", variables + R"( "$0" audit --path k)", cairn_program()}).status;
  };
  EXPECT_EQ(status("HSA_XNACK=1"), 1);
  EXPECT_EQ(status("HIP_VISIBLE_DEVICES=1"), 1);
  EXPECT_EQ(status("HSA_XNACK=1 HIP_VISIBLE_DEVICES=1"), 0);
  EXPECT_EQ(status("HSA_XNACK=1 ROCR_VISIBLE_DEVICES=GPU-00000000000000ff HIP_VISIBLE_DEVICES=0"), 0);
  EXPECT_EQ(status("HSA_OVERRIDE_GFX_VERSION=10.3.0"), 0);
}

TEST(AuditOfPath, AbsurdSizesAreRefusedUnderAMemoryCap) {
  const Workspace workspace;
  const auto capped = [&](const Strings& arguments) {
    Strings argv = {"sh", "-c", R"(ulimit -v 400000 && exec "$@")", "sh", cairn_program()};
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    return workspace.run(argv);
  };
  if (capped({"--version"}).status != 0) GTEST_SKIP() << "a sanitizer's shadow memory does not fit under the cap";
  const std::string plain = bundle_for({"gfx906"});
  workspace.write("t/entries", std::string(plain).replace(24, 8, little_endian_bytes(1UL << 40, 8)));
  workspace.write("t/size", compressed_bundle(plain, 3).replace(16, 8, little_endian_bytes(8 * gibibyte, 8)));
  EXPECT_EQ(findings_in(capped({"audit", "--path", "t", "--json"})),
            (Strings{"unreadable t/entries", "unreadable t/size"}));
}

TEST(AuditOfPackage, NoticesWhatHasChangedSinceTheInstall) {
  const Workspace workspace;
  copied_package(workspace, "low", "", {{"a", "1"}, {"b", "2"}, {"c", "3"}});
  copied_package(workspace, "top", "depends = [\"low\"]\ndevice_code = true\n", {{"k.co", code_object_bytes(0x53f)}});
  cairn_says(workspace, {"install", "top", "amdgpu_target=gfx90a"});
  EXPECT_EQ(findings_in(workspace.cairn({"audit", "top", "--gpu", "gfx90a", "--json"})), Strings());
  EXPECT_EQ(workspace.cairn({"audit", "top", "--gpu", "gfx942"}).status, 1);

  const fs::path prefix = location_of(workspace, "low");
  fs::remove(prefix / "a");
  fs::remove(prefix / "b");
  write_file(prefix / "b", "9");
  write_file(prefix / "d", "4");
  EXPECT_EQ(findings_in(workspace.cairn({"audit", "top", "--json"})),
            (Strings{"changed-file b", "added-file d", "missing-file a"}));
}

TEST(AuditOfPackage, PrintsBillsOfMaterials) {
  const Workspace workspace;
  copied_package(workspace, "tool", "license = \"see COPYING\"", {{"a", "1"}});
  copied_package(workspace, "top", "license = \"MIT OR Zlib\"\ndepends = [{ spec = \"tool\", kind = \"build\" }]",
                 {{"b", "2"}});
  cairn_says(workspace, {"install", "top"});

  Json bill = Json::parse(cairn_says(workspace, {"audit", "top", "--sbom", "CycloneDX"}));
  EXPECT_EQ(bill["metadata"]["component"]["purl"], "pkg:generic/top@1.0");
  EXPECT_EQ(bill["metadata"]["component"]["licenses"].dump(), R"([{"expression":"MIT OR Zlib"}])");
  EXPECT_EQ(bill["components"][0]["licenses"].dump(), R"([{"license":{"name":"see COPYING"}}])");
  EXPECT_EQ(bill["components"][0]["scope"], "excluded");
  EXPECT_EQ(bill["dependencies"][0]["dependsOn"], Json::array({bill["components"][0]["bom-ref"]}));

  bill = Json::parse(cairn_says(workspace, {"audit", "top", "--sbom", "spdx"}));
  EXPECT_EQ(bill["packages"][1]["licenseDeclared"], "NOASSERTION");
  EXPECT_EQ(bill["relationships"][1], (Json{{"spdxElementId", bill["packages"][1]["SPDXID"]},
                                            {"relationshipType", "BUILD_DEPENDENCY_OF"},
                                            {"relatedSpdxElement", bill["packages"][0]["SPDXID"]}}));
}

TEST(AuditOfPackage, RealCMakeCannotIgnoreAFlagOrReachOutside) {
  if (!host_has("cmake")) GTEST_SKIP() << "needs cmake";
  const Workspace workspace;
  const fs::path decoy = workspace.write("decoy/include/shmem.h", "").parent_path();
  workspace.package("leaky", "[build]\nsystem = \"cmake\"\nargs = [\"-DWITH_RCOM=ON\"]\n",
                    {{"CMakeLists.txt",
                      "cmake_minimum_required(VERSION 3.16)\nproject(leaky NONE)\nfind_path(SHMEM_DIR shmem.h PATHS " +
                          decoy.string() + ")\ninstall(FILES CMakeLists.txt DESTINATION share)\n"}});
  const Result result = workspace.cairn({"install", "leaky", "--config", no_sandbox_config(workspace)});
  EXPECT_EQ(result.status, 1);
  EXPECT_PRED2(contains, result.err, "-DWITH_RCOM: the build system did not use it [ignored-flag]");
  EXPECT_PRED2(contains, result.err, "SHMEM_DIR: it points at " + decoy.string() + " [cmake-cache]");
  EXPECT_EQ(listed(workspace), Strings());
}

TEST(AuditOfPackage, ABuildWithoutASandboxMayNotReadAForeignFile) {
  if (!host_has("cmake")) GTEST_SKIP() << "needs cmake";
  const Workspace workspace;
  const std::string foreign = workspace.write("other-rocm/hip-config.cmake", "");
  workspace.package(
      "leaky", "[build]\nsystem = 'cmake'\n",
      {{"CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(leaky NONE)\ninclude(" + foreign +
                              " OPTIONAL)\ninstall(FILES CMakeLists.txt DESTINATION share)\n"}});
  EXPECT_PRED2(contains, workspace.cairn({"install", "leaky", "--config", no_sandbox_config(workspace)}).err,
               foreign + ": the build read it [undeclared-input]");
  EXPECT_EQ(listed(workspace), Strings());
}

}  // namespace
}  // namespace cairn
