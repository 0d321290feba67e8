#pragma once

#include <optional>
#include <vector>

#include "base/json.hpp"
#include "plan/inventory.hpp"
#include "site/site.hpp"
#include "store/access.hpp"
#include "store/manifest.hpp"

namespace cairn {

/// The packages under the site's root and its read-only upstreams. A package exists once its manifest has been renamed
/// into place, so there is no index to lock or repair. Threads may share a Store.
///
/// Installing goes: `open_for_writing`; a `Pin` on the plan; `mark_installed`; then for each package its `Lease`,
/// `is_installed` again, `discard`, the build into its prefix, and `commit` or `discard`.
class Store {
 public:
  /// Refuses a root of a newer format. Writes nothing.
  explicit Store(const Site& site);

  const fs::path& root() const { return root_; }
  /// `ROOT/store`, or the longer sibling that it links to in a padded root.
  const fs::path& directory() const { return directories_.front(); }
  /// The root, then its upstreams.
  const Paths& roots() const { return roots_; }
  const Access& access() const { return access_; }

  /// Where leases and pins are kept.
  fs::path locks() const { return root_ / "locks"; }

  /// Creates the root if need be, and refuses one that cannot be written or that no search path could name.
  void open_for_writing() const;

  /// Where the node is installed, here or upstream; else where it will be. An external has its own prefix.
  fs::path prefix_of(const Node& node) const;
  Prefixes prefixes(const Plan& plan) const;
  /// False for an external.
  bool is_installed(const Node& node) const;
  /// Sets `installed` on the nodes that are, and turns any other `installed` back to `build`.
  void mark_installed(Plan& plan) const;

  /// Lists each store once, and reads only the manifests that are asked for.
  Inventory inventory() const;
  /// By name and version. A package that is both here and upstream counts once.
  std::vector<Installation> installations() const;
  /// Those that `spec` describes.
  std::vector<Installation> find(const Spec& spec) const;
  /// Whether it lies under the root itself, and not upstream.
  bool owns(const Installation& installation) const { return installation.prefix.parent_path() == directory(); }

  /// Makes the node's finished prefix a package. `evidence` tells of its build and audit. The caller holds its lease.
  void commit(const Plan& plan, const Node& node, const Json& evidence) const;
  /// Removes what an unfinished build left in the node's prefix, and never a sound package.
  void discard(const Node& node) const;

  /// The prefixes of those among `nodes` that are installed upstream.
  Strings borrowed_prefixes(const Nodes& nodes) const;

 private:
  std::optional<fs::path> committed_prefix(const Node& node) const;

  fs::path root_;
  Paths roots_;
  Paths directories_;  ///< The store of each of `roots_`.
  Access access_;
};

/// Whether each of these prefixes still holds a package.
bool all_exist(const Strings& prefixes);

/// In a group's root, what a killed installer made may be closed to the other members. It is then renamed, for its
/// owner's `gc` to find, and the result is false.
bool remove_or_move_away(const fs::path& tree);

}  // namespace cairn
