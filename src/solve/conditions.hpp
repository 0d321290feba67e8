#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "solve/problem.hpp"

namespace cairn {

/// Turns specs into literals.
class Conditions {
 public:
  /// How `target=aarch64` is read: in a request it is that very target, and in a recipe any CPU of the family.
  enum class Families { exact, whole };

  explicit Conditions(Problem& problem) : problem_(problem), formula_(problem.formula) {}

  /// The package is in the plan and is as described. The spec's name, flags and test targets are not looked at.
  Literal matches(const Candidate& package, const PackageSpec& spec, Families families = Families::whole);
  /// Likewise, and each `^` part is a dependency of it.
  Literal matches(const Candidate& package, const Spec& spec, Families families = Families::whole);
  /// A chain of one or more edges leads from `top` to `bottom`.
  Literal leads(const Candidate& top, const Candidate& bottom);

  Literal has_value(const Candidate& package, const std::string& variant, const std::string& value);

 private:
  Literal provider_matches(const Candidate& package, const PackageSpec& spec, Families families);
  const std::set<const Candidate*>& dependents_of(const Candidate& bottom);

  Problem& problem_;
  Formula& formula_;
  std::map<std::pair<const Candidate*, const Candidate*>, Literal> chains_;
  std::map<const Candidate*, std::set<const Candidate*>> dependents_;
};

}  // namespace cairn
