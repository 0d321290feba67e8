#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "support/workspace.hpp"

namespace cairn {

/// Compiles C text with the host's cc and returns the output's absolute path. An output whose name has `.so` is a
/// library with that soname, one that ends in `.o` an object, and any other a program.
fs::path compile_c(const Workspace& workspace, const fs::path& output, const std::string& source,
                   const Strings& options = {});

/// C text that puts `bytes` into a section, as clang does with offload bundles.
std::string c_with_section(const std::string& bytes, const std::string& section = ".hip_fatbin");

std::string little_endian_bytes(std::uint64_t number, size_t width);

/// The ELF header of a version 5 AMDGPU code object.
std::string code_object_bytes(std::uint32_t flags);

/// From IDs and payloads.
std::string plain_bundle(const std::vector<std::pair<std::string, std::string>>& entries);
/// A host entry, then four bytes for each target.
std::string bundle_for(const Strings& targets);
/// `method` is 0 for zlib, which here stores its input as it is, or 1 for zstd.
std::string compressed_bundle(const std::string& plain, int version, int method = 1);
/// As a linker joins them: each at a multiple of 4096.
std::string joined_bundles(const Strings& bundles);

}  // namespace cairn
