#include "build/environment.hpp"

#include <algorithm>
#include <set>

#include "build/sandbox.hpp"
#include "site/declared_environment.hpp"

namespace cairn {
namespace {

/// Those of `subdirectories` that exist in the packages' prefixes. An external under /usr is left out: naming its
/// directories would put the whole distribution ahead of the other dependencies.
Paths directories_in(const BuildJob& job, const Nodes& packages, const Strings& subdirectories) {
  Paths found;
  for (const Node* package : packages) {
    const fs::path& prefix = job.prefixes.at(package->name);
    if (prefix == "/usr" || prefix == "/") continue;
    for (const std::string& name : subdirectories) {
      const fs::path directory = name.empty() ? prefix : prefix / name;
      if (fs::is_directory(directory)) found.push_back(directory);
    }
  }
  return found;
}

/// What the package may link to, nearest first. A merged tree stands for all its dependencies.
Nodes linked_packages(const BuildJob& job) {
  Nodes linked = {&job.node};
  for (size_t next = 0; next < linked.size(); ++next) {
    const bool is_merged =
        linked[next]->instructions.build.system == BuildSystem::merge && linked[next]->action != Action::external;
    if (next > 0 && is_merged) continue;
    for (const Edge& edge : linked[next]->edges) {
      const Node* package = &job.plan.at(edge.name);
      if (edge.kind == Edge::Kind::link && std::ranges::count(linked, package) == 0) linked.push_back(package);
    }
  }
  linked.erase(linked.begin());
  return linked;
}

void add_to_list(std::string& list, std::string_view separator, const std::string& item) {
  if (!list.empty() && !item.empty()) list += separator;
  list += item;
}

void add_search_paths(Environment& environment, const BuildJob& job, const Stage& stage) {
  Nodes inputs = job.plan.build_inputs(job.node);
  std::ranges::reverse(inputs);
  const auto search = [&](const char* variable, const Strings& subdirectories) {
    for (const fs::path& directory : directories_in(job, inputs, subdirectories)) {
      add_to_list(environment[variable], ":", directory);
    }
  };
  environment["PATH"] = stage.control().shims();
  search("PATH", {"bin"});
  search("CMAKE_PREFIX_PATH", {""});
  search("PKG_CONFIG_PATH", {"lib/pkgconfig", "lib64/pkgconfig", "share/pkgconfig"});
  search("ACLOCAL_PATH", {"share/aclocal"});
  add_variables(environment, declared_environment(job));
  environment["PATH"] += ":/usr/bin:/bin:/usr/sbin:/sbin";
}

void add_compilers(Environment& environment, const BuildJob& job, const Stage& stage) {
  const Compiler& compiler = job.node.compiler;
  const bool cmake = job.recipe().system == BuildSystem::cmake;
  // CMake takes a launcher and records the compiler's own path. Other systems reach cairn-step through the shims.
  const auto name = [&](const fs::path& program) { return cmake ? program : program.filename(); };
  environment["CC"] = name(compiler.cc);
  if (!compiler.cxx.empty()) environment["CXX"] = name(compiler.cxx);
  if (job.recipe().fortran) environment["FC"] = environment["F77"] = name(compiler.fc);
  if (!cmake) return;
  // CMake 4 refuses a project that asks for less than 3.5.
  environment["CMAKE_POLICY_VERSION_MINIMUM"] = "3.5";
  const std::string launcher = (stage.control().shims() / "cairn-step").string() + ";compile";
  for (const char* language : {"C", "CXX", "Fortran", "HIP"}) {
    environment[fmt::format("CMAKE_{}_COMPILER_LAUNCHER", language)] = launcher;
    environment[fmt::format("CMAKE_{}_LINKER_LAUNCHER", language)] = launcher;
  }
}

void add_flags(Environment& environment, const BuildJob& job) {
  // CMake and Meson optimise by build type; configure drops its -O2 once CFLAGS is set.
  const bool has_build_type = job.recipe().system == BuildSystem::cmake || job.recipe().system == BuildSystem::meson;
  const auto add = [&](const char* variable, const std::string& flags) {
    add_to_list(environment[variable], " ", flags);
  };
  for (const char* variable : {"CFLAGS", "CXXFLAGS", "FFLAGS", "FCFLAGS"}) {
    add(variable, has_build_type ? "" : "-O2");
    add(variable, job.node.target_flags);
  }
  const Nodes linked = linked_packages(job);
  for (const fs::path& directory : directories_in(job, linked, {"include"})) add("CPPFLAGS", "-I" + directory.string());
  for (const fs::path& directory : directories_in(job, linked, {"lib", "lib64"}))
    add("LDFLAGS", "-L" + directory.string());
  for (const fs::path& directory : run_path_of(job)) {
    add("LDFLAGS", "-Wl,-rpath," + directory.string());
    add_to_list(environment["LD_RUN_PATH"], ":", directory);  // For makefiles that ignore LDFLAGS.
  }

  const std::multimap<std::string, const char*> variables = {
      {"cflags", "CFLAGS"},     {"cxxflags", "CXXFLAGS"}, {"fflags", "FFLAGS"}, {"fflags", "FCFLAGS"},
      {"cppflags", "CPPFLAGS"}, {"ldflags", "LDFLAGS"},   {"ldlibs", "LIBS"},   {"ldlibs", "LDLIBS"}};
  for (const auto* flags : {&job.node.compiler.flags, &job.node.flags}) {
    for (const auto& [name, variable] : variables) {
      if (flags->contains(name)) add(variable, flags->at(name));
      // CMake reads no CPPFLAGS.
      if (flags->contains("cppflags") && job.recipe().system == BuildSystem::cmake && name.starts_with('c') &&
          name != "cppflags") {
        add(variable, flags->at("cppflags"));
      }
    }
  }
}

void add_compiler_cache(Environment& environment, const Site& site, const Stage& stage) {
  if (site.ccache.empty()) return;
  environment[Control::ccache_variable] = stage.control().originals() / "ccache";
  environment["CCACHE_DIR"] = site.ccache;
  environment["CCACHE_TEMPDIR"] = stage.temporary();
}

void add_recipe_variables(Environment& environment, const StringMap& variables, const Placeholders& placeholders) {
  const std::set<std::string> cumulative = {"CPPFLAGS", "CFLAGS", "CXXFLAGS", "FFLAGS", "FCFLAGS", "LDFLAGS"};
  for (const auto& [name, value] : variables) {
    if (!cumulative.contains(name)) environment.erase(name);
    add_to_list(environment[name], " ", placeholders.expand(value));
  }
}

}  // namespace

Environment declared_environment(const BuildJob& job) {
  Environment environment = job.node.instructions.environment;
  for (const Node* input : job.plan.build_inputs(job.node)) {
    if (input->action == Action::external) add_variables(environment, input->instructions.environment);
  }
  return environment;
}

Paths run_path_of(const BuildJob& job) {
  Paths directories = directories_in(job, linked_packages(job), {"lib", "lib64"});
  directories.insert(directories.begin(), job.prefix() / "lib");

  // A compiler from a module has runtime libraries that the loader does not know.
  const fs::path toolchain = job.node.compiler.cc.parent_path().parent_path();
  for (const char* name : {"lib64", "lib"}) {
    const fs::path directory = toolchain / name;
    const bool holds_runtime = fs::exists(directory / "libgcc_s.so.1") || fs::exists(directory / "libomp.so");
    if (holds_runtime && !is_in_base_system(directory)) directories.push_back(directory);
  }
  return directories;
}

Environment build_environment(const BuildJob& job, const Stage& stage, const Placeholders& placeholders) {
  Environment environment = {{"HOME", stage.home()},
                             {"TMPDIR", stage.temporary()},
                             {"LC_ALL", "C"},
                             {"TZ", "UTC"},
                             {"PYTHONDONTWRITEBYTECODE", "1"},
                             {"USER", "cairn"},
                             {"SHELL", "/bin/sh"},
                             {"MAKEFILES", stage.control().directory() / "rules.mk"},
                             {"GIT_CEILING_DIRECTORIES", stage.directory()},
                             {Control::stage_variable, stage.directory()}};
  add_search_paths(environment, job, stage);
  add_compilers(environment, job, stage);
  add_flags(environment, job);
  add_compiler_cache(environment, job.site, stage);

  for (const Node* linked : linked_packages(job))
    add_recipe_variables(environment, linked->instructions.exports, placeholders);
  add_recipe_variables(environment, job.recipe().env, placeholders);
  return environment;
}

}  // namespace cairn
