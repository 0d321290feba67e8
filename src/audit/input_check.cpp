#include <algorithm>
#include <set>

#include "audit/checks.hpp"
#include "binary/file_walk.hpp"
#include "build/sandbox.hpp"
#include "build/tool_mounts.hpp"

namespace cairn {
namespace {

/// CMake lists what it included, so that make can run it again; compilers list headers for the same end.
bool lists_inputs(const fs::path& file) {
  return file.filename() == "Makefile.cmake" || any_glob_matches({".d", ".Po", ".Plo"}, file.extension());
}

std::set<fs::path> inputs_listed_under(const fs::path& stage) {
  std::set<fs::path> inputs;
  walk_tree(stage, [&](const fs::directory_entry& entry) {
    if (!is_plain_file(entry) || !lists_inputs(entry.path())) return;
    for (const std::string& word :
         split(read_file(entry.path()), entry.path().extension() == ".cmake" ? "\"" : " :\n")) {
      if (word.starts_with('/')) inputs.insert(word);
    }
  });
  return inputs;
}

}  // namespace

Findings check_inputs(const AuditRequest& request, const Provenance& provenance, const BuildLogs& logs) {
  ToolMounts compiler;
  compiler.add(request.node.compiler, request.site);
  Paths visible = request.site.sandbox_paths;
  append(visible, compiler.readable);
  for (const CMakeVariable& entry : logs.cmake_cache()) {
    if (entry.name == "CMAKE_ROOT") visible.emplace_back(entry.value);
  }

  Findings findings;
  for (const fs::path& file : inputs_listed_under(request.stage)) {
    const fs::path real = real_path(file);
    const auto holds_it = [&](const fs::path& directory) { return is_within(real, real_path(directory)); };
    if (is_in_base_system(real) || !fs::is_regular_file(real) || std::ranges::any_of(visible, holds_it)) continue;
    if (provenance.of_path(file).kind != Supplier::Kind::foreign) continue;
    findings.push_back(
        {Check::undeclared_input, file, "the build read it",
         "a build reads only its declared dependencies and the host's base system",
         "build on a host with a sandbox, name that package under `depends`, or add it to `sandbox_paths`"});
  }
  return findings;
}

}  // namespace cairn
