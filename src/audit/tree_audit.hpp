#pragma once

#include <map>
#include <string>
#include <vector>

#include "audit/finding.hpp"
#include "binary/device_code.hpp"
#include "target/gpu_target.hpp"

namespace cairn {

struct DeviceFile {
  fs::path path;
  DeviceCode code;
  bool loaded = false;  ///< It lies outside the tree, and a file of the tree loads it.
};

/// What can be said of files without knowing how they were built.
struct TreeReport {
  GpuTargets gpus;
  /// Those with device code. A file that was asked about by itself is here in any case.
  std::vector<DeviceFile> files;
  /// What the files need from outside the tree, and where this host has it; empty if it does not.
  std::map<std::string, fs::path> host_libraries;
  Findings findings;

  /// The code that would not run on one of `devices`. `top` is what was audited.
  Findings unfit_for(const GpuTargets& devices, const fs::path& top) const;
  std::string files_text() const;
  Json files_json() const;
};

struct TreeSetting {
  Paths library_path;                            ///< As LD_LIBRARY_PATH.
  fs::path scratch = fs::temp_directory_path();  ///< Where archives are unpacked.
};

/// Reads a file or a tree, the archives in it and the libraries that it loads, and runs nothing. Code that cannot be
/// read or would not run on one of `gpus` is a finding.
TreeReport audit_tree(const fs::path& top, const GpuTargets& gpus, const TreeSetting& setting = {});

}  // namespace cairn
