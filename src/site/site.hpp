#pragma once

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
  fs::path prefix;  ///< Empty if Spack's files name only its modules.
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
