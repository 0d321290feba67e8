#include "binary/device_code.hpp"

#include <random>

#include <gtest/gtest.h>

#include "support/binaries.hpp"

namespace cairn {
namespace {

class DeviceCodeReading : public testing::Test {
 protected:
  DeviceCode read(const std::string& bytes) const { return read_device_code(workspace.write("input", bytes)); }

  Workspace workspace;
};

TEST_F(DeviceCodeReading, EntryIdsGiveCanonicalTargets) {
  EXPECT_EQ(bundle_entry_target("hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+:sramecc-"), "gfx90a:sramecc-:xnack+");
  EXPECT_EQ(bundle_entry_target("hip-amdgcn-amd-amdhsa-gfx906"), "gfx906");
  EXPECT_EQ(bundle_entry_target("hipv4-amdgcn-amd-amdhsa--gfx10-3-generic"), "gfx10-3-generic");
  EXPECT_EQ(bundle_entry_target("hipv4-amdgpu9.0a-amd-amdhsa--gfx90a"), "gfx90a");
  EXPECT_EQ(bundle_entry_target("hip-amdgpu-amd-amdhsa--gfx942:xnack+"), "gfx942:xnack+");
  EXPECT_EQ(bundle_entry_target("hip-spirv64-amd-amdhsa--amdgcnspirv"), "amdgcnspirv");
  EXPECT_EQ(bundle_entry_target("host-x86_64-unknown-linux-gnu-"), std::nullopt);
  EXPECT_EQ(bundle_entry_target("openmp-nvptx64-nvidia-cuda--sm_90"), std::nullopt);
}

TEST_F(DeviceCodeReading, LibraryHoldsBundlesOfEveryFormat) {
  const std::string with_magic = plain_bundle({{"hipv4-amdgcn-amd-amdhsa--gfx1030", "..CCOB\2..."}});
  const std::string both = bundle_for({"gfx906", "gfx90a:xnack+"});
  const std::string section =
      joined_bundles({both, compressed_bundle(both, 1), compressed_bundle(with_magic, 1, 0), compressed_bundle(both, 2),
                      compressed_bundle(with_magic, 2, 0), compressed_bundle(both, 3)});
  const DeviceCode code = read_device_code(compile_c(workspace, "libk.so", c_with_section(section + '\0')));
  EXPECT_EQ(code.unreadable, "");
  EXPECT_EQ(code.form, DeviceCode::Form::embedded);
  EXPECT_EQ(code.sizes, (CodeSizes{{"gfx1030", 20}, {"gfx906", 16}, {"gfx90a:xnack+", 16}}));
  EXPECT_EQ(code.bundles, (std::map<TargetIds, size_t>{{{"gfx1030"}, 2}, {{"gfx906", "gfx90a:xnack+"}, 4}}));
}

TEST_F(DeviceCodeReading, StaticLibrariesAreReadMemberByMember) {
  compile_c(workspace, "a.o", c_with_section(bundle_for({"gfx906"})));
  compile_c(workspace, "b.o", c_with_section("bitcode", "__CLANG_OFFLOAD_BUNDLE__hip_other"));
  compile_c(workspace, "c.o",
            R"(asm(".section \"__CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--gfx908\"\n.byte 1,2");)");
  ASSERT_EQ(workspace.run({"ar", "rc", "libk.a", "a.o", "b.o", "c.o"}).status, 0);
  const DeviceCode code = read_device_code(workspace.path("libk.a"));
  EXPECT_EQ(code.unreadable, "");
  EXPECT_EQ(code.sizes, (CodeSizes{{"gfx906", 4}, {"gfx908", 2}}));
}

TEST_F(DeviceCodeReading, CodeObjectsStateTheirTarget) {
  EXPECT_EQ(read(code_object_bytes(0x53f)).targets(), Strings{"gfx90a"});
  EXPECT_EQ(read(code_object_bytes(0xe3f)).targets(), Strings{"gfx90a:sramecc+:xnack-"});
  EXPECT_EQ(read(code_object_bytes(0x1000054)).targets(), Strings{"gfx11-generic"});
  EXPECT_EQ(read(code_object_bytes(0xfe)).targets(), Strings{"unknown-0xfe"});
  EXPECT_EQ(read(code_object_bytes(0x36)).form, DeviceCode::Form::code_object);
}

TEST_F(DeviceCodeReading, OnlyHipv4EntriesAreTakenAtTheirWord) {
  const std::string gfx1030 = code_object_bytes(0x36);
  const std::string bundle =
      plain_bundle({{"hipv4-amdgcn-amd-amdhsa--gfx900", gfx1030}, {"hip-amdgcn-amd-amdhsa--gfx906", gfx1030}});
  EXPECT_EQ(read(compressed_bundle(bundle, 2)).targets(), (Strings{"gfx1030", "gfx900"}));
}

TEST_F(DeviceCodeReading, AnEmptyEntryIsNoCode) {
  const DeviceCode code = read(plain_bundle({{"hipv4-amdgcn-amd-amdhsa--gfx900", ""}}));
  EXPECT_EQ(code.bundles, (std::map<TargetIds, size_t>{{{}, 1}}));
}

std::string offload_binary(const std::string& triple, const std::string& arch) {
  const std::string strings = std::string("triple\0arch\0", 12) + triple + '\0' + arch + '\0';
  const size_t image = 104 + strings.size();
  std::string bytes = "\x10\xff\x10\xad" + little_endian_bytes(1, 4);
  const std::vector<size_t> fields = {image + 5, 32, 40, 0, 72, 2, image, 5, 104, 116, 111, 117 + triple.size()};
  for (const size_t field : fields) bytes += little_endian_bytes(field, 8);
  return bytes + strings + "image";
}

TEST_F(DeviceCodeReading, MembersNamedAfterTheirProcessorCountAsOneBundle) {
  const std::map<std::string, std::string> members = {
      {"rtl-gfx90a.o", "gfx90a"}, {"rtl-gfx942.o", "gfx942"}, {"solver.o", "gfx906"}};
  for (const auto& [name, target] : members) {
    compile_c(workspace, name, c_with_section(offload_binary("amdgcn-amd-amdhsa", target), ".llvm.offloading"));
    ASSERT_EQ(workspace.run({"ar", "rc", "libk.a", name}).status, 0);
  }
  EXPECT_EQ(read_device_code(workspace.path("libk.a")).bundles,
            (std::map<TargetIds, size_t>{{{"gfx906"}, 1}, {{"gfx90a", "gfx942"}, 1}}));
}

TEST_F(DeviceCodeReading, OffloadBinariesCountAsOneBundle) {
  const std::string amd = offload_binary("amdgcn-amd-amdhsa", "gfx90a:xnack+");
  const std::string all = joined_bundles(
      {amd, offload_binary("nvptx64-nvidia-cuda", "sm_90"), offload_binary("amdgcn-amd-amdhsa", "gfx942")});
  const DeviceCode code = read_device_code(compile_c(workspace, "a.o", c_with_section(all, ".llvm.offloading")));
  EXPECT_EQ(code.sizes, (CodeSizes{{"gfx90a:xnack+", 5}, {"gfx942", 5}}));
  EXPECT_EQ(code.bundle_count(), 1);
  EXPECT_EQ(read(amd.substr(0, 60)).unreadable, "an LLVM offload binary cannot be read: it is cut short");
}

TEST_F(DeviceCodeReading, OffloadFormatTwoHasSeveralEntriesUnderOneHeader) {
  const std::string strings = std::string("triple\0arch\0amdgpu-amd-amdhsa\0gfx90a\0gfx942\0", 44);
  constexpr size_t table = 32 + 2 * 40 + 2 * 48;
  const std::vector<std::vector<size_t>> rows = {{table + 44 + 8, 32, 2},
                                                 {0, 112, 2, table + 44, 3},
                                                 {0, 160, 2, table + 47, 5},
                                                 {table, table + 12, 17, table + 7, table + 30, 6},
                                                 {table, table + 12, 17, table + 7, table + 37, 6}};
  std::string bytes = "\x10\xff\x10\xad" + little_endian_bytes(2, 4);
  for (const auto& row : rows) {
    for (const size_t field : row) bytes += little_endian_bytes(field, 8);
  }
  EXPECT_EQ(read(bytes + strings + "twoimage").sizes, (CodeSizes{{"gfx90a", 3}, {"gfx942", 5}}));
}

TEST_F(DeviceCodeReading, KpackIsRecognisedAndNotRead) {
  const std::string reason = "its device code is in kpack form, which cairn cannot read";
  EXPECT_EQ(read("KPAK" + std::string(12, '\1')).unreadable, reason);
  EXPECT_EQ(read_device_code(compile_c(workspace, "liba.so", c_with_section("x", ".rocm_kpack_ref"))).unreadable,
            reason);
  const std::string hollow = R"(asm(".section .hip_fatbin,\"a\",%nobits\n.zero 64\n.text"); void f(void) {})";
  EXPECT_EQ(read_device_code(compile_c(workspace, "b.o", hollow)).unreadable, reason);
}

