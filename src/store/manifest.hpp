#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "base/units.hpp"
#include "plan/hash.hpp"
#include "plan/inventory.hpp"

namespace cairn {

/// What a tree costs on a file system with quotas.
struct Footprint {
  Bytes bytes = 0;
  std::uint64_t inodes = 0;

  Footprint& operator+=(const Footprint& other) {
    bytes += other.bytes;
    inodes += other.inodes;
    return *this;
  }
};

/// A package in a store, as its manifest describes it.
struct Installation {
  InstalledPackage package;
  fs::path prefix;
  Strings needs;  ///< The hashes of all that it needs to run.
  Footprint footprint;
  std::string time;  ///< Of the commit, as 2026-01-31T12:00:00Z.
  /// The prefixes in other roots that it was built to use. Unknown for what an early release installed.
  std::optional<Strings> borrowed;
  bool damaged = false;  ///< Its manifest cannot be read, so the rest is from its plan or its name.
  bool needs_are_known = true;

  /// `zlib@1.2.13 /abcdefg`, which is also a spec for it.
  std::string label() const;
};

/// Where a prefix or a stack keeps cairn's own files: `TREE/.cairn`.
fs::path records_of(const fs::path& tree);
fs::path manifest_of(const fs::path& prefix);
fs::path plan_file_of(const fs::path& tree);
/// How a package was built, and what its audit saw.
fs::path evidence_file_of(const fs::path& prefix);
/// The SHA-256 of each file of a package.
fs::path contents_file_of(const fs::path& prefix);

/// The plan of the package or stack at `tree`, whose one root is that package.
Plan recorded_plan(const fs::path& tree);

std::string manifest_text(const Plan& plan, const Node& node, const Footprint& footprint, const Json& evidence,
                          const Strings& borrowed);
/// Nothing if no package has been committed at `prefix`. A damaged manifest stops nothing but the use of its package.
std::optional<Installation> read_manifest(const fs::path& prefix);

/// Whether a directory is called `HASH-name-version`, with a name that starts as given.
bool is_hashed_name(std::string_view directory_name, std::string_view package = {});
/// The hash that the name of a prefix or a stack starts with.
std::string hash_in(const fs::path& tree);

GpuTargets gpu_targets_from(const Strings& names);

/// The present, in the form of `Installation::time`.
std::string time_stamp();

}  // namespace cairn
