#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "plan/plan.hpp"
#include "solve/conditions.hpp"
#include "solve/problem.hpp"
#include "solve/search.hpp"

// The steps from a request to a plan, or to a conflict and its hint, in order. Each has a file of its own.

namespace cairn {

/// Gives each candidate its literals, and says only that a package in the plan makes each choice once.
void lay_out_choices(Problem& problem);

/// Which GPU targets reach which candidate.
void spread_gpu_targets(Problem& problem);
/// What it means to take an installed package as it is.
void encode_reuse(Problem& problem);
void encode_request(Problem& problem, Conditions& conditions);
/// What the site requires, excludes and prefers for one package.
void encode_policy(Problem& problem, Conditions& conditions, Candidate& package);
/// Those for each package, and externals, features that are not offered, and what the compilers can do.
void encode_site(Problem& problem, Conditions& conditions);
/// Where each variant exists, where its values are on offer, and what its defaults are.
void encode_variants(Problem& problem, Conditions& conditions);
/// Dependencies, providers, conflicts and requirements.
void encode_recipes(Problem& problem, Conditions& conditions);
/// Which processors the device compiler knows and each library supports.
void encode_gpu_support(Problem& problem);

/// Asks the compilers of a plan's externals which processors they know. Tells whether that has ruled the plan out.
bool encode_probed_gpu_support(Problem& problem, const Search& search, const Plan& plan);

/// The CPU target that each new package of a plan would have had if nothing had stood in the way.
using WantedTargets = std::map<const Candidate*, const CpuTarget*>;

/// Narrows the search down to the best plan. Dependents choose before their dependencies; docs/planning.md gives the
/// order of one package's choices.
WantedTargets apply_preferences(const Problem& problem, Search& search);

/// The plan that a finished search stands for, as yet without hashes.
Plan assemble_plan(const Problem& problem, const Search& search);

/// Null if the solution takes none.
template <typename Value>
const Alternative<Value>* taken_among(const Alternatives<Value>& alternatives, const Search& search) {
  const auto found = std::ranges::find_if(alternatives, [&](const auto& one) { return search.holds(one.taken); });
  return found == alternatives.end() ? nullptr : &*found;
}

/// Notes each place where the plan departs from what its user would assume: a lowered CPU target, a feature that is
/// off against its default, a member that is left out, a variant of an external that is taken on trust, a list of GPU
/// targets that is wasteful or too long.
void add_remarks(Plan& plan, const Problem& problem, const Search& search, const WantedTargets& wanted);

using Contradiction = std::vector<Rule>;

/// The best plan, or a minimal set of rules that forbids every plan.
std::variant<Plan, Contradiction> answer(const Question& question);

/// A small change to the request or the site that gives a plan, in words; empty if there is none. Each is tried.
std::string find_remedy(const Question& question, const Contradiction& contradiction);

/// The rules by which a compiler or a library excludes a GPU target. `asks` names the package and the processor.
Contradiction gpu_limits_in(Contradiction contradiction);

}  // namespace cairn
