#include "install/install.hpp"

#include <algorithm>

#include "audit/integrity_check.hpp"
#include "base/hash.hpp"
#include "install/package_task.hpp"
#include "install/preflight.hpp"
#include "stack/current.hpp"
#include "stack/modules.hpp"
#include "stack/moved_root.hpp"
#include "store/pin.hpp"

namespace cairn {
namespace {

void fetch_sources(const InstallRun& run) {
  Nodes builds = run.work;
  std::erase_if(builds, [](const Node* node) { return node->action != Action::build; });
  for (const Node* node : builds) {
    const std::string& notice = node->instructions.notice;
    if (!notice.empty()) run.report({Event::Kind::note, node->label(), std::string(trim(notice))});
  }
  run.sources.fetch(builds, run.stop);
  run.sources.expect(builds);
}

bool can_run(const InstallRun& run, const Node& root) {
  return std::ranges::all_of(run.plan.runtime_closure(root), [&](const Node* node) {
    return node->action == Action::external || run.store.is_installed(*node);
  });
}

PublishedStack publish(const InstallRun& run, const Node& root, const Publication& publication) {
  const Standing standing = run.staged ? Standing::staged : Standing::installed;
  const Stack stack =
      publish_stack(run.store, run.plan, root, publication, standing, run.rollout, run.report, run.stop);
  const ModuleSet set({run.store.root(), publication.partition.name}, stack.name);
  const Promotion promotion = promotion_in(set, publication, standing, run.rollout);
  const Module* module = set.find(stack, promotion.suffix);
  if (module == nullptr) throw failure("{} has just been uninstalled", stack.label());
  const bool has_its_place = set.is_current(stack) || (!promotion.takes_default && set.holds_name(*module));
  return {
      stack,          run.store.prefix_of(root),        set.tree(), published_name(set, *module), set.is_current(stack),
      module->staged, !module->staged && !has_its_place};
}

Error overall_failure(const std::vector<PackageResult>& failures, const Nodes& blocked) {
  Strings failed;
  for (const PackageResult& result : failures) failed.push_back(result.node->label());
  const std::string skipped = join(texts_of(blocked, &Node::label), ", ");
  return failure("failed: {}{}", join(failed, ", "),
                 skipped.empty() ? "" : "\nnot built, since a dependency failed: " + skipped);
}

/// The evidence of a package that has lost only its manifest: its files are as they were when they passed the audit.
std::optional<Json> evidence_of_intact_prefix(const fs::path& prefix) try {
  const std::optional<Installation> present = read_manifest(prefix);
  if ((present && !present->damaged) || !check_integrity(prefix, contents_file_of(prefix), "").empty()) return {};
  return parse_document(read_file(evidence_file_of(prefix)), evidence_file_of(prefix));
} catch (const Error&) {
  return {};
}

}  // namespace

InstallResult install(Plan plan, const InstallOptions& options, Executor& executor) {
  const Store store(options.site);
  if (!options.untested) refuse_untested(pending_nodes(plan, options.only), options.site);
  store.open_for_writing();
  const Pin pin(store, plan, options.report, options.stop);
  store.mark_installed(plan);  // Again: before the pin, a gc could have removed something.

  const Strings roots = options.only.empty() ? plan.roots : Strings();
  for (const Publication& publication : options.publications) {
    for (const std::string& root : roots) refuse_foreign_pointer({store.root(), publication.partition.name}, root);
  }
  settle_moved_root(store, plan, options.report, options.stop);

  const Nodes work = pending_nodes(plan, options.only);
  const SourceCache sources(options.site, options.report);
  const InstallRun run{options, plan, work, store, sources};
  InstallResult result{.was_installed = work.empty()};
  if (!work.empty()) {
    for (const std::string& note : plan.notes) run.report({.text = "note: " + note});
    check_before_building(plan, work, store.prefixes(plan), run.site, run.report);
    fetch_sources(run);
    try {
      if (!executor.execute(run)) return result;
    } catch (const Error& error) {
      if (run.stop.stop_requested()) throw;
      result.failure = error;
    }
  }

  // Also after a failure: without its stack, a root that did build would be garbage.
  for (const Publication& publication : options.publications) {
    for (const std::string& name : roots) {
      const Node& root = plan.at(name);
      if (!result.failure || can_run(run, root)) result.stacks.push_back(publish(run, root, publication));
    }
  }
  // This may be the last Slurm job of an install that nobody follows.
  if (!roots.empty() && !result.failure) unpin(store, install_name(plan, run.site));
  return result;
}

void run_in_order(const InstallRun& run, Workers& workers) {
  // A second for each package ranks unmeasured ones by the length of their chain.
  ReadyQueue queue(run.plan, run.work,
                   [&](const Node& node) { return 1 + expected_cost(node, run.site).wall_seconds(run.site.jobs); });
  // A few more start than can run, since some may have to wait for memory or for another process's lease.
  const size_t most_at_once = run.site.jobs + 4;
  const bool keep_going = run.keep_going || !run.only.empty();
  std::vector<PackageResult> failures;
  for (size_t running = 0;;) {
    const bool goes_on = !run.stop.stop_requested() && (keep_going || failures.empty());
    const Nodes ready = queue.take_ready(goes_on ? most_at_once - running : 0);
    running += ready.size();
    if (running == 0) break;
    workers.start(ready, queue);
    for (const PackageResult& result : workers.wait(queue)) {
      --running;
      if (result.installed) queue.finish(*result.node);
      if (!result.error) continue;
      failures.push_back(result);
      if (keep_going)
        run.report({.text = result.error->str()});  // The end of the run may be hours away.
      else
        workers.stop();
    }
  }
  if (!failures.empty()) throw keep_going ? overall_failure(failures, queue.blocked()) : *failures.front().error;
}

std::string install_package(const InstallRun& run, const Node& node, PackageTask& task) {
  const Lease lease = task.take_lease();
  if (run.store.is_installed(node)) return "installed by another process";
  if (const std::optional<Json> evidence = evidence_of_intact_prefix(run.store.prefix_of(node))) {
    run.store.commit(run.plan, node, *evidence);  // Stacks may be using the prefix, so it is not built again.
    return "manifest restored; its files were intact";
  }

  const bool cached = node.action == Action::cache;
  try {
    run.store.discard(node);
    Json evidence;
    evidence["build"] = cached ? task.restore() : task.build();
    evidence["audit"] = task.audit();
    task.meter().enter(Phase::commit);
    lease.confirm();
    run.store.commit(run.plan, node, evidence);
  } catch (...) {
    lease.confirm();  // Without the lease, what is in the prefix is another builder's.
    run.store.discard(node);
    throw;
  }
  task.remove_stage();
  return fmt::format("{} in {}", cached ? "restored from a cache" : "built", format_duration(task.meter().finish()));
}

std::string install_name(const Plan& plan, const Site& site) {
  std::set<std::string> identity = {site.root.string()};
  for (const std::string& root : plan.roots) identity.insert(plan.at(root).hash);
  for (const GpuTarget& target : plan.gpu_targets) identity.insert(target.str());
  return "cairn-" + sha256_of_text(join(identity, "\n")).substr(0, 8);
}

}  // namespace cairn
