// Branches, the execution mask, barriers, messages and hardware registers.
#include "base/failure.hpp"
#include "execution/registers.hpp"
#include "isa/instruction_set.hpp"

namespace vgpu {
namespace {

using Event = Wave::Event;

void do_nothing(Wave& /*wave*/, const Instruction& /*instruction*/) {}
void ignore_modifiers(const InstructionSet& /*set*/, Statement& statement, Instruction& /*in*/) {
  statement.modifiers = {};
}
void raise_event(Wave& wave, const Instruction& instruction) { wave.event = static_cast<Event>(instruction.parameter); }

u64 branch_target(const Instruction& instruction) {
  return instruction.following + 4 * sign_extended(instruction.operands[instruction.operand_count - 1].value, 16);
}

template <typename Test>
Handler branch_if(Test test) {
  static const Test holds = test;
  return [](Wave& wave, const Instruction& instruction) {
    if (holds(wave)) wave.jump(branch_target(instruction));
  };
}

u64 vcc_of(const Wave& wave) { return wave.pair(sgpr::vcc) & wave.enabled; }

void add_branches(const Table& rows) {
  rows.add("s_branch", branch_if([](const Wave&) { return true; }));
  rows.add("s_cbranch_scc0", branch_if([](const Wave& wave) { return !wave.scc(); }));
  rows.add("s_cbranch_scc1", branch_if([](const Wave& wave) { return wave.scc(); }));
  rows.add("s_cbranch_vccz", branch_if([](const Wave& wave) { return vcc_of(wave) == 0; }));
  rows.add("s_cbranch_vccnz", branch_if([](const Wave& wave) { return vcc_of(wave) != 0; }));
  rows.add("s_cbranch_execz", branch_if([](const Wave& wave) { return wave.active() == 0; }));
  rows.add("s_cbranch_execnz", branch_if([](const Wave& wave) { return wave.active() != 0; }));
  rows.add("s_getpc_b64", [](Wave& wave, const Instruction& in) { write_scalar(wave, in.operands[0], in.following); });
  rows.add("s_setpc_b64", [](Wave& wave, const Instruction& in) { wave.jump(read_scalar<u64>(wave, in.operands[0])); });
  rows.add("s_swappc_b64", [](Wave& wave, const Instruction& in) {
    wave.jump(read_scalar<u64>(wave, in.operands[1]));
    write_scalar(wave, in.operands[0], in.following);
  });
  rows.add("s_call_b64", [](Wave& wave, const Instruction& in) {
    wave.jump(branch_target(in));
    write_scalar(wave, in.operands[0], in.following);
  });
}

/// The destination gets the old mask; or, if the parameter is 1, the new one.
template <typename T, typename Combine>
Handler update_exec(Combine combine) {
  static const Combine combined = combine;
  return [](Wave& wave, const Instruction& instruction) {
    const Operand exec = Operand::scalar(sgpr::exec);
    const T before = read_scalar<T>(wave, exec);
    const T after = combined(read_scalar<T>(wave, instruction.operands[1]), before);
    write_scalar(wave, instruction.operands[0], instruction.parameter == 1 ? after : before);
    write_scalar(wave, exec, after);
    wave.set_scc(after != 0);
  };
}

template <typename T>
void add_mask_updates(const Table& rows) {
  const Handler and_not_source = update_exec<T>([](T a, T exec) { return ~a & exec; });
  const Handler and_not_exec = update_exec<T>([](T a, T exec) { return a & ~exec; });
  rows.add("s_and_saveexec_#", update_exec<T>([](T a, T exec) { return a & exec; }));
  rows.add("s_or_saveexec_#", update_exec<T>([](T a, T exec) { return a | exec; }));
  rows.add("s_xor_saveexec_#", update_exec<T>([](T a, T exec) { return a ^ exec; }));
  rows.add("s_nand_saveexec_#", update_exec<T>([](T a, T exec) { return ~(a & exec); }));
  rows.add("s_nor_saveexec_#", update_exec<T>([](T a, T exec) { return ~(a | exec); }));
  rows.add("s_xnor_saveexec_#", update_exec<T>([](T a, T exec) { return ~(a ^ exec); }));
  rows.add("s_orn1_saveexec_# s_or_not0_saveexec_#", update_exec<T>([](T a, T exec) { return ~a | exec; }));
  rows.add("s_orn2_saveexec_# s_or_not1_saveexec_#", update_exec<T>([](T a, T exec) { return a | ~exec; }));
  rows.add("s_andn1_saveexec_# s_and_not0_saveexec_#", and_not_source);
  rows.add("s_andn2_saveexec_# s_and_not1_saveexec_#", and_not_exec);
  rows.add("s_andn1_wrexec_# s_and_not0_wrexec_#", and_not_source, 1);
  rows.add("s_andn2_wrexec_# s_and_not1_wrexec_#", and_not_exec, 1);
}

void trap(Wave& /*wave*/, const Instruction& instruction) {
  constexpr u64 for_a_debugger = 3;
  if (instruction.operands[0].value != for_a_debugger) throw QueueError::trap;
}

void send_message(Wave& wave, const Instruction& instruction) {
  constexpr u64 interrupt = 1;
  constexpr u64 free_vector_registers = 3;
  const u64 message = instruction.operands[0].value;
  if (message == interrupt) return wave.hardware->interrupt();
  if (message != free_vector_registers) throw Unsupported("this message is not implemented");
}

template <typename T>
void ask_by_message(Wave& wave, const Instruction& instruction) {
  constexpr u64 real_time = 131;
  if (field(instruction.operands[1].value, 0, 8) != real_time) throw Unsupported("this message is not implemented");
  write_scalar<T>(wave, instruction.operands[0], device_clock());
}

namespace hwreg {
enum Id : u32 {
  mode = 1,
  identity = 4,
  memory_bases = 15,
  scratch_low = 20,  ///< From gfx942 on, this is the number of the chiplet.
  scratch_high = 21,
  rdna_identity = 23,
  cycles = 29,
  cycles_high = 30,
};
}  // namespace hwreg

/// `hwreg(id, first, count)`
struct RegisterField {
  explicit RegisterField(const Operand& operand)
      : id(field(operand.value, 0, 6)), first(field(operand.value, 6, 5)), count(field(operand.value, 11, 5) + 1) {}

