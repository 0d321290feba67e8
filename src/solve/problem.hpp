#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "recipe/catalog.hpp"
#include "solve/formula.hpp"
#include "solve/terms.hpp"
#include "target/cpu_target.hpp"

namespace cairn {

/// What is to be solved. Hints are found by solving copies with less in them.
struct Question {
  const Request& request;
  const Catalog& catalog;
  const Site& site;
  Terms terms;
  std::set<std::string> waived;  ///< The keys of the site's rules that are to be ignored.
};

/// One outcome of a choice, and the literal that holds if it is taken.
template <typename Value>
struct Alternative {
  Value value;
  Literal taken = never;
};

template <typename Value>
using Alternatives = std::vector<Alternative<Value>>;

struct VariantChoice {
  const VariantRule* rule = nullptr;
  Literal exists = never;
  Alternatives<std::string> values;  ///< Defaults first. Exactly one is taken, unless the variant is `multi`.
  Literals keeps_defaults;           ///< Each holds if a default is taken, or is not on offer.
};

struct Candidate;

/// An edge that a plan may have. Those of a virtual package lead to its providers.
struct Link {
  Candidate* to = nullptr;
  Literal active = never;
  Edge::Kind kind = Edge::Kind::link;
  const DependencyRule* rule = nullptr;  ///< Null for a provider and for a build tool.
  const Spec* when = nullptr;            ///< Null for a provider.
  const Tool* tool = nullptr;            ///< A build tool that the host lacks, or once lacked.
  Literal left_out = never;              ///< An optional member is wanted, but untested.
  Literal tested = never;                ///< An optional member is in, and tested.
};

/// A package that the request can reach, with a literal for each outcome of each choice.
struct Candidate {
  std::string name;
  const Recipe* recipe = nullptr;  ///< Null for a virtual package, and for a name that nothing defines.
  bool is_root = false;
  std::vector<Link> links;
  std::vector<Candidate*> dependents;

  Literal present = never;
  Literal built = never;  ///< Present, and not an external.
  Literal untested = never;
  Alternatives<const External*> externals;
  Alternatives<Version> versions;  ///< Newest first.
  std::vector<VariantChoice> variants;
  Alternatives<const Compiler*> compilers;
  Alternatives<const CpuTarget*> targets;
  Alternatives<InstalledPackage> installed;  ///< Best first.

  std::vector<const Term*> terms;
  Literals site_preferences;                  ///< Best first.
  Alternatives<const Spec*> site_flags;       ///< Specs with flags that the site wants under a condition.
  std::map<std::string, Literal> conditions;  ///< The `when` of each of its cases, by its text.
  Alternatives<GpuTarget> gpu_targets;        ///< Those that reach it. Each literal stands for the wish for one.
  bool wants_upstream_targets = false;
  GpuTargets test_targets;

  bool is_virtual() const { return !recipe && !links.empty(); }
  const VariantChoice* find_variant(const std::string& variant) const;
  /// Those of its externals that are declared with this value, for a variant or value that the recipe lacks.
  Literals externals_with(const std::string& variant, const std::string& value) const;
  /// The last term on it that fills in `field`, or null.
  template <typename Field>
  const PackageSpec* requested(Field PackageSpec::*field) const {
    const PackageSpec* found = nullptr;
    for (const Term* term : terms) {
      if (is_set(term->asks.*field)) found = &term->asks;
    }
    return found;
  }

 private:
  static bool is_set(const std::string& text) { return !text.empty(); }
  static bool is_set(const std::optional<CompilerSpec>& compiler) { return compiler.has_value(); }
};

/// A question as a formula. The constructor finds the candidates and makes their literals; rules are added afterwards.
class Problem {
 public:
  explicit Problem(const Question& asked);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  Candidate* find(const std::string& name) const;
  /// Adds a rule to the formula, unless it is waived.
  Literal state(Rule rule);

  const Question& question;
  Formula formula;
  std::vector<Candidate*> candidates;  ///< Dependents come first, as far as cycles allow.
  GpuTargets default_gpu_targets;

 private:
  Candidate& discover(const std::string& name);
  const Recipe* recipe_named(const std::string& name);
  void link_dependencies(Candidate& package);
  void link_tools(Candidate& package);

  std::map<std::string, std::unique_ptr<Candidate>> by_name_;
  std::deque<Recipe> site_recipes_;  ///< Those that the site changes, and those that its externals imply.
  std::deque<ToolRule> tool_rules_;
};

/// `top` and every candidate that it can reach.
std::vector<Candidate*> reachable_from(Candidate& top);

}  // namespace cairn