TEST_F(DeviceCodeReading, EveryTruncationIsReported) {
  const std::string plain = bundle_for({"gfx906"});
  for (const std::string& whole : {plain, compressed_bundle(plain, 1), compressed_bundle(plain, 1, 0),
                                   compressed_bundle(plain, 2), compressed_bundle(plain, 3)}) {
    ASSERT_EQ(read(whole).unreadable, "");
    for (size_t size = whole == plain ? plain_bundle_magic.size() : 4; size < whole.size(); ++size) {
      EXPECT_EQ(read(whole.substr(0, size)).unreadable, "offload bundle 1 cannot be read: it is cut short") << size;
    }
  }
  const std::string library = read_file(compile_c(workspace, "libk.so", c_with_section(plain)));
  for (size_t size = 4; size < library.size(); size += 1 + size / 4) {
    EXPECT_NE(read(library.substr(0, size)).unreadable, "") << size;
  }
}

TEST_F(DeviceCodeReading, AbsurdSizesAndUnknownFormatsAreRefused) {
  const auto refusal = [&](std::string bytes, size_t offset, std::uint64_t value, size_t width) {
    const std::string reason = read(bytes.replace(offset, width, little_endian_bytes(value, width))).unreadable;
    return replace_all(reason, "offload bundle 1 cannot be read: ", "");
  };
  const std::string plain = bundle_for({"gfx906"});
  const std::string packed = compressed_bundle(plain, 3);
  constexpr std::uint64_t huge = std::uint64_t{1} << 60;
  EXPECT_EQ(refusal(plain, 24, huge, 8), "it claims 1152921504606846976 entries, and the limit is 4096");
  EXPECT_EQ(refusal(plain, 40, ~std::uint64_t{0}, 8), "it is cut short");
  EXPECT_EQ(refusal(plain, 48, huge, 8), "it claims 1152921504606846976 bytes for a name, and the limit is 1024");
  EXPECT_EQ(refusal(packed, 4, 4, 2), "it is compressed in format 4, and cairn reads 1 to 3");
  EXPECT_EQ(refusal(packed, 6, 7, 2), "it is compressed by method 7, and cairn reads zlib and zstd");
  EXPECT_EQ(refusal(packed, 8, 0, 8), "it is cut short");
  EXPECT_EQ(refusal(packed, 16, huge, 8),
            "it claims 1152921504606846976 bytes once unpacked, and the limit is " + format_size(64 * gibibyte));
  EXPECT_EQ(refusal(packed, 16, gibibyte, 8), "it unpacks to less than the 1073741824 bytes it claims");
  EXPECT_EQ(refusal(compressed_bundle(plain + "more", 3), 16, plain.size(), 8),
            fmt::format("it unpacks to more than the {} bytes it claims", plain.size()));
}

