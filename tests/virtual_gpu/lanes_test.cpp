#include "test_wave.hpp"

namespace vgpu {
namespace {

TEST(VirtualLanes, DppLeavesOutOrZeroesALaneWithoutASource) {
  TestWave gpu;
  gpu.fill(1, 99);
  gpu.run("v_mov_b32_dpp v1, v0 row_shr:2 row_mask:0xb bank_mask:0xf");
  EXPECT_EQ(gpu.lanes(1, {1, 2, 17, 18, 34, 63}), (Words{99, 0, 99, 16, 99, 61}));
  gpu.run("v_add_u32_dpp v1, v0, v0 row_shl:1 row_mask:0xf bank_mask:0xf bound_ctrl:1");
  EXPECT_EQ(gpu.lanes(1, {14, 15}), (Words{29, 15}));
  gpu.run("v_mov_b32_dpp v1, v0 row_bcast:31 row_mask:0xc bank_mask:0xf");
  EXPECT_EQ(gpu.lanes(1, {14, 32, 63}), (Words{29, 31, 31}));
  gpu.run("v_mov_b32_dpp v0, v0 quad_perm:[3,2,1,0] row_mask:0xf bank_mask:0xf");
  EXPECT_EQ(gpu.lanes(0, {4, 5, 7}), (Words{7, 6, 4}));
}

TEST(VirtualLanes, PermutationsReadAllLanesBeforeTheyWrite) {
  TestWave gpu("gfx1030");
  gpu.run("v_permlanex16_b32 v0, v0, -1, 0x12");
  EXPECT_EQ(gpu.lanes(0, {0, 8, 9, 16, 24}), (Words{31, 18, 17, 15, 2}));
  gpu.run("ds_swizzle_b32 v0, v0 offset:swizzle(SWAP,8)", 0x201f);
  EXPECT_EQ(gpu.lanes(0, {0, 8}), (Words{18, 31}));
}

// A is a row of ones at `row`, and B[k][j] is j, so that row of the result is depth * j.
TEST(VirtualLanes, MatricesLieWhereTheManualsPutThem) {
  TestWave gpu;
  const auto prepare = [&](int size, int row, auto one) {
    for (int lane = 0; lane < lane_count; ++lane) {
      const u64 a = bits_of<decltype(one)>(lane % size == row ? one : 0);
      const u64 b = bits_of<decltype(one)>(lane % size);
      gpu.wave.v[2][lane] = a, gpu.wave.v[3][lane] = a >> 32;
      gpu.wave.v[4][lane] = b, gpu.wave.v[5][lane] = b >> 32;
    }
  };
  prepare(32, 13, 1.0F);
  gpu.run("v_mfma_f32_32x32x2f32 a[0:15], v2, v4, 0.5");
  EXPECT_EQ(gpu.at<f32>(vgpr::accumulators + 5, 32 + 7), 14.5);
  EXPECT_EQ(gpu.at<f32>(vgpr::accumulators + 5, 7), 0.5);
  prepare(16, 6, 1.0);
  gpu.run("v_mfma_f64_16x16x4f64 v[2:9], v[2:3], v[4:5], 0");
  EXPECT_EQ(gpu.at<f64>(4, 32 + 3), 12);
  EXPECT_EQ(gpu.at<f64>(6, 16 + 3), 0);
}

}  // namespace
}  // namespace vgpu
