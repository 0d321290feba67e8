#pragma once

#include <string_view>

namespace cairn {

/// The text of `data/NAME`, compiled into the binary so that reading a table costs no I/O.
std::string_view embedded_file(std::string_view name);

std::string_view cairn_version();

}  // namespace cairn
