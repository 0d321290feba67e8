#pragma once

#include <string>

#include "audit/finding.hpp"
#include "binary/device_code.hpp"
#include "plan/plan.hpp"

namespace cairn {

/// Whether the file is one of a set that has a file for each target, and so is not meant to hold them all.
bool is_one_per_target(const std::string& path, const DeviceCode& code);

/// `2 of its 64 bundles hold code for gfx906`, for those that have exactly `targets`.
std::string describe_bundles(const DeviceCode& code, const TargetIds& targets);

Finding unreadable_finding(const std::string& subject, const std::string& reason);

/// Compares a package's device code with its plan.
class DeviceCheck {
 public:
  explicit DeviceCheck(const Node& node);

  void inspect(const std::string& subject, const DeviceCode& code, Findings& findings);
  /// Judges what only all files together show.
  void finish(Findings& findings) const;

  /// How many files and bundles there are, and the bytes for each target.
  Json evidence() const;

 private:
  Finding mismatch(const std::string& subject, const std::string& problem) const;

  const Node& node_;
  TargetIds planned_;
  TargetIds for_tests_;  ///< Test programs may be built for these instead.
  TargetIds loose_targets_;
  std::string first_loose_file_;
  CodeSizes sizes_;
  size_t files_ = 0;
  size_t bundles_ = 0;
};

}  // namespace cairn
