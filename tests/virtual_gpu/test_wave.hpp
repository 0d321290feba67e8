#pragma once

#include <memory>
#include <vector>

#include <gtest/gtest.h>

#include "execution/registers.hpp"
#include "isa/instruction_set.hpp"

namespace vgpu {

/// One wave that runs instructions as LLVM prints them. v0 holds each lane's number, and `words` lie at `address`.
struct TestWave {
  static constexpr u64 address = 0x7000'0000;

  explicit TestWave(const std::string& target = "gfx90a")
      : hardware{Processor(target)}, instructions(hardware.processor) {
    wave.lanes = hardware.processor.is_rdna() ? 32 : 64;
    wave.enabled = ones(wave.lanes);
    wave.set_pair(sgpr::exec, wave.enabled);
    wave.hardware = &hardware;
    wave.memory = &memory;
    wave.lds = lds.data();
    wave.lds_bytes = lds.size();
    for (int lane = 0; lane < lane_count; ++lane) wave.v[0][lane] = lane;
    pages.map({address, page_bytes, reinterpret_cast<u64>(words.data()) - address, true}, 1);
  }

  void run(std::string_view line, u16 immediate = 0) {
    const Instruction instruction = instructions.instruction_for(line, immediate);
    instruction.execute(wave, instruction);
  }

  template <typename T>
  void fill(u16 index, T value) {
    wave.v[index].fill(bits_of(value));
    if constexpr (sizeof(T) == 8) wave.v[index + 1].fill(bits_of(value) >> 32);
  }

  template <typename T = u32>
  T at(u16 index, int lane = 0) const {
    return from_bits<T>(join(wave.v[index][lane], wave.v[index + 1][lane]));
  }

  std::vector<u32> lanes(u16 index, const std::vector<int>& chosen) const {
    std::vector<u32> values;
    for (const int lane : chosen) values.push_back(wave.v[index][lane]);
    return values;
  }

  Hardware hardware;
  InstructionSet instructions;
  PageTable pages;
  DeviceMemory memory{pages, 0};
  std::vector<u32> words = std::vector<u32>(page_bytes / 4);
  std::vector<u8> lds = std::vector<u8>(512);
  std::unique_ptr<Wave> storage = std::make_unique<Wave>();
  Wave& wave = *storage;
};

using Words = std::vector<u32>;

}  // namespace vgpu
