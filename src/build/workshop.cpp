#include "build/workshop.hpp"

#include <map>
#include <set>

#include "build/environment.hpp"
#include "build/tools.hpp"
#include "recipe/resolve.hpp"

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

/// The programs that cairn-step stands in for, by the names that builds call them.
std::map<std::string, fs::path> intercepted_programs(const BuildJob& job) {
  const Compiler& compiler = job.node.compiler;
  std::map<std::string, fs::path> programs = {{"cc", compiler.cc}, {"c++", compiler.cxx}};
  for (const fs::path& program : {compiler.cc, compiler.cxx, compiler.fc}) programs[program.filename()] = program;
  programs["make"] = programs["gmake"] = find_tool("make", job).value_or("");
  programs["ninja"] = find_tool("ninja", job).value_or("");
  std::erase_if(programs, [](const auto& entry) { return entry.second.empty(); });
  return programs;
}

}  // namespace

Workshop::Workshop(const BuildJob& job, const Sandbox& sandbox, Stage stage, Prefix prefix)
    : sandbox_(sandbox),
      stage_(std::move(stage)),
      step_program_(step_program(job.site)),
      placeholders_(stage_placeholders(job, stage_)),
      environment_(build_environment(job, stage_, placeholders_)),
      mounts_{job.site.sandbox_paths, {stage_.directory()}} {
  const Control control = stage_.control();
  for (const fs::path& directory : {control.shims(), control.originals(), control.inputs(), stage_.temporary()}) {
    remove_tree(directory);
    make_directories(directory);
  }
  make_directories(stage_.home());
  write_file(environment_.at("MAKEFILES"), ".DELETE_ON_ERROR:\n");
  for (const auto& [name, content] : job.node.instructions.files)
    write_file(stage_.recipe_files() / name, content, 0777);
  install_shims(job);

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

void Workshop::install_shims(const BuildJob& job) {
  const Control control = stage_.control();
  const auto expose = [&](const fs::path& program, const fs::path& link) {
    fs::create_symlink(program, link);
    for (const fs::path& directory : installation_of(program, job.site)) mounts_.readable.push_back(directory);
  };
  mounts_.readable.push_back(step_program_);
  fs::create_symlink(step_program_, control.shims() / "cairn-step");

  const auto intercepted = intercepted_programs(job);
  for (const auto& [name, program] : intercepted) {
    fs::create_symlink(step_program_, control.shims() / name);
    expose(program, control.originals() / name);
  }
  // Makefiles take binutils for granted, and a host without a compiler of its own has them only beside another.
  Strings tools = programs_needed(job.recipe());
  if (job.recipe().compiles())
    tools.insert(tools.end(), {"ar", "as", "ld", "nm", "objcopy", "objdump", "ranlib", "readelf", "strip"});
  for (const std::string& name : std::set(tools.begin(), tools.end())) {
    const std::optional<fs::path> tool = find_tool(name, job);
    const bool on_path = tool && contains(":" + environment_["PATH"] + ":", ":" + tool->parent_path().string() + ":");
    if (tool && !on_path && !intercepted.contains(name)) expose(*tool, control.shims() / name);
  }
  if (const auto ccache = find_host_tool("ccache", job.site); ccache && !job.site.ccache.empty()) {
    expose(*ccache, control.originals() / "ccache");
  }
  if (const fs::path& gcc = job.node.compiler.gcc_install_dir; !gcc.empty()) {
    mounts_.readable.push_back((gcc / "../../../..").lexically_normal());
  }
}

void Workshop::write_entrance(const fs::path& directory) const {
  std::string script = "#!/bin/sh\n# Runs a command, or a shell, in the environment of this build.\n";
  script += "[ $# -gt 0 ] || set -- /bin/sh -i\n";
  script += "cd " + shell_quote(directory.string()) + " || exit\n";
  script += "mkdir -p " + shell_line({mounts_.writable.begin(), mounts_.writable.end()}) + " || exit\n";
  script += "exec env -i TERM=\"${TERM:-dumb}\" \\\n";
  for (const auto& [name, value] : environment_) script += "  " + shell_quote(name + "=" + value) + " \\\n";
  script += "  " + shell_line(sandbox_.prefix(mounts_)) + " \"$@\"\n";
  write_file(stage_.entrance(), script, 0777);
}

Outcome Prober::run(const Strings& argv, const std::stop_token& stop) {
  if (!workshop_) {
    scratch_.emplace(stages_directory(job_.site), "probe");
    workshop_.emplace(job_, sandbox_, Stage(scratch_->path()), Workshop::Prefix::read_only);
  }
  std::string output;
  Outcome outcome = workshop_->run(
      {job_.prefix(), false, argv}, [&](std::string_view bytes) { output += bytes; }, stop);
  outcome.output = std::move(output);
  return outcome;
}

}  // namespace cairn
