#include "support/workspace.hpp"

#include <gtest/gtest.h>
#include <sys/utsname.h>

#include "base/hash.hpp"

namespace cairn {
namespace {

constexpr const char* system_path = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

}  // namespace

fs::path source_directory() { return CAIRN_SOURCE_DIR; }

fs::path cairn_program() { return fs::read_symlink("/proc/self/exe").parent_path() / "cairn"; }

bool host_has(const std::string& program) { return find_program(program, system_path).has_value(); }

std::string error_from(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.str();
  }
  return "no error";
}

Workspace::Workspace() {
  for (const char* name : {"home", "repo", "sys"}) make_directories(path(name));
  environment = {{"PATH", system_path}, {"HOME", path("home")}, {"CAIRN_SYSFS", path("sys")}, {"CAIRN_OFFLINE", "1"}};
  // Where the CPU is newer than the compiler, every plan for the host's own target would come with a note.
  utsname system{};
  uname(&system);
  write("home/.config/cairn/config.toml", fmt::format("packages.all.prefer = [\"target={}\"]\n", system.machine));
}

fs::path Workspace::path(const fs::path& relative) const {
  return relative.empty() ? directory_.path() : directory_.path() / relative;
}

fs::path Workspace::write(const fs::path& relative, const std::string& text, unsigned mode) const {
  write_file(path(relative), text, mode);
  return path(relative);
}

Result Workspace::run(const Strings& argv) const {
  const fs::path errors = temporary_sibling(path("errors"));
  Strings redirected = {"sh", "-c", R"(exec "$@" 2>"$0")", errors};
  redirected.insert(redirected.end(), argv.begin(), argv.end());
  const Outcome outcome = cairn::run({.argv = redirected, .environment = environment, .directory = path()});
  Result result{outcome.status, outcome.output, read_file(errors)};
  fs::remove(errors);
  // A sanitizer ends the process with status 1, which many tests expect for other reasons.
  EXPECT_FALSE(contains(result.err, "Sanitizer:") || contains(result.err, ": runtime error: ")) << result.err;
  return result;
}

Result Workspace::cairn(const Strings& arguments) const {
  Strings argv = {cairn_program(), "--root", path("root"), "--stage", path("stage"), "--repo", path("repo")};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return run(argv);
}

void Workspace::package(const std::string& name, const std::string& body,
                        const std::map<std::string, std::string>& files, const std::string& version) const {
  const std::string top = name + "-" + version;
  remove_tree(path("upstream") / top);
  make_directories(path("upstream") / top);
  for (const auto& [file, text] : files)
    write(fs::path("upstream") / top / file, text, text.starts_with("#!") ? 0755 : 0644);
  const fs::path archive = path("upstream") / (top + ".tar");
  output_of({.argv = {"tar", "-cf", archive, top}, .environment = environment, .directory = path("upstream")});
  write(fs::path("repo") / name / "recipe.toml",
        fmt::format("summary = \"The {} package\"\n{}\n[[versions]]\nversion = \"{}\"\n"
                    "sources = [{{ url = \"file://{}\", sha256 = \"{}\" }}]\n",
                    name, body, version, archive.string(), sha256_of_file(archive)));
}

}  // namespace cairn
