#include "audit/audit.hpp"

#include <algorithm>
#include <map>

#include "audit/bill_of_materials.hpp"
#include "audit/integrity_check.hpp"
#include "audit/tree_audit.hpp"
#include "binary/system_directories.hpp"
#include "build/build_context.hpp"
#include "build/builder.hpp"
#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "cli/program_report.hpp"
#include "plan/bundled.hpp"
#include "stack/module_tree.hpp"

namespace cairn {
namespace {

std::string count_findings(size_t count) {
  return count == 0 ? "no findings" : fmt::format("{} finding{}", count, count == 1 ? "" : "s");
}

/// The audit of one installed package, with what is found by looking at its files alone.
struct Reaudit {
  const Node* node = nullptr;
  AuditResult result;
  TreeReport tree;
};

Reaudit audit_installed(const BuildJob& job, const Sandbox& sandbox, const GpuTargets& gpus) {
  const std::string spec = job.node.name + "/" + job.node.hash;
  Reaudit audit{&job.node};
  Findings& findings = audit.result.findings;
  findings = check_integrity(job.prefix(), contents_file_of(job.prefix()), spec);
  if (!fs::exists(job.prefix())) return audit;
  // Files that somebody has altered are not run.
  if (findings.empty()) {
    ProofRunner runner(job, sandbox);
    const auto probe = [&](const Strings& argv) { return runner.run(argv); };
    audit.result = audit_package({job.plan, job.node, job.prefixes, job.site, {}, kept_logs(job.prefix()), probe});
  }
  if (job.node.instructions.device_code) audit.tree = audit_tree(job.prefix(), gpus, {.scratch = job.site.stage});
  for (const Finding& finding : audit.tree.findings) {
    if (finding.check == Check::gpu_match) findings.push_back(finding);
  }
  return audit;
}

/// Empty for an external, and for a build dependency that has been removed since.
Json checksums_built_from(const fs::path& prefix) {
  const fs::path record = evidence_file_of(prefix);
  if (!fs::exists(record)) return Json::object();
  return decode_document(read_file(record), record, [](const Json& evidence) {
    return evidence.value("build", Json::object()).value("sources", Json::object());
  });
}

void print_reaudits(const std::vector<Reaudit>& audits) {
  for (const Reaudit& audit : audits) {
    print(fmt::format("{}: {}\n", audit.node->label(), count_findings(audit.result.findings.size())));
    print(audit.tree.files_text() + format_findings(audit.result.findings));
    std::map<std::pair<std::string, std::string>, size_t> waivers;
    for (const WaivedFinding& waived : audit.result.waived) ++waivers[{name_of(waived.finding.check), waived.reason}];
    for (const auto& [waiver, count] : waivers) {
      print(fmt::format("  {} waived [{}]: {}\n", count_findings(count), waiver.first, waiver.second));
    }
  }
}

Json reaudits_json(const std::vector<Reaudit>& audits) {
  Json findings = Json::array();
  Json files = Json::array();
  Json packages = Json::array();
  for (const Reaudit& audit : audits) {
    for (const Finding& finding : audit.result.findings) {
      findings.push_back(finding.json());
      findings.back()["package"] = audit.node->name;
    }
    for (const Json& file : audit.tree.files_json()) files.push_back(file);
    packages.push_back({{"name", audit.node->name}, {"hash", audit.node->hash}, {"evidence", audit.result.evidence}});
  }
  return {{"findings", findings}, {"files", files}, {"packages", packages}};
}

void print_tree_report(const TreeReport& report, const ProgramReport& program) {
  const std::string files = report.files_text();
  print(files.empty() ? "no AMD device code was found\n" : files);
  if (!report.host_libraries.empty()) print("libraries from outside:\n");
  for (const auto& [name, path] : report.host_libraries) {
    print(fmt::format("  {:<23} {}\n", name, path.empty() ? "not on this host" : path.string()));
  }
  print(format_findings(report.findings) + program.text());
  print(count_findings(report.findings.size() + program.findings().size()) + "\n");
}

class AuditCommand : public Command {
 public:
  About about() const override {
    return {"audit", "Check an installed package, a user's program, or the GPU code in any tree",
            "cairn audit --path /opt/rocm --gpu gfx90a"};
  }

