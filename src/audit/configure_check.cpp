#include <algorithm>
#include <set>

#include "audit/checks.hpp"
#include "binary/elf_file.hpp"
#include "binary/file_walk.hpp"
#include "recipe/tool.hpp"

namespace cairn {
namespace {

bool is_within_any(const fs::path& path, const Paths& directories) {
  return std::ranges::any_of(directories, [&](const fs::path& directory) { return is_within(path, directory); });
}

bool is_library_file(const fs::path& path) {
  const std::string name = path.filename();
  return name.ends_with(".a") || name.ends_with(".so") || contains(name, ".so.");
}

/// `OPENGL` for OPENGL_gl_LIBRARY and for OPENGL_INCLUDE_DIR.
std::string module_of(const CMakeVariable& entry) { return lower(entry.name.substr(0, entry.name.find('_'))); }

/// CMake's own variables name its tools and where to install, and internal ones only repeat the others.
bool names_an_input(const CMakeVariable& entry) {
  if (entry.type == "INTERNAL" || entry.type == "STATIC" || entry.name.starts_with("CPACK_")) return false;
  return !entry.name.starts_with("CMAKE_") || entry.name.ends_with("_PATH");
}

class CMakeCacheCheck {
 public:
  CMakeCacheCheck(const AuditRequest& request, const Provenance& provenance, const BuildLogs& logs)
      : request_(request), provenance_(provenance) {
    for (const CMakeVariable& entry : logs.cmake_cache()) {
      const std::string module = module_of(entry);
      if (is_library_file(entry.value) && is_allowed_library(entry.value)) modules_of_base_.insert(module);
    }
  }

  bool is_undeclared(const CMakeVariable& entry, const fs::path& path) const {
    if (!path.is_absolute() || provenance_.of_path(path).kind != Supplier::Kind::foreign) return false;
    if (is_within(path, request_.stage) || is_within_any(path, request_.site.sandbox_paths)) return false;
    if (is_library_file(path) ? is_base_library(path) : is_harmless(entry, path)) return false;
    // A default such as /opt/rocm does no harm where the build cannot see it.
    return request_.run({"test", "-e", path}).ok();
  }

 private:
  /// A site allows a library by its soname, and CMake knows it by the name of its development link.
  static Strings names_of(const fs::path& library) {
    const auto linkage = linkage_of(library);
    return {library.filename(), linkage ? linkage->soname : library.filename().string()};
  }

  bool is_allowed_library(const fs::path& library) const {
    const auto allowed = [&](const auto& name) { return any_glob_matches(request_.site.allowed_libraries, name); };
    return std::ranges::any_of(names_of(library), allowed);
  }

  bool is_base_library(const fs::path& library) const {
    return provenance_.is_base_library(library) || is_allowed_library(library);
  }

  bool is_harmless(const CMakeVariable& entry, const fs::path& path) const {
    const std::vector<Tool> tools = tools_needed(request_.node.instructions.build);
    if (std::ranges::count(tools, path.filename().string(), &Tool::program) > 0) return true;
    const fs::path real = real_path(path);
    if (real == "/" || real == "/tmp" || real == "/var") return true;
    if (is_within_any(real, {"/etc", "/dev", "/proc", "/sys", "/run", "/usr/lib/gcc"})) return true;
    if (!is_within_any(real, {"/usr", "/bin", "/sbin", "/lib", "/lib64"})) return false;
    // The host's programs and data are part of the base system. Its headers and CMake packages are not.
    const bool headers = std::ranges::count(real, fs::path("include")) > 0;
    const bool package = entry.name.ends_with("_DIR") && contains(real.native(), "/cmake");
    return !(headers || package) || modules_of_base_.contains(module_of(entry));
  }

  const AuditRequest& request_;
  const Provenance& provenance_;
  /// The find modules whose headers belong to libc or to an allowed library.
  std::set<std::string> modules_of_base_ = {"backtrace", "iconv", "intl", "threads"};
};

}  // namespace

Findings check_ignored_flags(const Node& node, const BuildLogs& logs) {
  Findings findings;
  for (const std::string& option : logs.ignored(node.instructions.build.args)) {
    findings.push_back({Check::ignored_flag, option, "the build system did not use it",
                        "every argument in the recipe has an effect",
                        "correct its name, or remove it from the recipe for this version"});
  }
  return findings;
}

Findings check_cmake_cache(const AuditRequest& request, const Provenance& provenance, const BuildLogs& logs) {
  const CMakeCacheCheck judge(request, provenance, logs);
  Findings findings;
  for (const CMakeVariable& entry : logs.cmake_cache()) {
    if (!names_an_input(entry)) continue;
    for (const std::string& path : split(entry.value, ";")) {
      if (!judge.is_undeclared(entry, path)) continue;
      findings.push_back({Check::cmake_cache, entry.name, "it points at " + path,
                          "CMake finds only the declared dependencies and the host's base system",
                          "name that package under `depends`, or pass the option that stops the search"});
    }
  }
  return findings;
}

}  // namespace cairn
