
#include "plan/hash.hpp"
#include "solve/steps.hpp"

namespace cairn {
namespace {

/// A store full of packages from older recipes must not make planning slow.
constexpr int most_reuse_rounds = 6;

void encode_everything(Problem& problem) {
  Conditions conditions(problem);
  spread_gpu_targets(problem);
  encode_reuse(problem);
  encode_request(problem, conditions);
  encode_site(problem, conditions);
  encode_variants(problem, conditions);
  encode_recipes(problem, conditions);
  encode_gpu_support(problem);
}

Error outdated_pin(const InstalledPackage& installed) {
  return failure("{}@{} /{} cannot be part of a plan: its recipe, its compiler or a dependency has changed",
                 installed.name, installed.version.str(), installed.hash)
      .with_hint("describe it by its version and variants, to have it built anew");
}

bool has_same_choices(const InstalledPackage& a, const InstalledPackage& b) {
  return a.version == b.version && a.variants == b.variants && a.compiler == b.compiler && a.target == b.target &&
         a.dependencies == b.dependencies;
}

/// The solver takes over an installed package's choices, and only the hash tells whether they still give that package.
/// Hashes the plan from the leaves up, and gives the copies that turn out to be outdated. Their dependents are left
/// without a hash, since it is about to be chosen anew.
Literals hash_until_stale(const Problem& problem, const Search& search, Plan& plan) {
  Literals stale;
  std::set<std::string> doomed;
  for (Node& node : plan.nodes) {
    if (std::ranges::any_of(node.edges, [&](const Edge& edge) { return doomed.contains(edge.name); })) {
      doomed.insert(node.name);
      continue;
    }
    node.hash = hash_of(hash_record(plan, node));
    const Candidate& package = *problem.find(node.name);
    const auto* installed = taken_among(package.installed, search);
    if (!installed || installed->value.hash == node.hash) continue;
    if (problem.question.terms.pinned.contains(node.name)) throw outdated_pin(installed->value);
    doomed.insert(node.name);
    for (const auto& other : package.installed) {
      if (other.value.hash != node.hash && has_same_choices(other.value, installed->value))
        stale.push_back(other.taken);
    }
  }
  return stale;
}

Literals unconfirmed_packages(const Problem& problem, Plan plan) {
  assign_hashes(plan);
  Literals unconfirmed;
  for (const Candidate* package : problem.candidates) {
    const Node* node = plan.find(package->name);
    for (const auto& installed : package->installed) {
      if (!node || node->hash != installed.value.hash) unconfirmed.push_back(installed.taken);
    }
  }
  return unconfirmed;
}

}  // namespace

std::variant<Plan, Contradiction> answer(const Question& question) {
  Problem problem(question);
  encode_everything(problem);
  for (int round = 1;; ++round) {
    Search search(problem.formula);
    if (!search.has_solution()) return minimal_contradiction(problem.formula);
    const WantedTargets wanted = apply_preferences(problem, search);
    Plan plan = assemble_plan(problem, search);
    if (encode_probed_gpu_support(problem, search, plan)) continue;

    const Literals stale = hash_until_stale(problem, search, plan);
    if (stale.empty()) {
      add_remarks(plan, problem, search, wanted);
      return plan;
    }
    for (const Literal installed : round < most_reuse_rounds ? stale : unconfirmed_packages(problem, plan)) {
      problem.formula.require_any({-installed});
    }
  }
}

}  // namespace cairn
