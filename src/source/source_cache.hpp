#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <string>

#include "base/events.hpp"
#include "plan/plan.hpp"
#include "site/site.hpp"

namespace cairn {

class SharedArchives;

/// Which alternatives were unpacked. They point into the node's instructions, and their `prepare` is still to be run.
struct UnpackedSources {
  const Source* main = nullptr;                    ///< Null if the package has no main source.
  std::map<std::string, const Source*> resources;  ///< By name.
};

/// Verified archives under ROOT/sources, each named by its checksum. A mirror is a directory of the same shape.
class SourceCache {
 public:
  /// `site` must outlive it.
  SourceCache(const Site& site, Report report);

  /// Gets one alternative of every source and resource of `nodes`. One error lists all that cannot be had.
  void fetch(const Nodes& nodes, const std::stop_token& stop = {}) const;
  /// Likewise, but into a mirror. Returns the files there that serve `nodes`.
  Paths fill_mirror(const Nodes& nodes, const fs::path& mirror) const;

  /// Says which nodes `unpack` will be given, so that an archive of which several take a part is decompressed once.
  void expect(const Nodes& nodes) const;
  /// Unpacks what `fetch` got: the main source into `source`, and each resource into `resources`/NAME. The directories
  /// are created, and must hold nothing yet. May be called from several threads at once.
  UnpackedSources unpack(const Node& node, const fs::path& source, const fs::path& resources) const;

 private:
  const Source* unpack_one(const std::vector<Source>& alternatives, const fs::path& directory) const;

  const Site& site_;
  Report report_;
  std::shared_ptr<SharedArchives> shared_;
};

}  // namespace cairn
