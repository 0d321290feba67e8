#include <algorithm>

#include "solve/gpu_rendering.hpp"
#include "solve/steps.hpp"
#include "solve/wording.hpp"

namespace cairn {
namespace {

/// One `[gpu]` table of a recipe, and where it counts.
struct GpuClause {
  GpuSupport support;
  Literal applies = never;
  std::string subject;  ///< `llvm@19`
  Place place;
  std::string package;
};

std::vector<GpuClause> gpu_clauses_of(const Candidate& package) {
  std::vector<GpuClause> clauses = {{package.recipe->common.gpu, package.present, package.name, package.recipe->place}};
  for (const CaseRule& rule : package.recipe->cases) {
    const TomlValue* table = rule.table.find("gpu");
    if (!table) continue;
    const std::string when = rule.when.str();
    const std::string subject = attached(package.name, when);
    GpuClause clause{.applies = package.conditions.at(when), .subject = subject, .place = table->place()};
    if (const TomlValue* llvm = table->find("llvm")) clause.support.llvm = static_cast<int>(llvm->integer());
    table->read("supported", clause.support.supported);
    table->read("unsupported", clause.support.unsupported);
    clauses.push_back(std::move(clause));
  }
  for (GpuClause& clause : clauses) clause.package = package.name;
  return clauses;
}

void forbid_processor(Problem& problem, const GpuClause& clause, const Alternative<GpuTarget>& target,
                      const std::string& text, Literal exception) {
  const std::string& processor = target.value.processor();
  const Literal rule = problem.state({
      .place = clause.place,
      .text = text,
      .asks = {.name = clause.package, .amdgpu_target = processor},
      .headline = fmt::format("{} cannot build for {}", clause.subject, processor),
      .advice = fmt::format("no release in the recipes has {}; choose another amdgpu_target", processor),
  });
  problem.formula.imply({rule, target.taken, clause.applies}, exception);
}

/// A later `llvm` replaces an earlier one.
void encode_device_compiler(Problem& problem, const std::vector<GpuClause>& clauses,
                            const Alternative<GpuTarget>& target) {
  const GpuProcessor& processor = target.value.facts();
  Literals later;
  for (auto clause = clauses.rbegin(); clause != clauses.rend(); ++clause) {
    if (!clause->support.llvm) continue;
    if (const int llvm = *clause->support.llvm; !processor.is_known_to(llvm)) {
      const bool too_new = llvm < processor.first_llvm;
      const std::string text =
          fmt::format("{} has the processors of LLVM {}, and {} {} LLVM {}", clause->subject, llvm, processor.name,
                      too_new ? "came with" : "went after", too_new ? processor.first_llvm : processor.last_llvm);
      forbid_processor(problem, *clause, target, text, problem.formula.any_of(later));
    }
    later.push_back(clause->applies);
  }
}

/// The lists of all the clauses that apply are joined.
void encode_library_support(Problem& problem, const std::vector<GpuClause>& clauses,
                            const Alternative<GpuTarget>& target) {
  const GpuProcessor& processor = target.value.facts();
  Literals listed;
  for (const GpuClause& clause : clauses) {
    if (is_listed_in(clause.support.supported, processor)) listed.push_back(clause.applies);
  }
  for (const GpuClause& clause : clauses) {
    const GpuSupport& support = clause.support;
    if (any_glob_matches(support.unsupported, processor.name)) {
      forbid_processor(problem, clause, target, clause.subject + " does not support " + processor.name, never);
    } else if (!support.supported.empty() && !is_listed_in(support.supported, processor)) {
      forbid_processor(problem, clause, target, clause.subject + " supports only " + join(support.supported, ", "),
                       problem.formula.any_of(listed));
    }
  }
}

}  // namespace

bool encode_probed_gpu_support(Problem& problem, const Search& search, const Plan& plan) {
  const auto& probe = problem.question.site.probes.gpu_processors;
  bool rules_out = false;
  for (const Node& node : plan.nodes) {
    const Candidate& package = *problem.find(node.name);
    const auto* external = taken_among(package.externals, search);
    if (!probe || !external || node.external_prefix.empty() || package.gpu_targets.empty()) continue;
    const Strings known = probe(node.external_prefix, node.instructions.external);
    for (const auto& target : package.gpu_targets) {
      const std::string& processor = target.value.processor();
      if (known.empty() || std::ranges::count(known, processor) > 0 || !search.holds(target.taken)) continue;
      const Literal rule = problem.state({
          .origin = Rule::Origin::machine,
          .place = external->value->spec.place,
          .text = fmt::format("the compiler in {} does not know {}", node.external_prefix.string(), processor),
          .asks = {.name = node.name, .amdgpu_target = processor},
          .headline = fmt::format("the external {} cannot build for {}", node.label(), processor),
          .advice = "declare a newer one, or choose another amdgpu_target",
      });
      problem.formula.imply({rule, target.taken}, -external->taken);
      rules_out = true;
    }
  }
  return rules_out;
}

void encode_gpu_support(Problem& problem) {
  for (const Candidate* package : problem.candidates) {
    if (!package->recipe || package->gpu_targets.empty()) continue;
    const std::vector<GpuClause> clauses = gpu_clauses_of(*package);
    for (const auto& target : package->gpu_targets) {
      encode_device_compiler(problem, clauses, target);
      encode_library_support(problem, clauses, target);
    }
  }
}

}  // namespace cairn
