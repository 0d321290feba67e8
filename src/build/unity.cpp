#include "build/unity.hpp"

#include <set>

#include "binary/file_walk.hpp"

namespace cairn {
namespace {

fs::path script_of(const Stage& stage) { return stage.control().directory() / "unity.cmake"; }

/// A source's properties belong to a directory, and targets exist only once the whole project has been read.
constexpr const char* groups_script = R"(include_guard(GLOBAL)
function(cairn_group_sources directory)
{}  get_property(targets DIRECTORY "${{directory}}" PROPERTY BUILDSYSTEM_TARGETS)
  set_property(TARGET ${{targets}} PROPERTY UNITY_BUILD_MODE GROUP)
  get_property(children DIRECTORY "${{directory}}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    cairn_group_sources("${{child}}")
  endforeach()
endfunction()
cmake_language(DEFER CALL cairn_group_sources "${{CMAKE_SOURCE_DIR}}")
)";

}  // namespace

Strings unity_arguments(const BuildJob& job, const Stage& stage) {
  if (job.recipe().unity.empty()) return {};
  return {"-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_PROJECT_INCLUDE_BEFORE=" + script_of(stage).string()};
}

void write_unity_groups(const BuildJob& job, const Stage& stage) {
  const Steps& groups = job.recipe().unity;
  if (groups.empty()) return;
  std::set<fs::path> taken;
  std::string assignments;
  for (size_t group = 0; group < groups.size(); ++group) {
    for (const std::string& glob : groups[group]) {
      const size_t before = taken.size();
      for (const fs::path& file : paths_matching(stage.source(), glob)) {
        if (!taken.insert(file).second) continue;
        assignments +=
            fmt::format("  set_property(SOURCE [==[{}]==] DIRECTORY \"${{directory}}\" PROPERTY UNITY_GROUP {})\n",
                        file.string(), group + 1);
      }
      if (taken.size() > before) continue;
      throw failure("'{}' adds no source to its group in build.unity of {}", glob, job.node.label())
          .with_hint("correct the glob, or move the groups into a [[cases]] for the versions that they fit");
    }
  }
  write_file(script_of(stage), fmt::format(groups_script, assignments));
}

void make_unity_files_relative(const Stage& stage) {
  if (!fs::exists(script_of(stage))) return;
  for (const fs::path& file : files_matching(stage.build(), "*/Unity/unity_*")) {
    const fs::path source = stage.source().lexically_relative(file.parent_path());
    write_file(file, replace_all(read_file(file), stage.source().string(), source.string()));
  }
}

}  // namespace cairn
