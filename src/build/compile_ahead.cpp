#include "build/compile_ahead.hpp"

#include "binary/file_walk.hpp"

namespace cairn {
namespace {

fs::path compile_ahead_makefile(const Stage& stage) { return stage.control().directory() / "ahead.mk"; }

/// Each object of a target depends on the target's flags. The names come escaped, as a shell also needs them.
Strings objects_made_by(const fs::path& makefile) {
  Strings objects;
  for (const std::string& line : lines_of(read_file(makefile))) {
    if (line.ends_with(".dir/flags.make") && line.find(".o: ") != std::string::npos) {
      objects.push_back(line.substr(0, line.find(": ")));
    }
  }
  return objects;
}

}  // namespace

Steps compile_ahead_commands(const BuildJob& job, const Stage& stage) {
  if (job.recipe().compile_ahead.empty()) return {};
  return {{"make", "-f", compile_ahead_makefile(stage)}};
}

void write_compile_ahead_rules(const BuildJob& job, const Stage& stage) {
  const Strings& targets = job.recipe().compile_ahead;
  if (targets.empty()) return;
  std::string rules = fmt::format(".PHONY: {0}\ncairn-ahead: {0}\n", join(targets, " "));
  for (const std::string& target : targets) {
    const Paths makefiles = files_matching(stage.build(), "*CMakeFiles/" + target + ".dir/build.make");
    const Strings objects = makefiles.empty() ? Strings() : objects_made_by(makefiles.front());
    if (objects.empty()) {
      throw failure("'{}' in build.compile_ahead of {} is no CMake target with sources", target, job.node.label())
          .with_hint("correct the name, or move the list into a [[cases]] for the versions that it fits");
    }
    rules += fmt::format("{}:\n\t$(MAKE) -s -f {} {}\n", target,
                         shell_quote(makefiles.front().lexically_relative(stage.build()).string()), join(objects, " "));
  }
  write_file(compile_ahead_makefile(stage), rules);
}

}  // namespace cairn
