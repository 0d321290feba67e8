#include "kernels/work_group.hpp"

#include "execution/registers.hpp"

namespace vgpu {
namespace {

using Event = Wave::Event;

/// After this many instructions a wave gives way at its next branch, since it may be spinning on another.
constexpr u64 turn_length = 4096;

constexpr u32 lds_granule = 512;

/// Between `s_set_gpr_idx_on` and `s_set_gpr_idx_off`, M0 is added to the numbers of some vector operands.
void run_indexed(Wave& wave, Instruction instruction) {
  if (!instruction.parts.empty()) throw Unsupported("indexing its registers is not implemented");
  for (u32 i = 0; i < 4; ++i) {
    Operand& operand = instruction.operands[(i + 1) % 4];
    if (field(wave.indexed_operands, i, 1) != 0) operand = displaced(operand, field(wave.s[sgpr::m0], 0, 8));
  }
  instruction.execute(wave, instruction);
}

}  // namespace

WorkGroup::WorkGroup(const Launch& launch, Program& program, Hardware& hardware, DeviceMemory& memory, u32 slot)
    : launch_(launch),
      program_(program),
      memory_(memory),
      slot_(slot),
      entry_(program.at(launch.entry(), memory)),
      lds_(round_up(launch.lds_bytes, lds_granule)),
      runners_(launch.waves_in(launch.group)) {
  for (Runner& runner : runners_) {
    // make_unique would clear the vector registers.
    runner.wave.reset(new Wave);
    runner.wave->hardware = &hardware;
    runner.wave->memory = &memory;
    runner.wave->lds = lds_.data();
    runner.wave->lds_bytes = lds_.size();
  }
}

void WorkGroup::start(u64 number) {
  WavePlace place{};
  for (int axis = 0; axis < 3; ++axis) {
    place.group_id[axis] = number % launch_.groups_along(axis);
    place.group_size[axis] =
        std::min(launch_.group[axis], launch_.grid[axis] - place.group_id[axis] * launch_.group[axis]);
    number /= launch_.groups_along(axis);
  }
  for (u32 index = 0; index < launch_.waves_in(place.group_size); ++index) {
    place.index_in_group = index;
    place.slot = slot_ * runners_.size() + index;
    start_wave(*runners_[index].wave, launch_, place);
    runners_[index].step = &entry_;
  }
}

WorkGroup::Progress WorkGroup::run(u64& executed, u64 limit) {
  while (executed < limit) {
    size_t alive = 0;
    size_t at_barrier = 0;
    size_t asleep = 0;
    for (Runner& runner : runners_) {
      if (runner.step != nullptr && runner.wave->event != Event::barrier) run_turn(runner, executed);
      if (runner.step == nullptr) continue;
      ++alive;
      if (runner.wave->event == Event::barrier) ++at_barrier;
      if (runner.wave->event == Event::sleep || runner.wave->event == Event::retry) ++asleep;
    }
    if (alive == 0) return Progress::finished;
    if (asleep > 0 && asleep + at_barrier == alive) return Progress::asleep;
    if (at_barrier < alive) continue;
    for (Runner& runner : runners_) runner.wave->event = Event::none;
  }
  return Progress::working;
}

void WorkGroup::run_turn(Runner& runner, u64& executed) {
  Wave& wave = *runner.wave;
  const Step* step = runner.step;
  u64 count = 0;
  wave.event = Event::none;
  for (;;) {
    try {
      if (wave.indexed_operands == 0) {
        step->instruction.execute(wave, step->instruction);
      } else {
        run_indexed(wave, step->instruction);
      }
    } catch (const Unsupported& cause) {
      throw at_instruction(wave.hardware->processor, step->text, cause);
    }
    ++count;
    if (wave.event == Event::none) {
      step = &program_.after(*step, memory_);
      continue;
    }
    if (wave.event != Event::jump) break;
    step = &program_.target_of(*step, wave.jump_target, memory_);
    if (count >= turn_length) break;
    wave.event = Event::none;
  }
  if (wave.event == Event::barrier || wave.event == Event::sleep) step = &program_.after(*step, memory_);
  runner.step = wave.event == Event::end ? nullptr : step;
  executed += count;
}

}  // namespace vgpu
