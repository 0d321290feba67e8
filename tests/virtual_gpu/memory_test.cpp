#include <numeric>
#include <random>

#include "base/failure.hpp"
#include "test_wave.hpp"

namespace vgpu {
namespace {

TEST(VirtualMemory, OnlyAnActiveLaneFaults) {
  TestWave gpu;
  gpu.wave.set_pair(2, TestWave::address);
  gpu.run("v_lshlrev_b32 v1, 7, v0");
  try {
    gpu.run("global_store_dword v1, v0, s[2:3] offset:4");
    ADD_FAILURE();
  } catch (const MemoryFault& fault) {
    EXPECT_EQ(fault.address, TestWave::address + page_bytes + 4);
  }
  gpu.run("s_mov_b32 exec_hi, 0");
  gpu.run("global_store_dword v1, v0, s[2:3] offset:4");
  EXPECT_EQ(gpu.words[31 * 32 + 1], 31);
}

TEST(VirtualMemory, ABufferChecksTheRangeOfEachWord) {
  TestWave gpu;
  std::iota(gpu.words.begin(), gpu.words.end(), 100);
  gpu.wave.set_pair(4, TestWave::address);
  gpu.wave.s[6] = 12;
  gpu.run("v_lshlrev_b32 v1, 3, v0");
  gpu.run("buffer_load_dwordx2 v[1:2], v1, s[4:7], 0 offen");
  EXPECT_EQ(gpu.lanes(1, {0, 1, 2}), (Words{100, 102, 0}));
  EXPECT_EQ(gpu.lanes(2, {0, 1, 2}), (Words{101, 0, 0}));
}

TEST(VirtualMemory, BeyondTheLdsLoadsGiveZeroAndStoresAreLost) {
  TestWave gpu;
  gpu.run("v_lshlrev_b32 v1, 2, v0");
  gpu.run("ds_write_b32 v1, v0 offset:384");
  gpu.run("ds_read2_b32 v[1:2], v1 offset0:96 offset1:97");
  EXPECT_EQ(gpu.lanes(1, {30, 31, 32}), (Words{30, 31, 0}));
  EXPECT_EQ(gpu.lanes(2, {30, 31, 32}), (Words{31, 0, 0}));
}

TEST(VirtualMemory, AHalfLoadClearsTheOtherHalfOnlyWithErrorCorrection) {
  for (const auto& [target, expected] : {std::pair("gfx90a", 0x00070000U), {"gfx90a:sramecc-", 0x0007bbbbU}}) {
    TestWave gpu(target);
    gpu.lds[0] = 7;
    gpu.fill(2, 0xaaaabbbb);
    gpu.run("ds_read_u16_d16_hi v2, v1");
    EXPECT_EQ(gpu.at(2), expected);
  }
}

TEST(VirtualMemory, TheTwoNamesOfCompareAndSwapOrderTheirOperandsDifferently) {
  TestWave gpu;
  gpu.fill(2, 5);
  gpu.run("ds_cmpst_rtn_b32 v4, v1, v1, v2");
  EXPECT_EQ(gpu.lanes(4, {0, 1}), (Words{0, 5}));
  gpu.run("ds_cmpstore_rtn_b32 v4, v1, v1, v2");
  EXPECT_EQ(gpu.lanes(4, {0, 1}), (Words{5, 0}));
}

TEST(VirtualMemory, EachDeviceSeesOnlyWhatIsMappedToIt) {
  TestWave gpu;
  const auto faults = [&](int device, u64 address) {
    try {
      gpu.pages.window_at(address, device, Access::read);
      return false;
    } catch (const MemoryFault&) {
      return true;
    }
  };
  const u64 own = reinterpret_cast<u64>(gpu.words.data());
  EXPECT_FALSE(faults(0, TestWave::address));
  EXPECT_TRUE(faults(1, TestWave::address));
  EXPECT_TRUE(faults(0, own));
  gpu.pages.set_xnack(true);
  EXPECT_FALSE(faults(0, own));
  gpu.pages.unmap(TestWave::address, page_bytes, 1);
  EXPECT_TRUE(faults(0, TestWave::address));
}

TEST(VirtualMemory, RangesAgreeWithAnArray) {
  std::mt19937 random(1);
  RangeMap<int> ranges;
  std::array<int, 40> expected{};
  for (int round = 0; round < 500; ++round) {
    const size_t begin = random() % expected.size();
    const size_t end = begin + random() % (expected.size() - begin + 1);
    const auto step = [](int& value) { return (value = (value + 1) % 4) != 0; };
    ranges.update(begin, end, step);
    std::for_each(expected.begin() + begin, expected.begin() + end, step);
    for (size_t address = 0; address < expected.size(); ++address) {
      const auto* range = ranges.find(address);
      ASSERT_EQ(range == nullptr ? 0 : range->value, expected[address]);
    }
  }
}

}  // namespace
}  // namespace vgpu
