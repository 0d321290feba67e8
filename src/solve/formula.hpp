#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "spec/spec.hpp"

namespace cairn {

/// A variable's number, negated for "not", as in DIMACS.
using Literal = int;
using Literals = std::vector<Literal>;

constexpr Literal always = 1;
constexpr Literal never = -always;

/// Clauses that somebody wrote or that a user should be told of. A conflict is a set of these.
struct Rule {
  enum class Origin { request, site, recipe, machine };

  Origin origin = Origin::recipe;
  Place place;
  std::string text;
  PackageSpec asks;      ///< What it wants of which package, if it has that form.
  std::string headline;  ///< Sums up any conflict that it is part of; empty if it takes two to tell.
  std::string advice;    ///< For when no change to the request or the site resolves the conflict.
  std::string offer;     ///< A way out that no search can find, so it is shown beside any other.
  Literal in_force = never;

  /// The same in every encoding of a request.
  std::string key() const { return place.str() + " " + text; }
};

/// A propositional formula in conjunctive normal form.
class Formula {
 public:
  Formula();

  /// A search tries `likely` first. That affects only its speed.
  Literal variable(bool likely = false);
  /// Literals of which exactly one holds if `guard` does, and none otherwise. Earlier ones are likelier.
  Literals one_of(Literal guard, size_t count);

  /// Literals that are equivalent to a conjunction and a disjunction.
  Literal all_of(Literals parts);
  Literal any_of(Literals parts);

  void require_any(const Literals& clause);
  void imply(Literals conditions, Literal consequence);
  /// Gives the literal that its clauses are to have among their conditions.
  Literal add_rule(Rule rule);

  const std::vector<Rule>& rules() const { return rules_; }
  /// The clauses of one literal.
  const Literals& facts() const { return facts_; }

  /// The others, each of which ends with a zero.
  const Literals& clauses() const { return clauses_; }
  /// Every variable, with the sign that it is likely to have.
  const Literals& guess() const { return guess_; }

 private:
  std::vector<Rule> rules_;
  Literals facts_;
  Literals clauses_;
  Literals guess_;
};

}  // namespace cairn
