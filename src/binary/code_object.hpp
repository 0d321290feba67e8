#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cairn {

constexpr size_t code_object_header_size = 64;

/// The target ID that the ELF header of an AMDGPU code object states; nothing for any other bytes. A processor that
/// cairn's table lacks comes back as `unknown-0xNN`.
std::optional<std::string> code_object_target(std::string_view header);

}  // namespace cairn
