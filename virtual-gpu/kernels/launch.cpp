#include "kernels/launch.hpp"

namespace vgpu {
namespace {

void set_user_registers(Wave& wave, const Launch& launch) {
  u32* next = wave.s.data();
  const auto add_if = [&](u32 property, std::initializer_list<u32> words) {
    if (field(launch.kernel.properties, property, 1) != 0) next = std::copy(words.begin(), words.end(), next);
  };
  const auto add_pair_if = [&](u32 property, u64 value) {
    add_if(property, {field(value, 0, 32), field(value, 32, 32)});
  };
  const std::array<u32, 4>& descriptor = launch.scratch.descriptor;
  add_if(0, {descriptor[0], descriptor[1], descriptor[2], descriptor[3]});
  add_pair_if(1, launch.packet);
  add_pair_if(2, launch.queue);
  add_pair_if(3, launch.arguments);
  add_pair_if(4, launch.dispatch_id);
  add_pair_if(5, launch.scratch.base());
  add_if(6, {launch.private_bytes});
  for (u64 word = 0; word < launch.kernel.preloaded_words(); ++word) {
    *next++ = wave.memory->read<u32>(launch.arguments + 4 * (field(launch.kernel.preload, 7, 9) + word));
  }
}

void set_system_registers(Wave& wave, const Launch& launch, const WavePlace& place) {
  const Processor& processor = wave.hardware->processor;
  const u32 rsrc2 = launch.kernel.rsrc2;
  u32* next = &wave.s[field(rsrc2, 1, 5)];
  for (u32 axis = 0; axis < 3; ++axis) {
    if (field(rsrc2, 7 + axis, 1) != 0) *next++ = place.group_id[axis];
  }
  const u32 is_first = place.index_in_group == 0 ? 1 : 0;
  if (field(rsrc2, 10, 1) != 0)
    *next++ = is_first << 31 | place.index_in_group << 20 | launch.waves_in(place.group_size);

  if (processor.has_architected_scratch()) {
    wave.set_pair(sgpr::flat_scratch, wave.scratch);
  } else if (field(rsrc2, 0, 1) != 0) {
    *next = wave.scratch - launch.scratch.base();
  }
  if (processor.major >= 12) {
    wave.s[sgpr::ttmp + 7] = place.group_id[1] | place.group_id[2] << 16;
    wave.s[sgpr::ttmp + 8] = place.index_in_group << 25;
    wave.s[sgpr::ttmp + 9] = place.group_id[0];
  }
}

void set_work_item_ids(Wave& wave, const Launch& launch, const WavePlace& place) {
  const Triple& size = place.group_size;
  const u32 first = place.index_in_group * wave.lanes;
  const u32 axes = field(launch.kernel.rsrc2, 11, 2) + 1;
  const u32 used = std::min<u32>(size[0] * size[1] * size[2] - first, wave.lanes);
  wave.set_pair(sgpr::exec, ones(used));

  Triple id{first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
  const bool packed = wave.hardware->processor.packs_work_item_ids();
  for (int lane = 0; lane < wave.lanes; ++lane) {
    if (packed) {
      wave.v[0][lane] = (id[0] | id[1] << 10 | id[2] << 20) & ones(10 * axes);
    } else {
      for (u32 axis = 0; axis < axes; ++axis) wave.v[axis][lane] = id[axis];
    }
    for (u32 axis = 0; ++id[axis] == size[axis] && axis < 2; ++axis) id[axis] = 0;
  }
}

}  // namespace

void start_wave(Wave& wave, const Launch& launch, const WavePlace& place) {
  wave.lanes = launch.kernel.lanes();
  wave.enabled = ones(wave.lanes);
  wave.event = Wave::Event::none;
  wave.indexed_operands = 0;
  wave.mode = field(launch.kernel.rsrc1, 12, 8);
  wave.compute_unit = place.slot / launch.waves_in(launch.group) % compute_units;
  wave.private_bytes = launch.scratch.wave_bytes / wave.lanes;
  wave.scratch = launch.scratch.base() + u64{place.slot} * launch.scratch.wave_bytes;
  set_user_registers(wave, launch);
  set_system_registers(wave, launch, place);
  set_work_item_ids(wave, launch, place);
}

}  // namespace vgpu
