#pragma once

#include "base/enum_names.hpp"

namespace cairn {

/// What an audit can find, and so what a recipe can waive. `unproven` is a finding of `recipe check`.
enum class Check {
  proof,
  absence,
  missing_library,
  undeclared_library,
  undeclared_load,
  undeclared_input,
  symbol,
  run_path,
  stage_link,
  script,
  gpu_targets,
  gpu_match,
  undeclared_device_code,
  unreadable,
  ignored_flag,
  cmake_cache,
  changed_file,
  missing_file,
  added_file,
  unproven
};

inline Strings enum_names(Check) {
  return {"proof",
          "absence",
          "missing-library",
          "undeclared-library",
          "undeclared-load",
          "undeclared-input",
          "symbol",
          "run-path",
          "stage-link",
          "script",
          "gpu-targets",
          "gpu-match",
          "undeclared-device-code",
          "unreadable",
          "ignored-flag",
          "cmake-cache",
          "changed-file",
          "missing-file",
          "added-file",
          "unproven"};
}

}  // namespace cairn
