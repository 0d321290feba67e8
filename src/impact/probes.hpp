#pragma once

#include <set>
#include <string>
#include <vector>

#include "audit/build_logs.hpp"

namespace cairn {

/// Something that a configure step looked for.
struct Probe {
  enum class Kind { file, package, warning };

  Kind kind = Kind::file;
  std::string subject;  ///< `hip/hip_runtime.h`, `libnuma`, `ZLIB`, or the text of a warning that something is missing.
  bool found = false;
};

/// The headers, libraries and packages in the logs of Autoconf, CMake and Meson, each once. It counts as found if any
/// attempt found it.
std::vector<Probe> probes_in(const BuildLogs& logs);

/// Its runs of letters and digits in lower case, also without a leading `lib`.
std::set<std::string> words_in(const std::string& text);

}  // namespace cairn
