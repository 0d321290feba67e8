#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/deployment.hpp"
#include "spec/spec.hpp"

namespace cairn {

struct StackEntry {
  Spec spec;              ///< Its place is its own line.
  std::string suffix;     ///< For its module's name.
  std::string partition;  ///< The only one that it is for; empty for all.
  std::string group;      ///< Entries of different groups are planned apart.
};

/// Whether the specs of a file share their dependencies. These are the choices of Spack's `unify`.
enum class Unify { all, when_possible, none };

/// Reads `true`, `false` or `when_possible`.
Unify parse_unify(std::string_view text, const Place& place);

/// The specs that a site keeps together, and the kinds of node that they are built for.
struct StackFile {
  std::vector<StackEntry> entries;
  std::vector<Partition> partitions;
  Unify unify = Unify::all;
  bool fresh = false;  ///< As `--fresh`.
};

/// `origin` names the file.
StackFile parse_stack_file(std::string_view text, const std::string& origin);

}  // namespace cairn
