// The scalar floating-point instructions of gfx1150 and later. Each is the vector one of that name, in one lane.
#include <utility>

#include "base/text.hpp"
#include "execution/registers.hpp"
#include "isa/parts.hpp"

namespace vgpu {
namespace {

void run_in_one_lane(Wave& wave, const Instruction& instruction) {
  const u32 exec = std::exchange(wave.s[sgpr::exec], 1);
  instruction.parts[0].execute(wave, instruction.parts[0]);
  wave.s[sgpr::exec] = exec;
}

void compute_scalar(Wave& wave, const Instruction& instruction) {
  wave.v[vgpr::held_result][0] = 0;
  run_in_one_lane(wave, instruction);
  write_scalar(wave, instruction.operands[0], wave.v[vgpr::held_result][0]);
}

void compare_scalars(Wave& wave, const Instruction& instruction) {
  run_in_one_lane(wave, instruction);
  wave.set_scc((wave.s[sgpr::temporary] & 1) != 0);
}

void prepare_in_one_lane(const InstructionSet& set, Statement& statement, Instruction& instruction) {
  Statement vector = std::exchange(statement, {});
  vector.mnemonic.replace(0, starts_with(vector.mnemonic, "v_s_") ? 4 : 2, "v_");
  if (vector.mnemonic == "v_cvt_hi_f32_f16") {
    vector.mnemonic = "v_cvt_f32_f16";
    vector.operands[1].part = high_half;
  }
  const bool compares = instruction.execute == compare_scalars;
  if (compares) vector.operands.insert(vector.operands.begin(), Operand::scalar(sgpr::temporary));
  instruction.parts = {set.instruction_for(vector)};
  if (!compares) instruction.parts[0].operands[0] = Operand::vector(vgpr::held_result);
}

}  // namespace

void add_scalar_floats(InstructionSet& set) {
  for (const char* type : {"f16", "f32"}) {
    const Table rows(set, prepare_in_one_lane, type);
    rows.add("s_add_# s_sub_# s_mul_# s_fmac_# s_fmaak_# s_fmamk_# s_ceil_# s_floor_# s_trunc_# s_rndne_#",
             compute_scalar);
    rows.add("s_min_# s_max_# s_min_num_# s_max_num_# s_minimum_# s_maximum_#", compute_scalar);
    rows.add("v_s_exp_# v_s_log_# v_s_rcp_# v_s_rsq_# v_s_sqrt_#", compute_scalar);
    rows.add("s_cmp_lt_# s_cmp_eq_# s_cmp_le_# s_cmp_gt_# s_cmp_lg_# s_cmp_ge_# s_cmp_o_# s_cmp_u_#", compare_scalars);
    rows.add("s_cmp_nge_# s_cmp_nlg_# s_cmp_ngt_# s_cmp_nle_# s_cmp_neq_# s_cmp_nlt_#", compare_scalars);
  }
  const Table rows(set, prepare_in_one_lane);
  rows.add("s_cvt_f32_i32 s_cvt_f32_u32 s_cvt_i32_f32 s_cvt_u32_f32", compute_scalar);
  rows.add("s_cvt_f16_f32 s_cvt_f32_f16 s_cvt_hi_f32_f16 s_cvt_pk_rtz_f16_f32", compute_scalar);
}

}  // namespace vgpu
