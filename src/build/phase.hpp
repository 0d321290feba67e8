#pragma once

#include "base/enum_names.hpp"

namespace cairn {

/// The steps in the life of a package, in order. One from a binary cache starts at `restore`.
enum class Phase { unpack, patch, prepare, configure, build, install, restore, audit, commit };

inline Strings enum_names(Phase) {
  return {"unpack", "patch", "prepare", "configure", "build", "install", "restore", "audit", "commit"};
}

}  // namespace cairn
