#include "build/build_context.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "binary/file_walk.hpp"
#include "build/environment.hpp"
#include "build/linked_prefixes.hpp"
#include "build/tool_mounts.hpp"
#include "build/tools.hpp"
#include "site/declared_environment.hpp"

namespace cairn {
namespace {

Placeholders stage_placeholders(const BuildJob& job, const Stage& stage) {
  Placeholders placeholders(job.plan, job.node, job.prefixes);
  placeholders.set("source", stage.source());
  placeholders.set("build", stage.build());
  for (const Resource& resource : job.node.instructions.resources) {
    placeholders.set("resource:" + resource.name, stage.resources() / resource.name);
  }
  for (const auto& [name, content] : job.node.instructions.files) {
    placeholders.set("file:" + name, stage.recipe_files() / name);
  }
  return placeholders;
}

/// The compilers, by the names that builds call them.
std::map<std::string, fs::path> compilers_of(const Compiler& compiler) {
  std::map<std::string, fs::path> programs = {{"cc", compiler.cc}, {"c++", compiler.cxx}};
  for (const fs::path& program : {compiler.cc, compiler.cxx, compiler.fc}) programs[program.filename()] = program;
  std::erase_if(programs, [](const auto& entry) { return entry.second.empty(); });
  return programs;
}

/// Those of the recipe's tools and of the usual ones that can be found, by name.
std::map<std::string, fs::path> tools_of(const BuildJob& job) {
  std::vector<Tool> wanted = tools_needed(job.recipe());
  wanted.insert(wanted.end(), {{"make"}, {"ninja"}});
  if (job.recipe().compiles()) {
    // Makefiles take binutils for granted, and a module's compiler may need newer ones than the distribution's.
    for (const char* name : {"ar", "as", "ld", "nm", "objcopy", "objdump", "ranlib", "readelf", "strip"}) {
      wanted.push_back({name});
    }
  }
  std::map<std::string, fs::path> programs;
  for (const Tool& tool : wanted) {
    if (programs.contains(tool.program)) continue;
    if (const auto found = find_tool(tool, job)) programs.emplace(tool.program, *found);
  }
  if (programs.contains("make")) programs["gmake"] = programs.at("make");
  return programs;
}

bool is_installed_by_cairn(const fs::path& program, const BuildJob& job) {
  return std::ranges::any_of(job.plan.build_inputs(job.node), [&](const Node* input) {
    return input->action != Action::external && is_within(program, job.prefixes.at(input->name));
  });
}

/// An aclocal knows only its own prefix, while libtool and pkg-config may each lie in another. The distribution's
/// macros come last, since they may belong to versions that were passed over.
std::string macro_path(const std::map<std::string, fs::path>& tools) {
  Strings directories;
  for (const auto& [name, program] : tools) {
    const fs::path directory = real_path(program).parent_path().parent_path() / "share/aclocal";
    if (fs::is_directory(directory)) directories.push_back(directory);
  }
  std::stable_partition(directories.begin(), directories.end(), std::not_fn(is_in_base_system));
  return join(directories, ":");
}

/// What the declared variables and the externals' links point to. A directory that holds the home or the root would
/// show a build far too much.
Paths declared_paths(const BuildJob& job) {
  Paths paths;
  for (const fs::path& named : paths_named_in(declared_environment(job)))
    append(paths, Paths{prefix_holding(named), named});
  for (const Node* input : job.plan.build_inputs(job.node)) {
    const fs::path& prefix = job.prefixes.at(input->name);
    if (input->action == Action::external && prefix != "/" && !is_in_base_system(prefix))
      append(paths, prefixes_linked_from(prefix));
  }
  const fs::path home = value_of(job.site.host.environment, "HOME");
  std::erase_if(paths, [&](const fs::path& path) {
    return path == site_software || is_within(home, path) || is_within(job.site.root, path);
  });
  return paths;
}

}  // namespace

BuildContext::BuildContext(const BuildJob& job, const Sandbox& sandbox, Stage stage, Prefix prefix)
    : sandbox_(sandbox),
      stage_(std::move(stage)),
      step_program_(step_program(job.site)),
      placeholders_(stage_placeholders(job, stage_)),
      environment_(build_environment(job, stage_, placeholders_)),
      mounts_{job.site.sandbox_paths, {stage_.directory()}} {
  const Control control = stage_.control();
  for (const fs::path& directory :
       {control.shims(), control.originals(), control.tool_libraries(), control.inputs(), stage_.temporary()}) {
    remove_tree(directory);
    make_directories(directory);
  }
  make_directories(stage_.home());
  write_file(environment_.at("MAKEFILES"), ".DELETE_ON_ERROR:\n");
  for (const auto& [name, content] : job.node.instructions.files)
    write_file(stage_.recipe_files() / name, content, 0777);
  install_shims(job);
  append(mounts_.readable, declared_paths(job));

  // A proof may run what the package needs only to run; its build may not.
  Nodes visible = job.plan.build_inputs(job.node);
  for (const Node* input : visible) fs::create_symlink(job.prefixes.at(input->name), control.inputs() / input->name);
  if (prefix == Prefix::read_only) {
    for (const Node* needed : job.plan.runtime_dependencies(job.node)) visible.push_back(needed);
    environment_["PATH"].insert(0, (job.prefix() / "bin:").string());
  }
  for (const Node* package : visible) {
    const fs::path& location = job.prefixes.at(package->name);
    mounts_.readable.push_back(location);
    // Relative run paths and links reach a padded store by its plain name.
    if (package->action != Action::external) {
      mounts_.readable.push_back(location.parent_path().parent_path() / "store" / location.filename());
    } else {
      append(mounts_.readable, package->instructions.external.reads);
    }
  }
  (prefix == Prefix::writable ? mounts_.writable : mounts_.readable).push_back(job.prefix());
  if (!job.site.ccache.empty()) {
    make_directories(job.site.ccache);
    mounts_.writable.push_back(job.site.ccache);
  }

  Strings words = sandbox_.prefix(mounts_);
  words.insert(words.end(), {step_program_, "supervise"});
  supervisor_.emplace(Invocation{words, environment_, stage_.directory()});
}

void BuildContext::install_shims(const BuildJob& job) {
  const Control control = stage_.control();
  const auto intercept = [&](const std::string& name, const fs::path& program) {
    fs::create_symlink(step_program_, control.shims() / name);
    fs::create_symlink(program, control.originals() / name);
  };
  mounts_.readable.push_back(step_program_);
  fs::create_symlink(step_program_, control.shims() / "cairn-step");

  ToolMounts tool_mounts;
  tool_mounts.add(job.node.compiler, job.site);
  const auto compilers = compilers_of(job.node.compiler);
  for (const auto& [name, program] : compilers) intercept(name, program);
  const auto tools = tools_of(job);
  if (tools.contains("aclocal")) add_variables(environment_, {{"ACLOCAL_PATH", macro_path(tools)}});
  for (const auto& [name, program] : tools) {
    if (compilers.contains(name)) continue;
    if (!is_installed_by_cairn(program, job)) tool_mounts.add(program, job.site);
    if (name == "make" || name == "gmake" || name == "ninja") {
      intercept(name, program);
    } else if (find_program(name, environment_["PATH"]) != program) {
      fs::create_symlink(program, control.shims() / name);
    }
  }
  if (const auto ccache = job.site.ccache.empty() ? std::nullopt : find_host_tool({"ccache"}, job.site).found) {
    fs::create_symlink(*ccache, control.originals() / "ccache");
    tool_mounts.add(*ccache, job.site);
  }

  append(mounts_.readable, tool_mounts.readable);
  for (const auto& [name, file] : tool_mounts.libraries) fs::create_symlink(file, control.tool_libraries() / name);
  if (tool_mounts.libraries.empty()) return;
  std::string& library_path = environment_["LD_LIBRARY_PATH"];
  library_path += (library_path.empty() ? "" : ":") + control.tool_libraries().string();
}

void BuildContext::write_shell_script(const fs::path& directory) const {
  std::string script = "#!/bin/sh\n# Runs a command, or a shell, in the environment of this build.\n";
  script += "[ $# -gt 0 ] || set -- /bin/sh -i\n";
  script += "cd " + shell_quote(directory.string()) + " || exit\n";
  script += "mkdir -p " + shell_line({mounts_.writable.begin(), mounts_.writable.end()}) + " || exit\n";
  script += "exec env -i TERM=\"${TERM:-dumb}\" \\\n";
  for (const auto& [name, value] : environment_) script += "  " + shell_quote(name + "=" + value) + " \\\n";
  script += "  " + shell_line(sandbox_.prefix(mounts_)) + " \"$@\"\n";
  write_file(stage_.shell_script(), script, 0777);
}

Outcome ProofRunner::run(const Strings& argv, const std::stop_token& stop) {
  if (!context_) {
    scratch_.emplace(stages_directory(job_.site), "probe");
    context_.emplace(job_, sandbox_, Stage(scratch_->path()), BuildContext::Prefix::read_only);
  }
  std::string output;
  Outcome outcome = context_->run(
      {job_.prefix(), false, argv}, [&](std::string_view bytes) { output += bytes; }, stop);
  outcome.output = std::move(output);
  return outcome;
}

}  // namespace cairn
