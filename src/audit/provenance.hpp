#pragma once

#include <string>
#include <vector>

#include "audit/audit.hpp"

namespace cairn {

/// Whose a file is, from one package's point of view.
struct Supplier {
  enum class Kind {
    own,
    dependency,  ///< Needed to run.
    build_only,
    base,  ///< libc, the compiler, or what the site allows.
    stage,
    foreign,
  };

  Kind kind = Kind::foreign;
  const Node* package = nullptr;

  /// The package's name; otherwise `host` or `undeclared`.
  std::string name() const;
  bool usable_at_run_time() const { return kind == Kind::own || kind == Kind::dependency || kind == Kind::base; }
};

/// Tells what a package has declared from what it has not.
class Provenance {
 public:
  explicit Provenance(const AuditRequest& request);

  /// Without links.
  const fs::path& prefix() const { return prefix_; }
  /// How a finding names a file of the prefix.
  std::string subject(const fs::path& file) const { return file.lexically_relative(prefix_); }

  Supplier of_path(const fs::path& path) const;
  /// Also knows the base by name.
  Supplier of_library(const std::string& name, const fs::path& path) const;
  bool is_base_library(const std::string& name) const;

  /// The prefixes of all that the package needs to run.
  Paths dependency_prefixes() const;

 private:
  struct Area {
    fs::path directory;
    Supplier supplier;
  };

  void add(const fs::path& directory, Supplier supplier);
  void add_compiler(const fs::path& program);

  fs::path prefix_;
  Strings allowed_libraries_;
  std::vector<Area> areas_;  ///< Deepest first, since one may lie within another.
};

}  // namespace cairn
