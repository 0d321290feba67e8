#include "audit/audit.hpp"

#include <algorithm>

#include "audit/checks.hpp"
#include "audit/device_check.hpp"
#include "audit/library_check.hpp"
#include "audit/proof_check.hpp"
#include "audit/symbol_check.hpp"
#include "binary/file_walk.hpp"

namespace cairn {
namespace {

/// One pass over a prefix, in which each check sees each file.
class PackageAudit {
 public:
  explicit PackageAudit(const AuditRequest& request)
      : request_(request),
        provenance_(request),
        libraries_(request, provenance_),
        symbols_(provenance_),
        devices_(request.node),
        loads_(request, provenance_) {}

  /// Returns the evidence.
  Json run(Findings& findings) {
    Json proofs = Json::array();
    ProofCheck prover(request_, provenance_, loads_);
    for (const Proof& proof : request_.node.instructions.proofs) proofs.push_back(prover.inspect(proof, findings));

    walk_tree(provenance_.prefix(), [&](const fs::directory_entry& entry) {
      if (entry.is_symlink()) libraries_.inspect_link(entry.path(), findings);
      if (is_plain_file(entry)) inspect_file(entry.path(), findings);
    });
    append(findings, symbols_.finish());
    append(findings, loads_.findings());
    if (!is_merged()) devices_.finish(findings);

    if (!request_.stage.empty()) {
      const BuildLogs logs(request_.logs);
      append(findings, check_ignored_flags(request_.node, logs));
      append(findings, check_cmake_cache(request_, provenance_, logs));
      if (request_.saw_host) append(findings, check_inputs(request_, provenance_, logs));
    }
    return {{"proofs", proofs},
            {"libraries", libraries_.evidence()},
            {"loads", loads_.evidence()},
            {"device_code", devices_.evidence()}};
  }

 private:
  /// The device code in a merged tree was judged by the plan of the package that it came from.
  bool is_merged() const { return request_.node.instructions.build.system == BuildSystem::merge; }

  void inspect_file(const fs::path& file, Findings& findings) {
    const std::string subject = provenance_.subject(file);
    const DeviceCode code = read_device_code(file);
    if (!is_merged()) devices_.inspect(subject, code, findings);
    if (!code.unreadable.empty()) findings.push_back(unreadable_finding(subject, code.unreadable));
    if (const auto finding = code.in_host_file ? std::nullopt : check_script(file, subject))
      findings.push_back(*finding);
    if (!code.in_host_file) return;

    std::vector<Import> imports;
    try {
      if (!ElfFile::open(file).value().linkage()) return;
      imports = imports_of(file);
    } catch (const Error& error) {
      if (code.unreadable.empty()) findings.push_back(unreadable_finding(subject, error.what()));
      return;
    }
    const std::vector<LoadStep> steps = libraries_.inspect(file, findings);
    if (steps.empty()) return;
    symbols_.inspect(file, steps, imports);
    // A failure here is no finding, since a plug-in need not load alone. A `load` proof is what demands that.
    const bool calls_dlopen = std::ranges::count(imports, "dlopen", &Import::name) > 0;
    if (calls_dlopen && !steps.front().object->linkage.program) loads_.load(file);
  }

  const AuditRequest& request_;
  Provenance provenance_;
  LibraryCheck libraries_;
  SymbolCheck symbols_;
  DeviceCheck devices_;
  LoadTrial loads_;
};

}  // namespace

AuditResult audit_package(const AuditRequest& request) {
  Findings findings;
  AuditResult result{.evidence = PackageAudit(request).run(findings)};
  Json& waived = result.evidence["waived"] = Json::array();
  const std::vector<Waiver>& waivers = request.node.instructions.waivers;
  for (const Finding& finding : findings) {
    const auto waiver =
        std::ranges::find_if(waivers, [&](const Waiver& each) { return each.covers(finding.check, finding.subject); });
    if (waiver == waivers.end()) {
      result.findings.push_back(finding);
      continue;
    }
    result.waived.push_back({finding, waiver->reason});
    waived.push_back({{"check", name_of(finding.check)},
                      {"subject", finding.subject},
                      {"problem", finding.problem},
                      {"reason", waiver->reason}});
  }
  return result;
}

Error audit_failure(const Node& node, const AuditResult& result) {
  return failure("{} failed its audit\n{}", node.label(), trim(format_findings(result.findings)))
      .with_hint(fmt::format("if a finding is harmless, the recipe can say why: waive = [{{ check = \"{}\", match = "
                             "\"...\", reason = \"...\" }}]",
                             name_of(result.findings.at(0).check)));
}

}  // namespace cairn
