#include "build/builder.hpp"

#include "binary/file_walk.hpp"
#include "build/compile_ahead.hpp"
#include "build/merge.hpp"
#include "build/systems.hpp"
#include "build/unity.hpp"
#include "source/replacement.hpp"
#include "step/precompile.hpp"
#include "step/stage_state.hpp"

namespace cairn {
namespace {

fs::path served_sources_file(const Stage& stage) { return stage.control().directory() / "sources.json"; }

/// By checksum alone: a URL may hold a credential.
Json served_sources(const UnpackedSources& unpacked) {
  const auto checksum = [](const Source& source) {
    return !source.sha256.empty() ? source.sha256 : !source.commit.empty() ? source.commit : source.tree;
  };
  Json served = Json::object();
  if (unpacked.main) served["source"] = checksum(*unpacked.main);
  for (const auto& [name, source] : unpacked.resources) served[name] = checksum(*source);
  return served;
}

/// They name the stage and every dependency by absolute path, and nothing on Linux needs them.
void remove_libtool_archives(const fs::path& prefix) {
  for (const fs::path& archive : files_matching(prefix, "*.la")) fs::remove(archive);
}

}  // namespace

fs::path kept_logs(const fs::path& prefix) { return prefix / ".cairn/logs"; }

Json Builder::build(const SourceCache& sources) {
  make_directories(job_.prefix());
  const BuildSystem system = job_.recipe().system;
  if (system == BuildSystem::merge) merge_into_prefix(job_.plan, job_.node, job_.prefixes);
  if ((system == BuildSystem::merge || system == BuildSystem::bundle) && job_.recipe().finish.empty())
    return {{"system", name_of(system)}};

  const bool resumed = resume_or_clear_stage();
  context_.emplace(job_, sandbox_, stage_, BuildContext::Prefix::writable);
  if (!resumed) {
    hooks_.enter_phase(Phase::unpack);
    prepare_sources(sources.unpack(job_.node, stage_.source(), stage_.resources()));
  }
  compile_and_install();

  Json record = {
      {"system", name_of(system)}, {"sandbox", sandbox_.is_active() ? "bubblewrap" : "none"}, {"resumed", resumed}};
  if (!sandbox_.is_active()) record["unsealed_because"] = sandbox_.obstacle();
  if (sandbox_.shares_network()) record["network"] = "shared";
  record["sources"] = Json::parse(read_file(served_sources_file(stage_)));
  return record;
}

bool Builder::resume_or_clear_stage() {
  const StageState state = take_stage_state(stage_.control());
  // A patch cannot be applied twice, so sources that are not wholly prepared are unpacked again.
  const bool prepared = stage_.has_passed(Phase::prepare);
  if (prepared && state == StageState::intact) {
    log_.note("resuming in " + stage_.directory().string());
    stage_.discard_unfinished_outputs();
    return true;
  }
  if (state == StageState::changed) {
    hooks_.tell("its build tree has changed since the last attempt, so it starts again; the changed tree is now " +
                stage_.set_aside().string());
  } else if (prepared) {
    hooks_.tell("the last attempt was killed before it could clean up, so the build starts again");
  }
  remove_tree(stage_.directory());
  return false;
}

void Builder::prepare_sources(const UnpackedSources& unpacked) {
  const auto run_recipe_steps = [&](const Steps& steps, const fs::path& directory) {
    for (const Strings& step : steps) run_steps(Phase::prepare, {context_->placeholders().expand_all(step)}, directory);
  };
  make_directories(stage_.source());
  write_file(served_sources_file(stage_), json_text(served_sources(unpacked)));
  for (const auto& [name, source] : unpacked.resources) run_recipe_steps(source->prepare, stage_.resources() / name);
  if (unpacked.main) run_recipe_steps(unpacked.main->prepare, stage_.source());
  for (const std::string& patch : job_.recipe().patches) {
    const Strings command = {
        "patch", "-p1", "--batch", "--forward", "--no-backup-if-mismatch", "-i", stage_.recipe_files() / patch};
    run_steps(Phase::patch, {command}, stage_.source());
  }
  for (const Replacement& edit : job_.recipe().replace)
    apply_replacement(edit, context_->placeholders().expand(edit.new_text), stage_.source(), job_.node.label());
  run_recipe_steps(job_.recipe().prepare, stage_.source());

  const fs::path project = project_directory(job_, stage_);
  if (!fs::is_directory(project)) {
    throw failure("the source of {} has no directory '{}'", job_.node.label(), job_.recipe().subdir)
        .with_hint("correct build.subdir in its recipe");
  }
  if (job_.recipe().system == BuildSystem::autotools && !fs::exists(project / "configure")) {
    run_steps(Phase::prepare, {{"autoreconf", "--force", "--install"}}, project);
  }
  store_precompile_rules(job_.recipe().precompile, stage_.control());
  write_unity_groups(job_, stage_);
  stage_.mark(Phase::prepare);
}

void Builder::compile_and_install() {
  const SystemCommands commands = system_commands(job_, stage_, context_->placeholders());
  make_directories(commands.directory);
  if (!commands.configure.empty() && !stage_.has_passed(Phase::configure)) {
    // A configure step that failed may have cached a wrong answer.
    remove_tree(stage_.build());
    make_directories(stage_.build());
    run_steps(Phase::configure, commands.configure, commands.directory);
    make_unity_files_relative(stage_);
    write_compile_ahead_rules(job_, stage_);
    stage_.mark(Phase::configure);
  }
  run_steps(Phase::build, commands.build, commands.directory);
  run_steps(Phase::install, commands.install, commands.directory);
  make_directories_writable(job_.prefix());
  if (job_.recipe().system == BuildSystem::autotools) remove_libtool_archives(job_.prefix());
  for (const Replacement& edit : job_.recipe().replace_installed)
    apply_replacement(edit, context_->placeholders().expand(edit.new_text), job_.prefix(), job_.node.label());
  for (const Strings& step : job_.recipe().finish) {
    run_steps(Phase::install, {context_->placeholders().expand_all(step)}, job_.prefix());
    make_directories_writable(job_.prefix());
  }
  keep_logs(commands.directory);
}

void Builder::keep_logs(const fs::path& build_directory) const {
  for (const fs::path& file :
       {stage_.configure_output(), build_directory / "config.log", build_directory / "CMakeCache.txt",
        build_directory / "CMakeFiles/CMakeError.log", build_directory / "meson-logs/meson-log.txt"}) {
    if (const auto text = read_file_if_present(file)) write_file(kept_logs(job_.prefix()) / file.filename(), *text);
  }
}

void Builder::run_steps(Phase phase, const Steps& steps, const fs::path& directory) {
  for (const Strings& argv : steps) {
    hooks_.enter_phase(phase);
    std::string configure_output;
    const auto receive = [&](std::string_view bytes) {
      log_.add_output(bytes);
      if (phase == Phase::configure) configure_output += bytes;
    };
    const bool parallel = phase != Phase::configure && phase != Phase::patch;
    const BuildStep step{phase, argv, parallel, [&](const std::stop_token& stop) {
                           return context_->run({directory, parallel, argv}, receive, stop);
                         }};
    log_.begin_command(phase, argv);
    const Outcome outcome = hooks_.execute(step);
    log_.end_command();
    if (phase == Phase::configure) write_file(stage_.configure_output(), configure_output);
    if (outcome.ok()) continue;
    context_->write_shell_script(directory);
    throw step_failure(step, outcome);
  }
}

Error Builder::step_failure(const BuildStep& step, const Outcome& outcome) const {
  std::string message = fmt::format("{} failed in its {} step: {} ended with status {}", job_.node.label(),
                                    name_of(step.phase), fs::path(step.argv[0]).filename().string(), outcome.status);
  for (const std::string& line : log_.excerpt().lines()) message += "\n  | " + line;
  message += "\n  the whole log:        " + log_.path().string();
  message += "\n  a shell in the build: " + shell_quote(stage_.shell_script().string());
  const std::string& advice = log_.excerpt().advice();
  return failure("{}", message).with_hint(advice.empty() ? "run the same command again to resume" : advice);
}

}  // namespace cairn
