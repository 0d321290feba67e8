// /dev/kfd: what a process asks and sets once.
#include "driver/machine.hpp"

namespace vgpu {
namespace {

struct Version {
  u32 major, minor;
};

void get_version(Machine& /*machine*/, Version& version) { version = {1, 17}; }

struct Clocks {
  u64 gpu, cpu, system, system_hertz;
};

void get_clock_counters(Machine& /*machine*/, Clocks& clocks) {
  clocks = {device_clock(), host_nanoseconds(), host_nanoseconds(), 1'000'000'000};
}

struct Apertures {
  u64 lds_base, lds_limit, scratch_base, scratch_limit, first_address, last_address;
  u32 gpu_id, padding;
};

struct ApertureList {
  Apertures* devices;
  u32 count;
};

void get_process_apertures(Machine& machine, ApertureList& list) {
  for (size_t device = 0; device < std::min<size_t>(list.count, machine.cards.size()); ++device) {
    list.devices[device] = {lds_aperture, lds_aperture + ones(32), private_aperture, private_aperture + ones(32),
                            0x10000,      address_limit - 1,       gpu_id_of(device)};
  }
  list.count = machine.cards.size();
}

/// A negative mode only asks.
void set_xnack_mode(Machine& machine, i32& mode) {
  const std::vector<Processor>& devices = machine.options.devices;
  if (mode > 0 && !std::all_of(devices.begin(), devices.end(), std::mem_fn(&Processor::has_xnack))) refuse(EPERM);
  if (mode >= 0) machine.pages.set_xnack(mode > 0);
  mode = machine.pages.xnack() ? 1 : 0;
}

struct Runtime {
  u64 debugger_data;
  u32 mode, capabilities;
};

/// Otherwise the runtime would try to dump the GPU's core after each fault, and report that it could not.
void enable_runtime(Machine& /*machine*/, Runtime& runtime) {
  constexpr u32 driver_dumps_core = 1U << 31;
  runtime.capabilities = driver_dumps_core;
}

struct Tiling {
  u32* modes;
  u32* macro_modes;
  u32 mode_count, macro_mode_count, gpu_id, address_layout, banks, ranks;
};

/// Only images are tiled, but on gfx8 the runtime cannot start without these tables.
void get_tile_config(Machine& machine, Tiling& tiling) {
  const bool has_tables = machine.options.devices[machine.device_of(tiling.gpu_id)].major < 9;
  tiling.mode_count = std::min(tiling.mode_count, has_tables ? 32U : 0);
  tiling.macro_mode_count = std::min(tiling.macro_mode_count, has_tables ? 16U : 0);
  std::fill_n(tiling.modes, tiling.mode_count, 0);
  std::fill_n(tiling.macro_modes, tiling.macro_mode_count, 0);
}

}  // namespace

std::vector<Call> process_calls() {
  return {
      {0x01, with_arguments<get_version>},
      {0x04, succeed},  // SET_MEMORY_POLICY
      {0x05, with_arguments<get_clock_counters>, false},
      {0x11, succeed},  // SET_SCRATCH_BACKING_VA
      {0x12, with_arguments<get_tile_config>},
      {0x13, succeed},  // SET_TRAP_HANDLER
      {0x14, with_arguments<get_process_apertures>},
      {0x15, succeed},  // ACQUIRE_VM
      {0x21, with_arguments<set_xnack_mode>},
      {0x25, with_arguments<enable_runtime>},
  };
}

}  // namespace vgpu
