#pragma once

#include <functional>
#include <string>
#include <vector>

#include "audit/finding.hpp"
#include "base/process.hpp"
#include "plan/plan.hpp"
#include "site/site.hpp"

namespace cairn {

/// Runs a program where the package's files, its build inputs and the host's base are visible, with the build's PATH.
using Runner = std::function<Outcome(const Strings& argv)>;

/// An installed prefix and what was asked of it.
struct AuditRequest {
  const Plan& plan;
  const Node& node;
  const Prefixes& prefixes;
  const Site& site;
  fs::path stage;  ///< Where it was built. Empty if that was elsewhere or long ago: the logs are then not judged again.
  fs::path logs;   ///< Holds configure.out, CMakeCache.txt and the like, where the build made them.
  Runner run;
  bool saw_host = false;  ///< The build in `stage` had no sandbox.
};

struct WaivedFinding {
  Finding finding;
  std::string reason;
};

struct AuditResult {
  Findings findings;
  std::vector<WaivedFinding> waived;
  Json evidence;  ///< For the manifest: `proofs`, `libraries`, `loads`, `device_code` and `waived`.

  bool passed() const { return findings.empty(); }
};

/// Runs every check. Reads the prefix, apart from its .cairn/, and changes nothing.
AuditResult audit_package(const AuditRequest& request);

/// What to throw for a result that did not pass.
Error audit_failure(const Node& node, const AuditResult& result);

}  // namespace cairn
