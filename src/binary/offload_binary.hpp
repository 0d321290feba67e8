#pragma once

#include <string_view>

#include "binary/offload_bundle.hpp"

namespace cairn {

constexpr std::string_view offload_binary_magic = "\x10\xff\x10\xad";

/// The AMD code in a run of LLVM offload binaries, which OpenMP and clang's new driver use in place of bundles. Each
/// holds one image, so all of `span` corresponds to one bundle.
CodeSizes read_offload_binaries(const FileSpan& span);

}  // namespace cairn