  void declare(CLI::App& app) override {
    CLI::Option* spec =
        app.add_option("spec", words_, "A package, checked with all it needs to run")->type_name("SPEC");
    CLI::Option* path = app.add_option("--path", path_, "Any file or directory")->type_name("P")->excludes(spec);
    app.add_option("--gpu", gpus_, "The GPUs that the code must run on; for --path, this machine's by default")
        ->type_name("TARGET")
        ->allow_extra_args(false);
    app.add_option("--partition", partition_, "The partition that it must run on; for a program, each by default")
        ->type_name("NAME");
    app.add_option("--sbom", bill_, "Print the package's bill of materials instead")
        ->transform(CLI::IsMember({"cyclonedx", "spdx"}, CLI::ignore_case))
        ->excludes(path);
  }

  int run(Context& context) override {
    if (!path_.empty()) return audit_path(context);
    if (words_.empty()) throw malformed("there is nothing to audit").with_hint("give a spec, or --path P");
    GpuTargets gpus = named_gpus(context);
    const Store store(context.site());
    if (gpus.empty() && !partition_.empty()) gpus = partition_named(store, partition_).gpus();
    const Installation installation = pick_package(store, one_spec_from(words_), partition_);
    Plan plan = recorded_plan(installation.prefix);
    const Node& root = plan.at(installation.package.name);
    if (bill_.empty()) return audit_packages(context, plan, store.prefixes(plan), root, gpus);
    update_bundled(plan, Catalog(context.site().repositories));
    for (Node& node : plan.nodes) keep_sources_used(node, checksums_built_from(store.prefix_of(node)));
    print(json_text((bill_ == "spdx" ? spdx_bill : cyclonedx_bill)(plan, root, installation.time)));
    return 0;
  }

 private:
  /// Devices, so any mixture is in order, even one that no single compiler call accepts.
  GpuTargets named_gpus(Context& context) const {
    GpuTargets gpus;
    for (const std::string& name : split(join(gpus_, ","), ",; \t")) {
      const bool native = lower(name) == "native";
      for (const GpuTarget& gpu : parse_gpu_targets(name, native ? context.site().host.gpus : GpuTargets())) {
        if (std::ranges::count(gpus, gpu) == 0) gpus.push_back(gpu);
      }
    }
    if (gpus.empty() && !gpus_.empty()) throw malformed("--gpu names no GPU").with_hint("try --gpu gfx90a");
    return gpus;
  }

  /// `--gpu` asks another question, and a tree such as /opt/rocm need not be meant for this site.
  std::vector<Partition> partitions_to_fit(const Site& site) const {
    const Store store(site);
    if (!partition_.empty()) return {partition_named(store, partition_)};
    return gpus_.empty() && fs::is_regular_file(path_) ? partitions_of(store) : std::vector<Partition>();
  }

  int audit_path(Context& context) const {
    const Site& site = context.site();
    const std::vector<Partition> partitions = partitions_to_fit(site);
    const bool is_for_host = gpus_.empty() && partition_.empty();
    const GpuTargets gpus = is_for_host ? in_xnack_mode(site.host.gpus, site.host.environment) : named_gpus(context);
    const TreeReport report = audit_tree(path_, gpus, {library_path_in(site.host.environment), site.stage});
    const ProgramReport program(path_, report, partitions, site);
    Json findings = findings_json(report.findings);
    for (const Json& finding : program.findings()) findings.push_back(finding);
    if (context.options().json) {
      Json libraries = Json::object();
      for (const auto& [name, path] : report.host_libraries)
        libraries[name] = path.empty() ? Json() : Json(path.string());
      Json json = {{"findings", findings}, {"files", report.files_json()}, {"host_libraries", libraries}};
      json.update(program.json());
      print_json(json);
    } else {
      print_tree_report(report, program);
    }
    if (report.gpus.empty() && partitions.empty() && !report.files_text().empty()) {
      context.report()({Event::Kind::note, "", "no GPU is known here; --gpu TARGET says whether the code runs on one"});
    }
    return findings.empty() ? 0 : 1;
  }

  static int audit_packages(Context& context, const Plan& plan, const Prefixes& prefixes, const Node& root,
                            const GpuTargets& gpus) {
    const Sandbox sandbox(context.site());
    std::vector<Reaudit> audits;
    for (const Node* node : plan.runtime_closure(root)) {
      if (node->action == Action::external) continue;
      audits.push_back(audit_installed({plan, *node, prefixes, context.site()}, sandbox, gpus));
    }
    context.options().json ? print_json(reaudits_json(audits)) : print_reaudits(audits);
    return std::ranges::all_of(audits, [](const Reaudit& audit) { return audit.result.passed(); }) ? 0 : 1;
  }

  Strings words_;
  fs::path path_;
  Strings gpus_;
  std::string partition_;
  std::string bill_;
};

}  // namespace

std::unique_ptr<Command> audit_command() { return std::make_unique<AuditCommand>(); }

}  // namespace cairn
