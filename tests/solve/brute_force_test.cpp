#include <array>
#include <random>

#include "solve/planning.hpp"
#include "solve/search.hpp"

namespace cairn {
namespace {

// A toy world has the packages p0 to p3, each with versions 1 to 3 and a variant x, and the virtual package v, which p2
// and p3 provide. It is judged here by enumeration, with no code of the solver's.
constexpr int toy_packages = 4;
constexpr int toy_virtual = toy_packages;

struct ToyState {
  std::array<int, toy_packages> version{};
  std::array<bool, toy_packages> x{};
  int provider = 2;
};

/// A range of versions and perhaps a setting of x.
struct ToyTest {
  int low = 1;
  int high = 3;
  int x = -1;

  bool passes(const ToyState& state, int package) const {
    return state.version[package] >= low && state.version[package] <= high && (x < 0 || state.x[package] == (x == 1));
  }
  std::string str() const {
    const std::string versions = low == high ? fmt::format("@{}", low) : fmt::format("@{}:{}", low, high);
    return (high - low == 2 ? "" : versions) + (x < 0 ? "" : x == 1 ? "+x" : "~x");
  }
};

/// Where `when` holds of `owner`, `other` must be under it and pass `test`; or, in a conflict, must not.
struct ToyRule {
  enum class Kind { depends, conflict, request };
  Kind kind;
  int owner = 0;
  ToyTest when;
  int other = 0;
  ToyTest test;

  std::string name() const { return other == toy_virtual ? "v" : fmt::format("p{}", other); }
  std::string spec() const {
    if (kind == Kind::depends) return name() + test.str();
    return other == owner ? test.str() : "^" + name() + test.str();
  }
  std::string concession() const { return other == owner ? "drop " + spec() + " from p0" : "drop " + spec(); }
};

using ToyRules = std::vector<ToyRule>;

/// For each package, a bit for each one under it.
std::array<unsigned, toy_packages> toy_closure(const ToyRules& rules, const ToyState& state) {
  std::array<unsigned, toy_packages> under{};
  for (int round = 0; round < toy_packages; ++round) {
    for (const ToyRule& rule : rules) {
      if (rule.kind != ToyRule::Kind::depends || !rule.when.passes(state, rule.owner)) continue;
      const int other = rule.other == toy_virtual ? state.provider : rule.other;
      under[rule.owner] |= 1U << other | under[other];
    }
  }
  return under;
}

bool toy_is_valid(const ToyRules& rules, const ToyState& state) {
  const auto under = toy_closure(rules, state);
  return std::ranges::all_of(rules, [&](const ToyRule& rule) {
    if (!((under[0] | 1U) >> rule.owner & 1U) || !rule.when.passes(state, rule.owner)) return true;
    if (under[rule.owner] >> rule.owner & 1U) return false;
    const int other = rule.other == toy_virtual ? state.provider : rule.other;
    const bool holds = (other == rule.owner || under[rule.owner] >> other & 1U) && rule.test.passes(state, other);
    return holds == (rule.kind != ToyRule::Kind::conflict);
  });
}

/// The root's choice that is valid and best: x off before on, then the newest version.
std::optional<ToyState> toy_best(const ToyRules& rules) {
  for (int code = 0; code < 6 * 6 * 6 * 6 * 2; ++code) {
    ToyState state{.provider = 2 + code % 2};
    for (int package = toy_packages - 1, rest = code / 2; package >= 0; --package, rest /= 6) {
      state.version[package] = 3 - rest % 3;
      state.x[package] = rest % 6 >= 3;
    }
    if (toy_is_valid(rules, state)) return state;
  }
  return std::nullopt;
}

ToyRules toy_world(std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const auto one_aspect = [&] {
    const int low = 1 + below(3);
    return below(2) == 0 ? ToyTest{.x = below(2)} : ToyTest{low, std::min(3, low + below(2))};
  };
  const auto perhaps = [&] { return below(2) == 0 ? ToyTest{} : one_aspect(); };

  ToyRules rules;
  for (int count = 4 + below(4); count > 0; --count) {
    const int owner = below(3);
    const int other = below(10) == 0 ? below(4) : owner + 1 + below(4 - owner);
    rules.push_back({ToyRule::Kind::depends, owner, perhaps(), other, other == toy_virtual ? ToyTest{} : perhaps()});
  }
  for (int count = below(4); count > 0; --count) {
    rules.push_back({ToyRule::Kind::conflict, below(4), perhaps(), below(4), one_aspect()});
  }
  for (int package = 0; package < toy_packages; ++package) {
    if (below(3) == 0) rules.push_back({ToyRule::Kind::request, 0, {}, package, one_aspect()});
  }
  return rules;
}

class BruteForce : public Planning {
 protected:
  /// Writes the recipes, and gives the request.
  std::string set_up(const ToyRules& rules) {
    std::string specs = "p0";
    std::array<std::array<Strings, 2>, toy_packages> lists;
    for (const ToyRule& rule : rules) {
      if (rule.kind == ToyRule::Kind::request) {
        specs += " " + rule.spec();
      } else {
        lists[rule.owner][rule.kind == ToyRule::Kind::conflict].push_back(
            fmt::format(R"({{ spec = "{}", when = "{}", reason = "rule {}." }})", rule.spec(), rule.when.str(),
                        &rule - rules.data()));
      }
    }
    for (int package = 0; package < toy_packages; ++package) {
      recipe(fmt::format("p{}", package),
             fmt::format("depends = [{}]\nconflicts = [{}]\nprovides = [{}]\n[variants.x]\ndefault = false",
                         join(lists[package][0], ", "), join(lists[package][1], ", "), package >= 2 ? "\"v\"" : ""),
             {"1", "2", "3"});
    }
    return specs;
  }

