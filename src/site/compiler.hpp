#pragma once

#include <map>
#include <string>

#include "base/files.hpp"
#include "spec/version.hpp"

namespace cairn {

struct Compiler {
  std::string name;  ///< gcc, clang or aocc.
  Version version;
  fs::path cc;
  fs::path cxx;
  fs::path fc;                               ///< Empty without Fortran.
  std::map<std::string, std::string> flags;  ///< `cflags` and its kin.
  fs::path gcc_install_dir;                  ///< Holds the crtbegin.o of the GCC that it uses; empty if unknown.

  /// `gcc@12.2.0`
  std::string str() const { return name + "@" + version.str(); }
};

}  // namespace cairn
