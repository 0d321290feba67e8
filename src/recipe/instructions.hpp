#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "recipe/check.hpp"
#include "recipe/field.hpp"
#include "step/precompile_rule.hpp"

namespace cairn {

using StringMap = std::map<std::string, std::string>;
/// Argument vectors, run in order.
using Steps = std::vector<Strings>;

/// One place to get an archive from.
struct Source {
  enum class Kind { url, git, apt, deb, conda, directory };

  Kind kind = Kind::url;
  std::string location;  ///< The URL, the package's name, or a directory.
  std::string address;   ///< For a package: a URL of the same file, which needs no client.
  std::string sha256;    ///< Of the archive.
  std::string tree;      ///< Of its unpacked content, whatever the top directory is called.
  std::string commit;    ///< For git.
  std::string suite;     ///< The Debian suite to ask first.
  std::string subdir;    ///< The part of the archive that counts; nothing else is unpacked.
  Strings omit;          ///< Globs under `subdir` that are not unpacked either.
  Steps prepare;         ///< Makes this archive look like its alternatives.
};

void fields(const Source*, auto&& visit) {
  visit(Field("kind", &Source::kind, computed), Field("location", &Source::location, computed),
        Field("address", &Source::address, computed), Field("sha256", &Source::sha256), Field("tree", &Source::tree),
        Field("commit", &Source::commit), Field("suite", &Source::suite), Field("subdir", &Source::subdir, inner_path),
        Field("omit", &Source::omit), Field("prepare", &Source::prepare));
}

inline Strings enum_names(Source::Kind) { return {"url", "git", "apt", "deb", "conda", "directory"}; }

/// An input beside the main source.
struct Resource {
  std::string name;
  std::vector<Source> sources;  ///< Alternatives, tried in order.
};

void fields(const Resource*, auto&& visit) {
  visit(Field("name", &Resource::name, required_key | inner_path), Field("sources", &Resource::sources, required_key));
}

/// Takes the place of an earlier one of its name.
inline void set_resource(std::vector<Resource>& resources, Resource resource) {
  std::erase_if(resources, [&](const Resource& earlier) { return earlier.name == resource.name; });
  resources.push_back(std::move(resource));
}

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

void fields(const Proof*, auto&& visit) {
  visit(Field("file", &Proof::file), Field("contains", &Proof::contains), Field("symbol", &Proof::symbol),
        Field("needs", &Proof::needs), Field("command", &Proof::command), Field("prints", &Proof::prints),
        Field("load", &Proof::load), Field("absent", &Proof::absent), Field("exclusive", &Proof::exclusive),
        Field("means", &Proof::means), Field("feature", &Proof::feature, computed));
}

struct Waiver {
  std::string check;        ///< Not a Check, since a lock file may name one that this cairn lacks.
  std::string match = "*";  ///< A glob over the finding's subject.
  std::string reason;

  bool covers(Check failed, const std::string& subject) const {
    return check == name_of(failed) && glob_matches(match, subject);
  }
};

void fields(const Waiver*, auto&& visit) {
  visit(Field("check", &Waiver::check, required_key), Field("match", &Waiver::match),
        Field("reason", &Waiver::reason, required_key));
}

/// A literal edit, which fails unless it matches.
struct Replacement {
  std::string file;  ///< A path or a glob.
  std::string old_text;
  std::string new_text;
  bool lines = false;  ///< Each whole line that holds the old text is replaced; with no new text, it is deleted.
};

void fields(const Replacement*, auto&& visit) {
  using T = Replacement;
  visit(Field("file", &T::file, required_key | inner_path | verbatim),
        Field("old", &T::old_text, required_key | verbatim), Field("new", &T::new_text, required_key),
        Field("lines", &T::lines));
}

void fields(const PrecompileRule*, auto&& visit) {
  using T = PrecompileRule;
  visit(Field("sources", &T::sources, required_key), Field("headers", &T::headers, required_key));
}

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
  std::vector<Replacement> replace;            ///< In the source, after patching.
  std::vector<Replacement> replace_installed;  ///< In the prefix, after installing.
  StringMap env;
  Steps prepare;   ///< In the source, after `replace`.
  Steps finish;    ///< In the prefix, after `replace_installed`.
  StringMap copy;  ///< For `copy`: from a path in the source or a resource, to a path in the prefix.
  std::vector<PrecompileRule> precompile;
  Steps unity;            ///< For CMake: groups of sources, as globs, that are each compiled as one file.
  Strings compile_ahead;  ///< For CMake: targets whose objects need nothing that the build makes.
  bool bypass_libtool = false;
  bool in_source = false;
  bool fortran = false;

  /// Whether the system runs compilers, as opposed to only arranging files.
  bool compiles() const {
    return system != BuildSystem::copy && system != BuildSystem::merge && system != BuildSystem::bundle;
  }
};

void fields(const Build*, auto&& visit) {
  visit(Field("system", &Build::system), Field("subdir", &Build::subdir, inner_path), Field("args", &Build::args),
        Field("tools", &Build::tools), Field("patches", &Build::patches), Field("replace", &Build::replace),
        Field("replace_installed", &Build::replace_installed), Field("env", &Build::env),
        Field("prepare", &Build::prepare), Field("finish", &Build::finish), Field("copy", &Build::copy),
        Field("precompile", &Build::precompile), Field("unity", &Build::unity),
        Field("compile_ahead", &Build::compile_ahead), Field("bypass_libtool", &Build::bypass_libtool),
        Field("in_source", &Build::in_source), Field("fortran", &Build::fortran));
}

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

