#pragma once

#include <memory>
#include <vector>

#include "solve/formula.hpp"

namespace CaDiCaL {
class Solver;
}

namespace cairn {

/// Narrows a formula's solutions down to one, a preference at a time. It keeps a solution in hand, so a preference
/// that this one meets already costs no call to the solver.
class Search {
 public:
  /// Puts every rule in force.
  explicit Search(const Formula& formula);
  ~Search();

  /// The other members need this to be true.
  bool has_solution() const { return !solution_.empty(); }

  /// In the solution in hand.
  bool holds(Literal literal) const;
  /// In every solution that is left.
  bool is_certain(Literal literal);

  /// Keeps only the solutions in which `literal` holds, if there are any, and tells whether there are.
  bool prefer(Literal literal);
  /// Prefers the first that is possible.
  bool prefer_first(const Literals& options);

 private:
  bool is_possible(Literal literal);
  bool solve();

  std::unique_ptr<CaDiCaL::Solver> solver_;
  std::vector<bool> solution_;
  Literal variables_;
};

/// Of a formula without a solution: rules that contradict each other, none of which can be spared.
std::vector<Rule> minimal_contradiction(const Formula& formula);

}  // namespace cairn
