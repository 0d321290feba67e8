#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"

namespace cairn {

struct CMakeVariable {
  std::string name;
  std::string type;
  std::string value;
};

/// What a build's configure step left behind. A log that is not there is empty.
class BuildLogs {
 public:
  explicit BuildLogs(const fs::path& directory);

  /// The lines that the configure step printed.
  const Strings& output() const { return output_; }
  /// Those of config.log, which also tells of a configure that ran quietly.
  Strings autoconf_log() const;
  const std::vector<CMakeVariable>& cmake_cache() const { return cmake_cache_; }

  /// Those of `arguments` that CMake, configure or Meson said it did not use, each without its value.
  Strings ignored(const Strings& arguments) const;

 private:
  fs::path directory_;
  Strings output_;
  std::vector<CMakeVariable> cmake_cache_;
};

}  // namespace cairn
