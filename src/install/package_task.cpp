#include "install/package_task.hpp"

#include "audit/audit.hpp"
#include "binary/run_path.hpp"
#include "store/contents.hpp"

namespace cairn {

Lease PackageTask::take_lease() {
  steps_.wait_for_slot();
  auto attempt = Lease::try_take(run_.store, node_.directory_name());
  if (Lease* lease = std::get_if<Lease>(&attempt)) return std::move(*lease);

  steps_.release_slot();
  Lease lease = Lease::take(run_.store, node_.directory_name(), run_.report, host_.stop.get_token());
  steps_.requeue();
  return lease;
}

Json PackageTask::restore() {
  meter_.enter(Phase::restore);
  BinaryCache(run_.site, run_.signatures).restore(node_, host_.prefixes, run_.report, host_.stop.get_token());
  return {{"system", "cache"}};
}

Json PackageTask::build() {
  const Stage stage = Stage::of(node_, run_.site);
  stage_ = stage.directory();
  BuildLog log(log_path(node_, run_.site), [this](std::string_view line) { meter_.add_output(line); });
  log.note(fmt::format("building {} into {}", node_.label(), job_.prefix().string()));
  check_device_compiler();
  const BuildHooks hooks{[this](Phase phase) { meter_.enter(phase); },
                         [&](const BuildStep& step) { return steps_.run(step, stage); },
                         [&](const std::string& note) {
                           log.note(note);
                           run_.report({Event::Kind::note, node_.label(), note});
                         }};
  Json record = Builder(job_, host_.sandbox, stage, log, hooks).build(run_.sources);

  meter_.enter(Phase::audit);
  make_run_paths_relative(job_.prefix(), run_.store.directory());
  BuildCost cost = meter_.cost();
  make_directories_writable(stage_);
  if (fs::exists(stage_)) cost.stage = Contents(stage_).footprint().bytes;
  record["cost"] = cost_to_json(cost);
  if (job_.recipe().compiles() && !record.value("resumed", false)) remember_cost(node_, run_.site, cost);
  return record;
}

void PackageTask::check_device_compiler() const {
  // The plan went by a table. A vendor's compiler may know other targets than the LLVM release it claims to be.
  for (const Node* input : node_.gpu_targets.empty() ? Nodes{} : run_.plan.build_inputs(node_)) {
    const fs::path clang = host_.prefixes.at(input->name) / "bin/clang";
    if (!input->instructions.gpu.llvm || !fs::exists(clang)) continue;
    Strings argv = {clang, "-###", "-x", "hip", "-nogpulib", "-nogpuinc", "-c", "/dev/null"};
    for (const GpuTarget& target : node_.gpu_targets) argv.push_back("--offload-arch=" + target.str());
    const Outcome outcome = run({.argv = argv});
    if (outcome.ok() && !contains(outcome.output, "error:")) continue;
    Excerpt excerpt;
    for (const std::string& line : lines_of(outcome.output)) excerpt.add(line);
    throw failure("{} cannot compile {} for {}:\n  | {}", input->label(), node_.label(),
                  format_gpu_targets(node_.gpu_targets), join(excerpt.lines(), "\n  | "))
        .with_hint("drop that target from amdgpu_target, or use a newer compiler");
  }
}

Json PackageTask::audit() {
  meter_.enter(Phase::audit);
  ProofRunner runner(job_, host_.sandbox);
  const auto run_proof = [&](const Strings& argv) {
    Outcome outcome = runner.run(argv, host_.stop.get_token());
    meter_.add_process(outcome);
    return outcome;
  };
  const AuditResult result = audit_package({run_.plan, node_, host_.prefixes, run_.site, stage_,
                                            kept_logs(job_.prefix()), run_proof, !host_.sandbox.is_active()});
  if (result.passed()) return result.evidence;
  BuildLog(log_path(node_, run_.site), {}).note(audit_failure(node_, result).str());
  throw audit_failure(node_, result);
}

void PackageTask::remove_stage() const {
  if (!stage_.empty()) remove_tree(stage_);
}

}  // namespace cairn
