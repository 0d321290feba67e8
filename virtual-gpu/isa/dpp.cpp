// Data-parallel primitives: the first source comes from another lane, mostly within a row of 16.
#include "execution/wave.hpp"
#include "isa/parts.hpp"
#include "isa/vector_modifiers.hpp"

namespace vgpu {
namespace {

constexpr int no_lane = -1;
constexpr u32 zero_fills = 1;        ///< A lane without a source reads zero, where otherwise it is left out.
constexpr u32 fetches_inactive = 2;  ///< An inactive lane can be a source.

int row_of(int lane) { return lane & ~15; }

struct Control {
  const char* name;
  int (*source_of)(int lane, int amount);
};

constexpr std::array<Control, 13> controls{{
    {"row_shl", [](int lane, int n) { return lane % 16 + n < 16 ? lane + n : no_lane; }},
    {"row_shr", [](int lane, int n) { return lane % 16 >= n ? lane - n : no_lane; }},
    {"row_ror", [](int lane, int n) { return row_of(lane) + ((lane - n) & 15); }},
    {"wave_shl", [](int lane, int) { return lane < 63 ? lane + 1 : no_lane; }},
    {"wave_shr", [](int lane, int) { return lane > 0 ? lane - 1 : no_lane; }},
    {"wave_rol", [](int lane, int) { return (lane + 1) & 63; }},
    {"wave_ror", [](int lane, int) { return (lane - 1) & 63; }},
    {"row_mirror", [](int lane, int) { return lane ^ 15; }},
    {"row_half_mirror", [](int lane, int) { return lane ^ 7; }},
    {"row_bcast", [](int lane, int n) { return lane <= n ? no_lane
                                               : n == 15 ? row_of(lane) - 1
                                                         : 31; }},
    {"row_newbcast", [](int lane, int n) { return row_of(lane) + n; }},
    {"row_share", [](int lane, int n) { return row_of(lane) + n; }},
    {"row_xmask", [](int lane, int n) { return lane ^ n; }},
}};

/// Empty if there is no control.
std::vector<i8> take_source_lanes(Modifiers& modifiers) {
  std::vector<i8> sources;
  for (const char* name : {"quad_perm", "dpp8"}) {
    const std::vector<u32> order = modifiers.take_list(name);
    for (size_t lane = 0; !order.empty() && lane < lane_count; ++lane) {
      sources.push_back(static_cast<i8>(lane - lane % order.size() + order[lane % order.size()]));
    }
  }
  for (const Control& control : controls) {
    const std::optional<std::string> amount = modifiers.take_text(control.name);
    for (int lane = 0; amount && lane < lane_count; ++lane) {
      sources.push_back(static_cast<i8>(control.source_of(lane, std::stoi("0" + *amount))));
    }
  }
  return sources;
}

/// Its operands are the real source, and the lanes that the row and bank masks let through.
void run_permuted(Wave& wave, const Instruction& instruction) {
  const Operand& source = instruction.operands[0];
  const u64 present = wave.enabled;
  const u64 readable = (instruction.parameter & fetches_inactive) != 0 ? present : wave.active();
  const u64 served = lanes_where([&](int lane) {
    return instruction.source_lanes[lane] != no_lane && has_lane(readable, instruction.source_lanes[lane]);
  });
  for (int i = 0; i < source.count; ++i) {
    Lanes& permuted = wave.v[vgpr::permuted_source + i];
    permuted.fill(0);
    for_each_lane(served, [&](int lane) { permuted[lane] = wave.v[source.index + i][instruction.source_lanes[lane]]; });
  }
  wave.enabled &= instruction.operands[1].value & ((instruction.parameter & zero_fills) != 0 ? all_lanes : served);
  instruction.parts[0].execute(wave, instruction.parts[0]);
  wave.enabled = present;
}

}  // namespace

void apply_dpp(Modifiers& modifiers, Instruction& instruction) {
  Instruction whole;
  whole.source_lanes = take_source_lanes(modifiers);
  if (whole.source_lanes.empty()) return;

  const std::optional<i64> rows = modifiers.take_number("row_mask");
  const u64 banks = modifiers.take_number("bank_mask").value_or(15);
  const u64 written = lanes_where(
      [&](int lane) { return field(rows.value_or(15), lane / 16, 1) != 0 && field(banks, lane / 4 % 4, 1) != 0; });
  // DPP8, which has no masks, always reads zero from an inactive lane.
  if (modifiers.take_flag("bound_ctrl") || !rows) whole.parameter |= zero_fills;
  if (modifiers.take_flag("fi")) whole.parameter |= fetches_inactive;

  Operand& source = *std::find_if(instruction.operands.begin() + 1, instruction.operands.end(),
                                  [](const Operand& operand) { return operand.kind == Operand::Kind::vector; });
  whole.set_operands({source, Operand::integer(written)});
  source.index = vgpr::permuted_source;
  whole.execute = run_permuted;
  whole.parts = {instruction};
  instruction = std::move(whole);
}

}  // namespace vgpu
