#include "solve/formula.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace cairn {
namespace {

Literals negated_each(Literals literals) {
  for (Literal& literal : literals) literal = -literal;
  return literals;
}

}  // namespace

Formula::Formula() : facts_{always}, guess_{always} {}

Literal Formula::variable(bool likely) {
  const auto number = static_cast<Literal>(guess_.size() + 1);
  guess_.push_back(likely ? number : -number);
  return number;
}

Literals Formula::one_of(Literal guard, size_t count) {
  if (count == 1) return {guard};
  Literals options;
  for (size_t index = 0; index < count; ++index) options.push_back(variable(true));

  // A ladder takes a linear number of clauses, where forbidding each pair takes a quadratic one. Each rung holds if
  // an option up to it does, and the guard is the last.
  Literal rung = options.empty() ? never : options.front();
  for (size_t index = 1; index < count; ++index) {
    const Literal next = index + 1 == count ? guard : variable();
    clauses_.insert(clauses_.end(), {-rung, -options[index], 0});
    for (const Literal below : {rung, options[index]}) require_any({-below, next});
    rung = next;
  }
  Literals some = options;
  some.push_back(-guard);
  require_any(some);
  return options;
}

Literal Formula::all_of(Literals parts) { return -any_of(negated_each(std::move(parts))); }

Literal Formula::any_of(Literals parts) {
  std::erase(parts, never);
  if (parts.empty()) return never;
  if (parts.size() == 1) return parts.front();
  if (std::ranges::find(parts, always) != parts.end()) return always;

  const Literal whole = variable();
  for (const Literal part : parts) clauses_.insert(clauses_.end(), {-part, whole, 0});
  parts.push_back(-whole);
  require_any(parts);
  return whole;
}

void Formula::require_any(const Literals& clause) {
  if (std::ranges::find(clause, always) != clause.end()) return;
  if (clause.size() == 1) return facts_.push_back(clause.front());
  append(clauses_, clause);
  clauses_.push_back(0);
}

void Formula::imply(Literals conditions, Literal consequence) {
  conditions.push_back(-consequence);
  require_any(negated_each(std::move(conditions)));
}

Literal Formula::add_rule(Rule rule) {
  rule.in_force = variable(true);
  return rules_.emplace_back(std::move(rule)).in_force;
}

}  // namespace cairn