  static void check_plan(const ToyRules& rules, const Plan& result, const ToyState& best) {
    ToyState state;
    unsigned present = 0;
    for (const Node& node : result.nodes) {
      const int package = node.name[1] - '0';
      present |= 1U << package;
      state.version[package] = std::stoi(node.version.str());
      state.x[package] = node.variants.at("x").contains("true");
      for (const Edge& edge : node.edges) {
        if (edge.virtual_name == "v") state.provider = edge.name[1] - '0';
      }
    }
    EXPECT_TRUE(toy_is_valid(rules, state));
    EXPECT_EQ(present, toy_closure(rules, state)[0] | 1U);
    EXPECT_EQ(state.version[0], best.version[0]);
    EXPECT_EQ(state.x[0], best.x[0]);
  }

  static void check_conflict(const ToyRules& rules, const Conflict& conflict) {
    const std::string text = conflict.error().what() + std::string("\n");
    ToyRules cited;
    ToyRules after_hint;
    ToyRules without_request;
    for (const ToyRule& rule : rules) {
      const bool is_request = rule.kind == ToyRule::Kind::request;
      if (contains(text, is_request ? rule.spec() + "\n" : fmt::format("rule {}.", &rule - rules.data()))) {
        cited.push_back(rule);
      }
      if (!is_request || !contains(conflict.hint, rule.concession() + " ")) after_hint.push_back(rule);
      if (!is_request) without_request.push_back(rule);
    }
    EXPECT_FALSE(toy_best(cited)) << text;
    EXPECT_EQ(toy_best(after_hint).has_value(), toy_best(without_request).has_value()) << text << conflict.hint;
  }
};

TEST_F(BruteForce, AgreesOnRandomCatalogs) {
  int plans = 0;
  constexpr int worlds = 120;
  for (int seed = 0; seed < worlds; ++seed) {
    std::mt19937 random(seed);
    const ToyRules rules = toy_world(random);
    const std::string specs = set_up(rules);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, specs));
    const std::optional<ToyState> best = toy_best(rules);
    const auto result = attempt(specs);
    ASSERT_EQ(std::holds_alternative<Plan>(result), best.has_value());
    best ? check_plan(rules, std::get<Plan>(result), *best) : check_conflict(rules, std::get<Conflict>(result));
    plans += best ? 1 : 0;
  }
  EXPECT_GT(plans, worlds / 4);
  EXPECT_LT(plans, worlds * 3 / 4);
}

/// Whether some setting of the variables 2 to 6 satisfies the clauses.
bool has_model_among_five(const std::vector<Literals>& clauses) {
  for (unsigned bits = 0; bits < 128; bits += 4) {
    const auto is_true = [&](Literal literal) { return ((bits >> std::abs(literal) & 1U) == 1U) == (literal > 0); };
    if (std::ranges::all_of(clauses, [&](const Literals& c) { return std::ranges::any_of(c, is_true); })) return true;
  }
  return false;
}

TEST(MinimalContradiction, HasNoRuleToSpare) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    Formula formula;
    for (int count = 0; count < 5; ++count) formula.variable();
    std::vector<Literals> clauses;
    while (has_model_among_five(clauses) || clauses.size() < 20) {
      const auto literal = [&] { return static_cast<int>(2 + random() % 5) * (random() % 2 == 0 ? 1 : -1); };
      const Literals& clause = clauses.emplace_back(Literals{literal(), literal()});
      formula.require_any({-formula.add_rule({.text = std::to_string(clauses.size() - 1)}), clause[0], clause[1]});
    }

    std::vector<Literals> core;
    for (const Rule& rule : minimal_contradiction(formula)) core.push_back(clauses.at(std::stoul(rule.text)));
    EXPECT_FALSE(has_model_among_five(core));
    for (size_t spared = 0; spared < core.size(); ++spared) {
      std::vector<Literals> rest = core;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(spared));
      EXPECT_TRUE(has_model_among_five(rest));
    }
  }
}

}  // namespace
}  // namespace cairn
