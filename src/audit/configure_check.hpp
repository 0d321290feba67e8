#pragma once

#include "audit/build_logs.hpp"
#include "audit/provenance.hpp"

namespace cairn {

/// The recipe's own arguments that the build system did not use. cairn's standard ones may go unused.
Findings check_ignored_flags(const Node& node, const BuildLogs& logs);

/// The libraries, headers and packages that CMake found outside the declared inputs.
Findings check_cmake_cache(const AuditRequest& request, const Provenance& provenance, const BuildLogs& logs);

}  // namespace cairn
