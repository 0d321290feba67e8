#include "base/processor.hpp"

#include <ctime>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace vgpu {

Processor::Processor(const std::string& target) : name(target.substr(0, target.find(':'))) {
  if (!starts_with(name, "gfx") || name.size() < 6 || name.size() > 7 ||
      name.find_first_not_of("0123456789abcdef", 3) != std::string::npos) {
    throw Unsupported("'" + target + "' is not a processor such as gfx90a");
  }
  const size_t last = name.size() - 1;
  major = std::stoul(name.substr(3, last - 4));
  minor = std::stoul(name.substr(last - 1, 1), nullptr, 16);
  stepping = std::stoul(name.substr(last), nullptr, 16);
  const bool has_sramecc = name == "gfx906" || name == "gfx908" || name == "gfx90a" || is_cdna3_or_later();
  sramecc = has_sramecc && target.find(":sramecc-") == std::string::npos;
  xnack = target.find(":xnack+") != std::string::npos;
}

u64 host_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec * u64{1'000'000'000} + now.tv_nsec;
}

}  // namespace vgpu
