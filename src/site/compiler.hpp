#pragma once

#include <map>
#include <string>

#include "base/files.hpp"
#include "spec/version.hpp"

namespace cairn {

inline const Strings compiler_kinds = {"gcc", "clang", "aocc", "cce", "rocmcc"};

struct Compiler {
  std::string name;  ///< One of `compiler_kinds`.
  Version version;
  fs::path cc;
  fs::path cxx;
  fs::path fc;                               ///< Empty without Fortran.
  std::map<std::string, std::string> flags;  ///< `cflags` and its kin.
  fs::path gcc_install_dir;                  ///< Holds the crtbegin.o of the GCC that it uses; empty if unknown.
  Strings modules;                           ///< Those that it needs loaded.
  std::map<std::string, std::string> environment;
  std::string toolchain;  ///< The further name that it answers to, if a toolchain has put it together.

  /// `gcc@12.2.0`
  std::string str() const { return name + "@" + version.str(); }
};

}  // namespace cairn
