#pragma once

#include <optional>

#include "audit/audit.hpp"
#include "audit/build_logs.hpp"
#include "audit/finding.hpp"
#include "audit/provenance.hpp"
#include "base/files.hpp"

// The checks that keep no state from file to file. Each has a file of its own.

namespace cairn {

/// Whether an executable's `#!` line is longer than this host's kernel reads.
std::optional<Finding> check_script(const fs::path& file, const std::string& subject);

/// The recipe's own arguments that the build system did not use. cairn's standard ones may go unused.
Findings check_ignored_flags(const Node& node, const BuildLogs& logs);

/// The libraries, headers and packages that CMake found outside the declared inputs.
Findings check_cmake_cache(const AuditRequest& request, const Provenance& provenance, const BuildLogs& logs);

/// For a build without a sandbox: the files that CMake and the compilers say they read, and that a sandbox would have
/// hidden.
Findings check_inputs(const AuditRequest& request, const Provenance& provenance, const BuildLogs& logs);

}  // namespace cairn
