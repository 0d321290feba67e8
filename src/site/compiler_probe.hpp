#pragma once

#include <optional>
#include <string_view>

#include "base/process.hpp"
#include "site/compiler.hpp"

namespace cairn {

/// The name and version in what a C compiler prints for `--version`; nothing unless it is of a known kind.
/// ROCm's and Cray's compilers are clang too, and count as such unless `kind` asks for them.
std::optional<Compiler> read_version_banner(std::string_view banner, std::string_view kind = {});

/// Runs a C compiler to learn its name, its version and, for gcc, its installation directory.
std::optional<Compiler> probe_compiler(const fs::path& cc, const Environment& environment, std::string_view kind = {});

/// The same answer, without running the compiler where it can be had otherwise: starting clang once takes as long
/// as making a whole plan. Keeps answers in the user's cache directory.
std::optional<Compiler> identify_compiler(const fs::path& cc, const Environment& environment,
                                          std::string_view kind = {});

}  // namespace cairn
