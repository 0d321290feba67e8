#include <cmath>
#include <random>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "test_wave.hpp"

namespace vgpu {
namespace {

struct Example {
  const char* line;
  u32 first;
  u32 second;
  u32 expected;
  const char* target = "gfx90a";
};

// v1 and v2 are the sources, and v3 starts as 0xaaaabbbb.
const Example examples[] = {
    {"v_add_u32_e32 v3, -1, v2", 0, 0, 0xffffffff},
    {"v_add_u32_e64 v3, v1, v2 clamp", 0xfffffff0, 0x20, 0xffffffff},
    {"v_add_u32_e32 v3, 1.0, v2", 0, 1, 0x3f800001},
    {"v_mul_f32_e64 v3, -|v1|, v2 mul:2", 0xc0400000, 0x3f000000, 0xc0400000},
    {"v_max_f32_e64 v3, v1, v1 clamp", 0x7fc00000, 0, 0},
    {"v_min_f32_e32 v3, v1, v2", 0, 0x80000000, 0x80000000},
    {"v_rcp_f32_e32 v3, v1", 0x7f000000, 0, 0},
    {"v_cvt_i32_f32_e32 v3, v1", 0x4f800000, 0, 0x7fffffff},
    {"v_add_f16_e32 v3, 1.0, v2", 0, 0x12344000, 0x00004200},
    {"v_add_f16_e32 v3, 1.0, v2", 0, 0x12344000, 0xaaaa4200, "gfx1030"},
    {"v_mad_u16 v3, v1, v2, 1 op_sel:[1,0,0,1]", 0x00030000, 5, 0x0010bbbb},
    {"v_add_u32_sdwa v3, sext(v1), v2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2 src1_sel:WORD_1",
     0x00ff0000, 0x00050000, 0xaaaa04bb},
    {"v_mov_b32_sdwa v3, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:DWORD", 0x80, 0, 0xffff8000},
    {"v_pk_sub_i16 v3, v1, v3 op_sel:[0,1] op_sel_hi:[1,0]", 0xbbbdaaab, 0, 0x00020001},
    {"v_pk_mul_f16 v3, v1, 2.0 op_sel_hi:[1,0] neg_hi:[1,0]", 0x3c004000, 0, 0xc0004400},
    {"v_fma_mixhi_f16 v3, v1, v2, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", 0x40000000, 0x40400000, 0x4700bbbb},
    {"v_perm_b32 v3, v1, v2, 0xc0d0904", 0x11223344, 0x80000000, 0x00ffff44},
    {"v_bfe_i32 v3, v1, 4, 4", 0xf0, 0, 0xffffffff},
    {"v_dot4_i32_iu8 v3, v1, v2, 1 neg_lo:[1,0,0]", 0xff02, 0xff03, 0xffffff08, "gfx1100"},
    {"v_bitop3_b32 v3, v1, v2, v3 bitop3:0x3c", 0xff00, 0x0ff0, 0xf0f0, "gfx950"},
    {"v_cvt_pk_fp8_f32 v3, v1, v2", 0x3f800000, 0xc3700000, 0xaaaaff40, "gfx942"},
    {"v_cvt_pk_fp8_f32 v3, v1, v2 op_sel:[0,0,1]", 0x3f800000, 0xc3e00000, 0xfe38bbbb, "gfx950"},
    {"v_dual_mov_b32 v1, v2 :: v_dual_add_nc_u32 v3, v1, v2", 3, 4, 7, "gfx1100"},
};

TEST(VirtualArithmetic, FollowsTheManuals) {
  std::map<std::string, TestWave> waves;
  for (const Example& example : examples) {
    TestWave& gpu = waves.try_emplace(example.target, example.target).first->second;
    gpu.fill(1, example.first);
    gpu.fill(2, example.second);
    gpu.fill(3, 0xaaaabbbb);
    gpu.run(example.line);
    EXPECT_EQ(hex(gpu.at(3)), hex(example.expected)) << example.line;
  }
}

TEST(VirtualArithmetic, ALiteralIsTheHighHalfOfADoubleAndTheLowHalfOfAnInteger) {
  TestWave gpu;
  gpu.run("v_add_f64 v[2:3], 0x40090000, 0.5");
  EXPECT_EQ(gpu.at<f64>(2), 3.625);
  gpu.run("s_mov_b64 s[2:3], 0xffffff00");
  EXPECT_EQ(gpu.wave.pair(2), 0xffffff00);
  gpu.run("s_mov_b64 s[2:3], -16");
  EXPECT_EQ(gpu.wave.pair(2), ~u64{15});
}

TEST(VirtualArithmetic, InactiveLanesKeepTheirValuesAndGiveNoFlags) {
  TestWave gpu;
  gpu.run("s_mov_b64 exec, 6");
  gpu.run("v_add_co_u32_e32 v0, vcc, -1, v0");
  EXPECT_EQ(gpu.lanes(0, {0, 1, 2, 3}), (Words{0, 0, 1, 3}));
  EXPECT_EQ(gpu.wave.pair(sgpr::vcc), 6);
  gpu.run("v_cmp_ne_u32_e64 s[4:5], 1, v0");
  EXPECT_EQ(gpu.wave.pair(4), 2);
}

TEST(VirtualArithmetic, AMaskOfThirtyTwoLanesTakesOneRegister) {
  TestWave gpu("gfx1100");
  gpu.wave.s[5] = 77;
  gpu.run("v_cmp_gt_u32_e64 s4, 40, v0");
  EXPECT_EQ(gpu.wave.pair(4), join(0xffffffff, 77));
  gpu.run("v_cmpx_gt_u32_e32 3, v0");
  EXPECT_EQ(gpu.wave.active(), 7);
}

/// The compiler's own sequence, for v2 / v4.
template <typename T>
void expect_exact_quotients(const std::string& type, const std::vector<std::string>& sequence) {
  TestWave gpu;
  std::vector<Instruction> steps;
  for (const std::string& line : sequence) steps.push_back(gpu.instructions.instruction_for(filled(line, type)));
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    for (const int index : {2, 3, 4, 5}) {
      for (u32& word : gpu.wave.v[index]) word = random() >> (random() % 8 == 0 ? 32 + random() % 16 : 0);
    }
    for (const Instruction& step : steps) step.execute(gpu.wave, step);
    for (int lane = 0; lane < lane_count; ++lane) {
      const T expected = gpu.at<T>(2, lane) / gpu.at<T>(4, lane);
      const T found = gpu.at<T>(6, lane);
      ASSERT_TRUE(std::isnan(expected) ? std::isnan(found) : bits_of(found) == bits_of(expected))
          << gpu.at<T>(2, lane) << " / " << gpu.at<T>(4, lane) << " gave " << found;
    }
  }
}

TEST(VirtualArithmetic, TheDivisionSequenceRoundsCorrectlyOverTheWholeRange) {
  const std::vector<std::string> sequence{"v_div_scale_# v6, s[0:1], v4, v4, v2",
                                          "v_rcp_# v8, v6",
                                          "v_div_scale_# v10, vcc, v2, v4, v2",
                                          "v_fma_# v12, -v6, v8, 1.0",
                                          "v_fmac_# v8, v12, v8",
                                          "v_mul_# v12, v10, v8",
                                          "v_fma_# v14, -v6, v12, v10",
                                          "v_fmac_# v12, v14, v8",
                                          "v_fma_# v6, -v6, v12, v10",
                                          "v_div_fmas_# v6, v6, v8, v12",
                                          "v_div_fixup_# v6, v6, v4, v2"};
  expect_exact_quotients<f32>("f32", sequence);
  expect_exact_quotients<f64>("f64", sequence);
}

TEST(VirtualArithmetic, EveryCodeOfASmallFormatSurvivesTheRoundTrip) {
  for (const FloatFormat& format :
       {half_format, bfloat_format, ocp_fp8_format, ocp_bf8_format, gfx942_fp8_format, gfx942_bf8_format}) {
    for (u32 code = 0; code < 2U << (format.exponent_bits + format.mantissa_bits); ++code) {
      const f32 value = format.decode(code);
      ASSERT_TRUE(std::isnan(value) ? std::isnan(format.decode(format.encode(value))) : format.encode(value) == code)
          << code;
    }
  }
  EXPECT_EQ(half_format.encode(2049), half_format.encode(2048));
  EXPECT_EQ(half_format.encode(2051), half_format.encode(2052));
  EXPECT_EQ(half_format.encode(65520), 0x7c00);
  EXPECT_EQ(half_format.encode(1e300, FloatFormat::Rounding::toward_zero), 0x7bff);
}

TEST(VirtualArithmetic, WhatIsNotImplementedIsNamed) {
  TestWave gpu;
  for (const auto& [line, name] : {std::pair("image_load v0, v1, s[0:7]", "image_load"),
                                   {"v_add_f32 v0, v1, v2 novel:1", "'novel'"},
                                   {"ds_write_b32 v0, v1 gds", "'gds'"},
                                   {"v_and_b32 v0, v1, v2 clamp", "'clamp'"}}) {
    try {
      gpu.run(line);
      ADD_FAILURE() << line;
    } catch (const Unsupported& error) {
      EXPECT_EQ(error.what(), name + std::string(" is not implemented"));
    }
  }
}

}  // namespace
}  // namespace vgpu
