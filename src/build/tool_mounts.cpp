#include "build/tool_mounts.hpp"

#include <algorithm>
#include <set>

#include "binary/file_walk.hpp"
#include "binary/loader.hpp"
#include "binary/system_directories.hpp"
#include "build/sandbox.hpp"

namespace cairn {
namespace {

bool needs_no_mount(const fs::path& program) {
  return program.empty() || (is_in_base_system(program) && is_in_base_system(real_path(program)));
}

/// `python` for python3.11
std::string stem_of(const fs::path& program) {
  const std::string name = program.filename();
  return name.substr(0, name.find_first_of("0123456789", 1));
}

/// A program's prefix, unless that is the user's home or /usr/local, which hold much else that a build would find.
Paths own_files_of(const fs::path& program, const fs::path& home) {
  const fs::path directory = program.parent_path();
  const fs::path prefix = directory.parent_path();
  if (directory.filename() != "bin" || is_within(home, prefix)) return {directory};
  if (prefix != site_software) return {prefix};
  Paths files = {program};
  for (const char* place : {"lib*/", "share/"}) {
    append(files, paths_matching(prefix, place + stem_of(program) + "*"));
  }
  return files;
}

/// The program, and the compiled modules that Python or Perl opens from its prefix.
Paths binaries_of(const fs::path& program) {
  Paths files = {program};
  const fs::path prefix = program.parent_path().parent_path();
  const std::string own = "lib*/" + stem_of(program) + "*";
  for (const std::string& pattern : {own + "/lib-dynload/*.so", own + "/*/*/auto/*/*.so", own + "/*/*/auto/*/*/*.so"}) {
    append(files, paths_matching(prefix, pattern));
  }
  return files;
}

void add_libraries(const Paths& binaries, const Site& site, ToolMounts& into) {
  const Paths system = system_library_directories();
  Paths searched = library_path_in(site.host.environment);
  append(searched, system);
  Loader in_build({.system_directories = system});
  Loader in_shell({.system_directories = searched});

  for (const fs::path& binary : binaries) {
    std::set<fs::path> found_anyway;
    for (const LoadStep& step : in_build.load(binary)) {
      if (step.object) found_anyway.insert(step.object->file);
    }
    // A run path may lead through links, such as /apps to the file system that holds it.
    std::set<fs::path> run_path;
    for (const LoadStep& step : in_shell.load(binary)) {
      if (!step.object) continue;
      for (const std::string& entry : step.object->linkage.run_path)
        run_path.insert(expand_origin(entry, step.object->origin));
      if (!step.name) continue;
      const fs::path file = step.object->origin / fs::path(*step.name).filename();
      const fs::path& real = step.object->file;
      if (!found_anyway.contains(real)) into.libraries.emplace(file.filename(), file);
      if (needs_no_mount(file)) continue;
      into.readable.insert(into.readable.end(), {file, real, real.parent_path() / file.filename()});
      for (const fs::path& directory : run_path) {
        const fs::path named = (directory / file.filename()).lexically_normal();
        if (directory.is_absolute() && real_path(named) == real) into.readable.push_back(named);
      }
    }
  }
}

}  // namespace

void ToolMounts::add(const fs::path& program, const Site& site) {
  if (needs_no_mount(program)) return;
  const fs::path real = real_path(program);
  if (std::ranges::count(programs_, program) > 0) return;
  programs_.push_back(program);
  for (const fs::path& file : {program, real}) {
    append(readable, own_files_of(file, value_of(site.host.environment, "HOME")));
  }
  if (const auto interpreter = interpreter_of(real)) return add(*interpreter, site);
  add_libraries(binaries_of(real), site, *this);
}

void ToolMounts::add(const Compiler& compiler, const Site& site) {
  if (!compiler.gcc_install_dir.empty())
    readable.push_back((compiler.gcc_install_dir / "../../../..").lexically_normal());
  for (const fs::path& program : {compiler.cc, compiler.cxx, compiler.fc}) add(program, site);
  if (needs_no_mount(compiler.cc)) return;
  for (const char* pass : {"cc1", "cc1plus", "f951", "lto1", "as", "ld"}) {
    const Outcome answer = run({{compiler.cc, fmt::format("-print-prog-name={}", pass)}, site.host.environment});
    const fs::path program = fs::path(trim(answer.output)).lexically_normal();
    if (answer.ok() && program.is_absolute()) add(program, site);
  }
}

}  // namespace cairn
