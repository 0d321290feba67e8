#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "binary/file_span.hpp"

namespace cairn {

constexpr std::string_view plain_bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";

/// The bytes of AMD GPU code, once unpacked, for each target ID.
using CodeSizes = std::map<std::string, Bytes>;

/// Visits each of the clang offload bundles, plain or compressed, that fill `span` with only zeros between them.
/// Memory does not depend on any size that the data states. Damage is an Error that says which bundle has it.
void for_each_bundle(const FileSpan& span, const std::function<void(const CodeSizes&)>& visit);

/// The target in an entry's ID, such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+`, with its features in order.
/// Nothing for the host's entry and for other vendors'; empty for AMD code whose ID names no processor.
std::optional<std::string> bundle_entry_target(std::string_view id);

}  // namespace cairn
