#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cairn {

using Bytes = std::uint64_t;
constexpr Bytes mebibyte = Bytes{1} << 20;
constexpr Bytes gibibyte = Bytes{1} << 30;

/// Reads `16G`, `16 GiB`, `1.5gb` or a plain number of bytes. Units are powers of 1024, as in Slurm.
Bytes parse_size(std::string_view text);

std::string format_size(Bytes bytes);
std::string format_duration(double seconds);

}  // namespace cairn