  u32 id, first, count;
};

u32 hardware_register(const Wave& wave, u32 id) {
  const Processor& processor = wave.hardware->processor;
  if (id == hwreg::mode) return wave.mode;
  if (id == hwreg::identity && !processor.is_rdna()) return wave.compute_unit << 8;
  if (id == hwreg::rdna_identity) return wave.compute_unit / 2 << 10;
  if (id == hwreg::memory_bases) return private_aperture >> 48 | lds_aperture >> 48 << 16;
  if (id == hwreg::scratch_low && processor.is_cdna3_or_later()) return 0;
  if (id == hwreg::cycles) return device_clock();
  if (id == hwreg::cycles_high) return device_clock() >> 32;
  throw Unsupported("this register is not implemented");
}

void get_register(Wave& wave, const Instruction& instruction) {
  const RegisterField bits(instruction.operands[1]);
  write_scalar(wave, instruction.operands[0], field(hardware_register(wave, bits.id), bits.first, bits.count));
}

void set_mode(Wave& wave, u32 first, u32 count, u32 value) {
  const u32 mask = ones(count) << first;
  wave.mode = (wave.mode & ~mask) | (value << first & mask);
  if (field(wave.mode, 0, 4) != 0) throw Unsupported("only rounding to the nearest is implemented");
}

void set_register(Wave& wave, const Instruction& instruction) {
  const RegisterField bits(instruction.operands[0]);
  const u32 value = read_scalar<u32>(wave, instruction.operands[1]);
  if (bits.id == hwreg::mode) return set_mode(wave, bits.first, bits.count, value);
  if (bits.id != hwreg::scratch_low && bits.id != hwreg::scratch_high)
    throw Unsupported("this register is not implemented");
  wave.s[sgpr::flat_scratch + bits.id - hwreg::scratch_low] = value;
}

void set_index(Wave& wave, const Instruction& instruction) {
  wave.s[sgpr::m0] = (wave.s[sgpr::m0] & ~0xffU) | field(read_scalar<u32>(wave, instruction.operands[0]), 0, 8);
}

void add_wave_state(const Table& rows) {
  rows.add("s_getreg_b32", get_register);
  rows.add("s_setreg_b32 s_setreg_imm32_b32", set_register);
  rows.add("s_round_mode", [](Wave& wave, const Instruction& in) { set_mode(wave, 0, 4, in.operands[0].value); });
  rows.add("s_denorm_mode", [](Wave& wave, const Instruction& in) { set_mode(wave, 4, 4, in.operands[0].value); });
  rows.add("s_memtime s_memrealtime",
           [](Wave& wave, const Instruction& in) { write_scalar(wave, in.operands[0], device_clock()); });
  rows.add("s_set_gpr_idx_idx", set_index);
  rows.add("s_set_gpr_idx_off", [](Wave& wave, const Instruction&) { wave.indexed_operands = 0; });
  rows.add("s_set_gpr_idx_mode",
           [](Wave& wave, const Instruction& in) { wave.indexed_operands = in.operands[0].value; });
  rows.add("s_set_gpr_idx_on", [](Wave& wave, const Instruction& in) {
    set_index(wave, in);
    wave.indexed_operands = field(in.operands[1].value, 8, 4);
  });
}

/// Every instruction completes before the next begins, so there is nothing to wait for or to fetch ahead.
void add_waits_and_hints(const Table& rows) {
  rows.add("s_nop v_nop s_waitcnt s_waitcnt_vscnt s_waitcnt_vmcnt s_waitcnt_expcnt s_waitcnt_lgkmcnt", do_nothing);
  rows.add("s_waitcnt_depctr s_delay_alu s_wait_alu s_wait_idle s_wait_event s_wait_kmcnt s_wait_dscnt", do_nothing);
  rows.add("s_wait_loadcnt s_wait_storecnt s_wait_loadcnt_dscnt s_wait_storecnt_dscnt", do_nothing);
  rows.add("s_wait_expcnt s_wait_samplecnt s_wait_bvhcnt s_clause s_setprio s_wakeup v_pipeflush", do_nothing);
  rows.add("s_inst_prefetch s_set_inst_prefetch_distance s_prefetch_inst s_prefetch_data s_icache_inv", do_nothing);
  rows.add("s_incperflevel s_decperflevel s_ttracedata s_ttracedata_imm", do_nothing);
  // The wave that signals goes on to wait, and that is the barrier.
  rows.add("s_barrier_signal", do_nothing);
}

/// The host's caches are coherent, but a store may still pass a later load.
void add_cache_controls(const Table& rows) {
  const Handler fence = [](Wave&, const Instruction&) { __atomic_thread_fence(__ATOMIC_SEQ_CST); };
  rows.add("buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbl2 buffer_invl2 buffer_inv buffer_gl0_inv buffer_gl1_inv",
           fence);
  rows.add("global_inv global_wb global_wbinv s_dcache_inv s_dcache_inv_vol s_dcache_wb s_dcache_wb_vol s_gl1_inv",
           fence);
}

}  // namespace

void add_program_control(InstructionSet& set) {
  const Table rows(set);
  add_branches(rows);
  add_mask_updates<u32>(Table(set, nullptr, "b32"));
  add_mask_updates<u64>(Table(set, nullptr, "b64"));
  add_wave_state(rows);
  add_waits_and_hints(Table(set, ignore_modifiers));
  add_cache_controls(Table(set, ignore_modifiers));
  rows.add("s_endpgm", raise_event, static_cast<u32>(Event::end));
  rows.add("s_barrier s_barrier_wait", raise_event, static_cast<u32>(Event::barrier));
  rows.add("s_sleep s_sleep_var", raise_event, static_cast<u32>(Event::sleep));
  rows.add("s_trap", trap);
  rows.add("s_code_end v_illegal", [](Wave&, const Instruction&) { throw QueueError::illegal_instruction; });
  rows.add("s_sendmsg", send_message);
  rows.add("s_sendmsg_rtn_b32", ask_by_message<u32>);
  rows.add("s_sendmsg_rtn_b64", ask_by_message<u64>);
}

}  // namespace vgpu
