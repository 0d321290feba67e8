#include "execution/vector_formula.hpp"

#include "base/failure.hpp"

namespace vgpu {

Argument<LaneBit>::Argument(const Wave& wave, const Operand& operand) {
  for_all_lanes(read_mask(wave, operand), [&](int lane, bool set) { bits[lane] = set ? 1 : 0; });
}

void write_flags(Wave& wave, const Operand& destination, const Lanes& flags) {
  write_mask(wave, destination, wave.active() & lanes_where([&](int lane) { return flags[lane]; }));
}

void refuse_clamp() { throw Unsupported("'clamp' is not implemented"); }

}  // namespace vgpu
