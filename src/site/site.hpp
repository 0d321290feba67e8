#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/units.hpp"
#include "recipe/recipe.hpp"
#include "site/compiler.hpp"
#include "spec/spec.hpp"
#include "target/gpu_target.hpp"

namespace cairn {

/// A package that the site already has.
struct External {
  Spec spec;        ///< Name, one version and variants; its place is the declaration's.
  fs::path prefix;  ///< Empty if only its modules are declared.
  Strings modules;
  StringMap environment;  ///< For the builds that use it.

  /// How the prefix follows from that of the external which brings this one.
  struct Origin {
    ExternalRules rules;
    fs::path path;

    fs::path prefix_from(const fs::path& theirs) const { return (theirs / path / "").lexically_normal().parent_path(); }
  };
  std::optional<Origin> origin;

  /// `zlib@1.3 at /usr`
  std::string str() const {
    return spec.str() + (prefix.empty() ? " by the modules " + join(modules, ", ") : " at " + prefix.string());
  }
};

/// A requirement or preference that has a condition or alternatives.
struct PolicyRule {
  enum class Kind { any_of, one_of, none_of, preferably };

  Kind kind = Kind::any_of;
  std::vector<Spec> choices;  ///< Best first.
  Spec when;
  std::string message;
  Place place;
  bool binds_all = false;  ///< Under "all": it holds also for a package that has requirements of its own.
};

/// What the site says of one package.
struct PackagePolicy {
  std::vector<External> externals;
  bool buildable = true;
  Place buildable_place;
  std::vector<Spec> require;
  std::vector<Spec> prefer;
  Strings providers;  ///< For a virtual package, best first.
  LocalChanges changes;
  std::vector<PolicyRule> rules;
  std::vector<Error> refusals;  ///< Entries that cairn cannot honour. They stop the plans that have the package.
  std::vector<Error> unread_externals;  ///< Likewise, unless another external serves.
};

/// A name for compilers and what goes with them.
struct Toolchain {
  CompilerSpec compiler;
  std::optional<CompilerSpec> fortran;
  StringMap flags;
  std::string target;
};

/// Questions that take a program's run to answer, so planning asks them only of what a plan uses. Where one is empty,
/// the declarations stand as they are.
struct SiteProbes {
  /// Both add what the declared modules set. They throw if the modules cannot be loaded.
  std::function<External(External, const ExternalRules&)> complete_external;
  std::function<Compiler(Compiler)> complete_compiler;
  /// Those that an external's compiler knows; empty if there is none to ask.
  std::function<Strings(const fs::path& prefix, const ExternalRules&)> gpu_processors;
};

/// A feature that the site does not offer where `when` holds.
struct Unavailable {
  Spec feature;  ///< `ucc+rocm`, or `+rocm` for every package.
  Spec when;     ///< `target=aarch64:`
  std::string reason;
};

struct SlurmSettings {
  std::string partition;
  std::string account;
  std::string constraint;
  std::string time_limit;  ///< The longest job to ask for, as sbatch's --time takes it.
  Strings options;         ///< Further arguments for sbatch.
};

/// What the machine offers, found by looking.
struct Host {
  Environment environment;  ///< The caller's. No build sees it.
  fs::path self;            ///< This program.
  fs::path sysfs;
  std::string name;
  std::string cpu_target;
  GpuTargets gpus;
  int cores = 1;     ///< What affinity, cgroups and Slurm allow.
  Bytes memory = 0;  ///< Likewise.
};

/// The host, the configuration files and the command line's options, merged.
struct Site {
  Host host;

  fs::path root;    ///< Absolute. Holds store/, stacks/, sources/, logs/ and modules/.
  Paths upstreams;  ///< Other roots, read-only, whose packages count as installed.
  int padding = 0;  ///< The length to which a new root pads its store's path, so that packages can move to longer ones.
  fs::path stage;
  Paths repositories;  ///< In order of precedence, ending with the built-in one.
  Strings mirrors;     ///< Directories or URLs.
  Strings caches;      ///< Likewise.
  Paths trusted_keys;
  bool offline = false;
  int jobs = 1;
  Bytes memory = 0;

  std::vector<Compiler> compilers;                ///< Best first.
  std::map<std::string, PackagePolicy> packages;  ///< "all" speaks of every package.
  std::map<std::string, Place> named_packages;    ///< Each that cairn's own files name, and where.
  std::vector<Unavailable> unavailable;
  std::map<std::string, Toolchain> toolchains;
  SiteProbes probes;
  Strings allowed_libraries;  ///< Globs over the host's sonames that packages may use, beyond libc and the compiler's.

  bool sandbox = true;
  Paths sandbox_paths;  ///< Further host paths that builds may read.
  fs::path ccache;      ///< The compiler cache's directory; empty for none.

  std::string group;             ///< Owns what is installed; empty to leave it alone.
  std::optional<unsigned> mode;  ///< Of installed directories; files follow it.
  SlurmSettings slurm;

  Paths config_files;  ///< Those that were read, in order.
  Strings ignored;     ///< Settings in Spack's files that cairn has no use for, each with its place.
};

/// The options that every command takes, as given.
struct SiteOptions {
  fs::path root;
  fs::path stage;
  Paths repositories;
  Paths configs;
  Strings mirrors;
  Strings caches;
  bool offline = false;
  int jobs = 0;
  std::string memory;
};

/// Reads the configuration and looks at the host. Writes nothing under the root.
Site load_site(const SiteOptions& options, const Environment& environment);

Environment current_environment();

}  // namespace cairn
