#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "recipe/check.hpp"

namespace cairn {

/// One way in which installed files differ from what was asked for.
struct Finding {
  Check check = Check::proof;
  std::string subject;   ///< A file, relative to the prefix; or the flag or variable at fault.
  std::string problem;   ///< What is the case.
  std::string expected;  ///< What should be.
  std::string fix;

  /// `SUBJECT: PROBLEM [CHECK]`, then the expectation and the fix on indented lines.
  std::string str() const;
  Json json() const;
};

using Findings = std::vector<Finding>;

/// One after another. Of a check that fails many times, only the first few are spelled out.
std::string format_findings(const Findings& findings);
Json findings_json(const Findings& findings);

}  // namespace cairn
