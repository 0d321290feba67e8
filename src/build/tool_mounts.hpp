#pragma once

#include <map>
#include <string>

#include "site/site.hpp"

namespace cairn {

/// What a sandbox must offer for programs from outside the base system to work, such as those of a loaded module.
class ToolMounts {
 public:
  Paths readable;
  /// By name, the libraries that they find only through the caller's LD_LIBRARY_PATH.
  std::map<std::string, fs::path> libraries;

  /// Adds the program's prefix, its interpreter, and all that it and its plug-ins load.
  void add(const fs::path& program, const Site& site);
  /// Also the passes, the assembler and the linker that a compiler starts, and the GCC that it uses.
  void add(const Compiler& compiler, const Site& site);

 private:
  Paths programs_;
};

}  // namespace cairn
