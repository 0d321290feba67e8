#pragma once

#include <map>
#include <set>
#include <string>

#include "base/text.hpp"
#include "binary/offload_bundle.hpp"

namespace cairn {

using TargetIds = std::set<std::string>;

/// The AMD GPU code in one file.
struct DeviceCode {
  enum class Form {
    embedded,     ///< In a host program, library or object: one bundle per translation unit.
    bundle,       ///< The file is nothing but bundles.
    code_object,  ///< The file is code for one target.
  };

  Form form = Form::embedded;
  bool in_host_file = false;  ///< The file is ELF for some CPU, whether or not it holds device code.
  CodeSizes sizes;
  /// How many bundles have code for exactly these targets. An entry of no bytes is no code.
  std::map<TargetIds, size_t> bundles;
  /// Why some or all of the file could not be read. What was read before that still counts.
  std::string unreadable;

  bool empty() const { return sizes.empty() && unreadable.empty(); }
  size_t bundle_count() const;
  Strings targets() const;
};

/// Goes by the file's content, never by its name.
DeviceCode read_device_code(const fs::path& file);

}  // namespace cairn
