#pragma once

#include "audit/audit.hpp"
#include "audit/build_logs.hpp"
#include "audit/provenance.hpp"

namespace cairn {

/// For a build without a sandbox: the files that CMake and the compilers say they read, and that a sandbox would have
/// hidden.
Findings check_inputs(const AuditRequest& request, const Provenance& provenance, const BuildLogs& logs);

}  // namespace cairn
