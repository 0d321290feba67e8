#pragma once

#include <map>
#include <string>
#include <vector>

#include "recipe/catalog.hpp"
#include "site/site.hpp"
#include "solve/formula.hpp"
#include "solve/request.hpp"

namespace cairn {

/// The smallest thing that a request can ask, so that a conflict blames no more than it must.
struct Term {
  std::string root;
  PackageSpec asks;  ///< A name, and at most one version range, variant value, compiler, target, flag or hash.
  Place place;

  bool is_on_root() const { return asks.name == root; }
  /// `mpi+rocm` or `^ucx@1.9`
  std::string str() const;
  Rule rule() const;
};

/// A request, taken apart.
struct Terms {
  Strings roots;
  std::vector<Term> list;
  std::map<std::string, InstalledPackage> pinned;  ///< What each `/hash` stands for, and its dependencies.
};

/// Looks hashes up, translates Spack's names, and writes GPU targets in their canonical form.
Terms terms_of(const Request& request, const Catalog& catalog, const Site& site);

/// One spec for each thing that `spec` says of its package.
std::vector<PackageSpec> aspects_of(const PackageSpec& spec);

}  // namespace cairn