void fields(const StackRules*, auto&& visit) {
  using T = StackRules;
  visit(Field("into", &T::into, inner_path), Field("only", &T::only), Field("omit", &T::omit), Field("copy", &T::copy),
        Field("whole", &T::whole), Field("links", &T::links), Field("files", &T::files), Field("scripts", &T::scripts));
}

struct ModuleRules {
  StringMap set;
  StringMap prepend;
  Strings loads;       ///< Packages whose own stack and module go with this one.
  std::string family;  ///< Modules of one family replace each other.
};

void fields(const ModuleRules*, auto&& visit) {
  using T = ModuleRules;
  visit(Field("set", &T::set), Field("prepend", &T::prepend), Field("loads", &T::loads), Field("family", &T::family));
}

/// A program that `cairn test` builds and runs. Status 77 from `run` means that there was no GPU.
struct SelfCheck {
  std::string name;
  Strings files;  ///< Recipe files, copied into the working directory.
  Steps build;
  Strings run;
};

void fields(const SelfCheck*, auto&& visit) {
  using T = SelfCheck;
  visit(Field("name", &T::name, required_key), Field("files", &T::files), Field("build", &T::build),
        Field("run", &T::run));
}

struct GpuSupport {
  std::optional<int> llvm;  ///< This package is the device compiler, and knows what this upstream LLVM knows.
  Strings supported;        ///< Globs over processors; empty for all.
  Strings unsupported;
  std::string upstream;  ///< The project's own default list.
  bool features = true;  ///< False: the build takes bare processors only.
  bool generic = true;   ///< False: generic targets are replaced by their members.
  bool tests = false;    ///< Builds its tests for `test_target`.
};

void fields(const GpuSupport*, auto&& visit) {
  using T = GpuSupport;
  visit(Field("llvm", &T::llvm), Field("supported", &T::supported), Field("unsupported", &T::unsupported),
        Field("upstream", &T::upstream, comma_list), Field("features", &T::features), Field("generic", &T::generic),
        Field("tests", &T::tests));
}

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

void fields(const Cost*, auto&& visit) {
  visit(Field("cpu_seconds", &Cost::cpu_seconds), Field("serial_seconds", &Cost::serial_seconds),
        Field("compile_mb", &Cost::compile_mb), Field("link_mb", &Cost::link_mb), Field("stage_mb", &Cost::stage_mb),
        Field("install_mb", &Cost::install_mb), Field("inodes", &Cost::inodes),
        Field("target_cpu_seconds", &Cost::target_cpu_seconds), Field("target_link_mb", &Cost::target_link_mb),
        Field("target_code_mb", &Cost::target_code_mb));
}

/// How to recognise a copy of the package that the site already has.
struct ExternalRules {
  Strings expect;           ///< Globs that must match under its prefix.
  Strings prefixes;         ///< Globs over the usual places.
  Strings version_command;  ///< Prints the version; or else
  std::string version_file;
  std::string version_pattern;  ///< Its first group is the version.
  std::string inner;            ///< A prefix whose last two names match this glob stands for its parent.
  StringMap brings;             ///< Packages that come with a copy, in its version, and their paths from its prefix.
  Strings gpu_compiler;         ///< Where its clang may be, which tells the GPU targets that the copy knows.
  Strings reads;                ///< Host paths beyond its prefix that builds need in order to use it.
};

void fields(const ExternalRules*, auto&& visit) {
  using T = ExternalRules;
  visit(Field("expect", &T::expect), Field("prefixes", &T::prefixes), Field("version_command", &T::version_command),
        Field("version_file", &T::version_file), Field("version_pattern", &T::version_pattern),
        Field("inner", &T::inner), Field("brings", &T::brings), Field("gpu_compiler", &T::gpu_compiler),
        Field("reads", &T::reads));
}

/// Another project's code that a package compiles into its own files.
struct BundledLibrary {
  std::string name;
  std::string version;  ///< Empty if the copy tells none.

  std::string str() const { return version.empty() ? name : name + "@" + version; }
};

void fields(const BundledLibrary*, auto&& visit) {
  visit(Field("name", &BundledLibrary::name, required_key), Field("version", &BundledLibrary::version));
}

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
  std::vector<BundledLibrary> bundled;
  StringMap exports;       ///< Variables for the builds that link to it.
  StringMap environment;   ///< What the site declares for an external, or else for the compiler that builds it.
  Strings local;           ///< The site's changes to the recipe, in words. Their effect is in the other members.
  StringMap capabilities;  ///< For each feature that is on, such as `+rocm`: what it gives, in the recipe's words.
  StringMap files;         ///< The content of every recipe file named above, so that a plan needs no recipes.
};

void fields(const Instructions*, auto&& visit) {
  using T = Instructions;
  visit(Field("summary", &T::summary, top_level | unhashed), Field("license", &T::license, top_level | unhashed),
        Field("notice", &T::notice, unhashed), Field("programs", &T::programs, top_level | unhashed),
        Field("device_code", &T::device_code, unhashed), Field("sources", &T::sources),
        Field("resources", &T::resources), Field("build", &T::build), Field("proofs", &T::proofs, unhashed, "proof"),
        Field("waivers", &T::waivers, unhashed, "waive"), Field("stack", &T::stack, unhashed),
        Field("module", &T::module, unhashed), Field("checks", &T::checks, unhashed), Field("gpu", &T::gpu, unhashed),
        Field("cost", &T::cost, unhashed), Field("external", &T::external, top_level | unhashed),
        Field("bundled", &T::bundled, unhashed), Field("exports", &T::exports),
        Field("environment", &T::environment, computed | verbatim),
        Field("local", &T::local, computed | unhashed | verbatim),
        Field("capabilities", &T::capabilities, computed | unhashed));
}

}  // namespace cairn
