#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "recipe/check.hpp"
#include "step/precompile_rule.hpp"

namespace cairn {

using StringMap = std::map<std::string, std::string>;
/// Argument vectors, run in order.
using Steps = std::vector<Strings>;

/// One place to get an archive from.
struct Source {
  enum class Kind { url, git, apt, deb, conda, directory };

  Kind kind = Kind::url;
  std::string location;  ///< The URL, the package's name, or the directory given to `--source`.
  std::string address;   ///< For a package: a URL of the same file, which needs no client.
  std::string sha256;    ///< Of the archive.
  std::string tree;      ///< Of its unpacked content, whatever the top directory is called.
  std::string commit;    ///< For git.
  std::string suite;     ///< The Debian suite to ask first.
  std::string subdir;    ///< The part of the archive that counts; nothing else is unpacked.
  Strings omit;          ///< Globs under `subdir` that are not unpacked either.
  Steps prepare;         ///< Makes this archive look like its alternatives.
};

inline Strings enum_names(Source::Kind) { return {"url", "git", "apt", "deb", "conda", "directory"}; }

/// An input beside the main source.
struct Resource {
  std::string name;
  std::vector<Source> sources;  ///< Alternatives, tried in order.
};

/// A fact about an installed prefix. Exactly one of `file`, `command` and `load` is set.
struct Proof {
  std::string file;       ///< A glob that must match.
  std::string contains;   ///< A regular expression that a line of the file matches.
  std::string symbol;     ///< A dynamic symbol that the file defines or imports.
  std::string needs;      ///< A glob that one of the file's DT_NEEDED entries matches.
  Strings command;        ///< Must exit with status 0.
  std::string prints;     ///< A regular expression that a line of the command's output matches.
  std::string load;       ///< A library that dlopen must load with every symbol bound.
  bool absent = false;    ///< The fact must not hold.
  bool exclusive = true;  ///< In a variant: the fact must not hold while the variant is off.
  std::string means;      ///< What it shows, in words.
  std::string feature;    ///< Set by resolution: `+rocm`, `~rocm`, `fabrics=ucx`, or empty.
};

struct Waiver {
  std::string check;
  std::string match = "*";  ///< A glob over the finding's subject.
  std::string reason;

  bool covers(Check failed, const std::string& subject) const {
    return check == name_of(failed) && glob_matches(match, subject);
  }
};

enum class BuildSystem { none, autotools, cmake, meson, make, copy, merge, bundle };
inline Strings enum_names(BuildSystem) {
  return {"", "autotools", "cmake", "meson", "make", "copy", "merge", "bundle"};
}

struct Build {
  BuildSystem system = BuildSystem::none;
  std::string subdir;  ///< Where the build files are, within the source.
  Strings args;
  Strings tools;  ///< Programs needed beyond those that `system` implies, perhaps with versions: `python3@3.7:`.
  Strings patches;
  StringMap env;
  Steps prepare;   ///< In the source, after patching.
  Steps finish;    ///< In the prefix, after installing.
  StringMap copy;  ///< For `copy`: from a path in the source or a resource, to a path in the prefix.
  std::vector<PrecompileRule> precompile;
  bool in_source = false;
  bool fortran = false;

  /// Whether the system runs compilers, as opposed to only arranging files.
  bool compiles() const {
    return system != BuildSystem::copy && system != BuildSystem::merge && system != BuildSystem::bundle;
  }
};

/// How a package appears in a merged tree. Globs and paths are relative to its prefix.
struct StackRules {
  std::string into;  ///< The subdirectory that receives it.
  Strings only;      ///< As a dependency, it brings just these.
  Strings omit;
  Strings copy;       ///< Real files, for programs that look beside themselves.
  Strings whole;      ///< Directories that get one link instead of one per file.
  StringMap links;    ///< Path in the tree, to link text.
  StringMap files;    ///< Path in the tree, to content.
  StringMap scripts;  ///< Likewise, executable.
};

struct ModuleRules {
  StringMap set;
  StringMap prepend;
  Strings loads;       ///< Packages whose own stack and module go with this one.
  std::string family;  ///< Modules of one family replace each other.
};

/// A program that `cairn test` builds and runs. Status 77 from `run` means that there was no GPU.
struct SelfCheck {
  std::string name;
  Strings files;  ///< Recipe files, copied into the working directory.
  Steps build;
  Strings run;
};

struct GpuSupport {
  std::optional<int> llvm;  ///< This package is the device compiler, and knows what this upstream LLVM knows.
  Strings supported;        ///< Globs over processors; empty for all.
  Strings unsupported;
  std::string upstream;  ///< The project's own default list.
  bool features = true;  ///< False: the build takes bare processors only.
  bool generic = true;   ///< False: generic targets are replaced by their members.
  bool tests = false;    ///< Builds its tests for `test_target`.
};

/// Measured figures for one GPU target, and what each further one adds. Zero means unknown.
struct Cost {
  double cpu_seconds = 0;
  double serial_seconds = 0;
  double compile_mb = 0;
  double link_mb = 0;
  double stage_mb = 0;
  double install_mb = 0;
  double inodes = 0;
  double target_cpu_seconds = 0;
  double target_link_mb = 0;
  double target_code_mb = 0;
};

/// How to recognise a copy of the package that the site already has.
struct ExternalRules {
  Strings expect;           ///< Globs that must match under its prefix.
  Strings prefixes;         ///< Globs over the usual places.
  Strings version_command;  ///< Prints the version; or else
  std::string version_file;
  std::string version_pattern;  ///< Its first group is the version.
};

/// What one version and choice of variants of a package needs done, with every condition decided.
struct Instructions {
  std::string summary;
  std::string license;
  std::string notice;  ///< Terms that the user is shown before anything is fetched.
  Strings programs;    ///< The build tools that it supplies.
  bool device_code = false;
  std::vector<Source> sources;  ///< Alternatives, tried in order. Empty if there is no main source.
  std::vector<Resource> resources;
  Build build;
  std::vector<Proof> proofs;
  std::vector<Waiver> waivers;
  StackRules stack;
  ModuleRules module;
  std::vector<SelfCheck> checks;
  GpuSupport gpu;
  Cost cost;
  ExternalRules external;
  StringMap capabilities;  ///< For each feature that is on, such as `+rocm`: what it gives, in the recipe's words.
  StringMap files;         ///< The content of every recipe file named above, so that a plan needs no recipes.
};

}  // namespace cairn
