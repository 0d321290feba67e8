#include "driver/machine.hpp"

namespace vgpu {

Machine::Machine(Options given) : options(std::move(given)), cards(options.devices.size()) {
  for (size_t device = 0; device < cards.size(); ++device) {
    cards[device].doorbells =
        std::make_shared<Buffer>(file, Buffer::Facts{2 * page_bytes, Buffer::writable, gpu_id_of(device)});
    if (options.devices[device].xnack) pages.set_xnack(true);
  }
}

size_t Machine::device_of(u32 gpu_id) const {
  const size_t device = gpu_id - gpu_id_of(0);
  if (device >= cards.size()) refuse(EINVAL);
  return device;
}

}  // namespace vgpu