TEST_F(DeviceCodeReading, DamageNamesTheBundleAndKeepsWhatCameBefore) {
  const DeviceCode code = read(joined_bundles({bundle_for({"gfx906"}), std::string(40, 'x')}));
  EXPECT_EQ(code.unreadable, "offload bundle 2 cannot be read: it does not start like a bundle");
  EXPECT_EQ(code.targets(), Strings{"gfx906"});
}

TEST_F(DeviceCodeReading, RandomDamageNeverEscapesAsAnException) {
  const std::string library = read_file(compile_c(workspace, "libk.so", c_with_section(bundle_for({"gfx906"}))));
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string damaged = library;
    for (int i = 0; i < 40; ++i) damaged[4 + random() % (damaged.size() - 4)] = static_cast<char>(random());
    EXPECT_NO_THROW(read(damaged));
  }
}

TEST_F(DeviceCodeReading, AgreesWithClangOnWhatItCompiled) {
  workspace.write("k.hip", "__attribute__((global)) void k(int* x) { *x = 1; }\n");
  if (!host_has("clang++")) GTEST_SKIP() << "needs clang++";
  const Result compiled =
      workspace.run({"clang++", "-x", "hip", "-nogpulib", "-nogpuinc", "--cuda-device-only", "-c",
                     "--offload-arch=gfx90a:xnack+:sramecc-", "--offload-arch=gfx1030", "k.hip", "-o", "k.hipfb"});
  if (compiled.status != 0) GTEST_SKIP() << "this clang cannot compile HIP: " << compiled.err;
  const DeviceCode code = read_device_code(workspace.path("k.hipfb"));
  EXPECT_EQ(code.unreadable, "");
  EXPECT_EQ(code.targets(), (Strings{"gfx1030", "gfx90a:sramecc-:xnack+"}));
}

TEST_F(DeviceCodeReading, DamagedStreamsAndUnknownContainersAreNotPassedOver) {
  for (const int method : {0, 1}) {
    std::string packed = compressed_bundle(bundle_for({"gfx906"}), 3, method);
    EXPECT_PRED2(contains, read(packed.replace(32, 4, "junk")).unreadable, "stream is damaged");
  }
  EXPECT_PRED2(contains, read("!<thin>\n").unreadable, "it is a thin archive");
  EXPECT_PRED2(contains, read(offload_binary("amdgcn-amd-amdhsa", "")).unreadable, "it names no processor");
  EXPECT_PRED2(contains, read(offload_binary("amdgcn-amd-amdhsa", "gfx906").replace(4, 1, "\3")).unreadable,
               "it has format 3");
}

}  // namespace
}  // namespace cairn
