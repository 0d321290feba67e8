#include "binary/code_object.hpp"

#include <cstddef>

#include <elf.h>
#include <fmt/format.h>

#include "binary/file_span.hpp"
#include "target/gpu_target.hpp"

namespace cairn {

std::optional<std::string> code_object_target(std::string_view header) {
  if (header.size() < code_object_header_size || !header.starts_with(ELFMAG)) return std::nullopt;
  if (little_endian(header.substr(offsetof(Elf64_Ehdr, e_machine), 2)) != EM_AMDGPU) return std::nullopt;
  const auto flags = static_cast<std::uint32_t>(little_endian(header.substr(offsetof(Elf64_Ehdr, e_flags), 4)));
  const auto target = GpuTarget::from_elf(flags, static_cast<unsigned char>(header[EI_ABIVERSION]));
  return target ? target->str() : fmt::format("unknown-{:#04x}", flags & 0xff);
}

}  // namespace cairn
