#include "solve/search.hpp"

#include <algorithm>
#include <cstdlib>

#include <cadical.hpp>

namespace cairn {
namespace {

constexpr int sat_status = 10;

std::unique_ptr<CaDiCaL::Solver> solver_for(const Formula& formula, Literals facts = {}) {
  auto solver = std::make_unique<CaDiCaL::Solver>();
  // Deciding the oldest variable first, as guessed, mostly arrives at the preferred plan straight away.
  solver->set("reverse", 1);
  solver->set("lucky", 0);
  solver->set("quiet", 1);
  // This makes room for all variables at once, by a way that CaDiCaL 1 to 3 share.
  const Literal last = formula.guess().back();
  for (const Literal literal : {last, -last, 0}) solver->add(literal);
  // With the facts first, CaDiCaL never stores the clauses that they settle.
  facts.insert(facts.end(), formula.facts().begin(), formula.facts().end());
  for (const Literal fact : facts) {
    solver->add(fact);
    solver->add(0);
  }
  for (const Literal literal : formula.clauses()) solver->add(literal);
  for (const Literal literal : formula.guess()) solver->phase(literal);
  return solver;
}

Literals rules_in_force(const Formula& formula) {
  Literals literals;
  for (const Rule& rule : formula.rules()) literals.push_back(rule.in_force);
  return literals;
}

}  // namespace

Search::Search(const Formula& formula)
    : solver_(solver_for(formula, rules_in_force(formula))), variables_(static_cast<Literal>(formula.guess().size())) {
  solve();
}

Search::~Search() = default;

bool Search::holds(Literal literal) const { return solution_[std::abs(literal)] == (literal > 0); }

bool Search::is_certain(Literal literal) { return !is_possible(-literal); }

bool Search::prefer(Literal literal) {
  const bool possible = is_possible(literal);
  solver_->add(possible ? literal : -literal);
  solver_->add(0);
  return possible;
}

bool Search::prefer_first(const Literals& options) {
  return std::ranges::any_of(options, [&](Literal option) { return prefer(option); });
}

bool Search::is_possible(Literal literal) {
  if (holds(literal)) return true;
  if (solver_->fixed(literal) < 0) return false;
  solver_->assume(literal);
  return solve();
}

bool Search::solve() {
  if (solver_->solve() != sat_status) return false;
  solution_.resize(variables_ + 1);
  for (Literal variable = 1; variable <= variables_; ++variable) solution_[variable] = solver_->val(variable) > 0;
  return true;
}

std::vector<Rule> minimal_contradiction(const Formula& formula) {
  const auto solver = solver_for(formula);
  std::vector<const Rule*> needed;
  std::vector<const Rule*> suspects;
  for (const Rule& rule : formula.rules()) suspects.push_back(&rule);

  const auto still_contradict = [&] {
    for (const Rule* rule : needed) solver->assume(rule->in_force);
    for (const Rule* rule : suspects) solver->assume(rule->in_force);
    if (solver->solve() == sat_status) return false;
    std::erase_if(suspects, [&](const Rule* rule) { return !solver->failed(rule->in_force); });
    return true;
  };
  still_contradict();
  while (!suspects.empty()) {
    const Rule* spared = suspects.back();
    suspects.pop_back();
    if (!still_contradict()) needed.insert(needed.begin(), spared);
  }

  std::vector<Rule> rules;
  rules.reserve(needed.size());
  for (const Rule* rule : needed) rules.push_back(*rule);
  return rules;
}

}  // namespace cairn
