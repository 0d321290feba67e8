#include "impact/adjustment.hpp"

#include <algorithm>

#include "recipe/resolve.hpp"
#include "solve/wording.hpp"
#include "target/cpu_target.hpp"

namespace cairn {
namespace {

bool condition_holds(const Plan& plan, const Node& node, Spec condition) {
  // In a recipe, a family stands for each of its CPUs.
  Strings targets = split(condition.root.target, ",");
  for (std::string& target : targets) {
    if (!contains(target, ":") && cpu_target_named(target).family == target) target += ":";
  }
  condition.root.target = join(targets, ",");
  return satisfies(plan, node, condition);
}

bool edge_serves(const Edge& edge, const DependencyRule& rule) {
  return edge.name == rule.spec.root.name || edge.virtual_name == rule.spec.root.name;
}

struct BrokenRule {
  std::string text;
  Variants causes;  ///< The package's own choices under which the rule counts.
};

std::string word_rule(const std::string& statement, const Spec& when, const std::string& reason, const Place& place) {
  const std::string file = fs::path(place.file).parent_path().filename() / fs::path(place.file).filename();
  return fmt::format("{} ({}:{})", qualified(statement, when, reason), file, place.line);
}

class Adjuster {
 public:
  Adjuster(PlanChange& plans, Node& node, const Recipe& recipe)
      : plans_(plans), old_(plans.before.at(node.name)), node_(node), recipe_(recipe) {}

  Adjustment run() {
    Adjustment result;
    while (result.possible) {
      while (drop_an_unavailable_feature()) continue;
      drop_unused_edges();
      const std::vector<BrokenRule> broken = broken_rules();
      if (broken.empty()) break;
      // The most general rule first: what it takes away often settles the others.
      const BrokenRule rule = std::ranges::min(broken, {}, [](const BrokenRule& each) { return each.causes.size(); });
      result.reasons.push_back(rule.text);
      result.possible = give_up_one_of(rule.causes);
    }
    node_.instructions = resolve(recipe_, node_.version, node_.variants, [&](const Spec& when) { return holds(when); });
    return result;
  }

 private:
  bool holds(const Spec& condition) const { return condition_holds(plans_.after, node_, condition); }
  bool held(const Spec& condition) const { return condition_holds(plans_.before, old_, condition); }

  bool drop_an_unavailable_feature() {
    for (const VariantRule& variant : recipe_.variants) {
      if (!node_.variants.contains(variant.name)) continue;
      if (held(variant.when) && !holds(variant.when)) return node_.variants.erase(variant.name) > 0;
      for (const FeatureRule& feature : variant.features) {
        const bool lapsed = feature.available && held(*feature.available) && !holds(*feature.available);
        if (lapsed && give_up(variant.name, feature.value)) return true;
      }
    }
    return false;
  }

  /// An edge that no rule names supplies a build tool, and stays.
  void drop_unused_edges() {
    std::vector<Edge> kept = node_.edges;
    std::erase_if(kept, [&](const Edge& edge) {
      const auto names = [&](const DependencyRule& rule) { return edge_serves(edge, rule); };
      const auto wants = [&](const DependencyRule& rule) { return names(rule) && holds(rule.when); };
      return std::ranges::any_of(recipe_.dependencies, names) && std::ranges::none_of(recipe_.dependencies, wants);
    });
    node_.edges = std::move(kept);
  }

  std::vector<BrokenRule> broken_rules() const {
    std::vector<BrokenRule> broken;
    for (const Edge& edge : node_.edges) add_broken_dependencies(edge, broken);
    for (const ConflictRule& rule : recipe_.conflicts) {
      if (!holds(rule.when) || !holds(rule.spec) || (held(rule.when) && held(rule.spec))) continue;
      broken.push_back({word_rule("it conflicts with " + rule.spec.str(), rule.when, rule.reason, rule.place),
                        rule.when.root.variants});
      broken.back().causes.insert(rule.spec.root.variants.begin(), rule.spec.root.variants.end());
    }
    for (const ConflictRule& rule : recipe_.requirements) {
      if (!holds(rule.when) || holds(rule.spec) || !held(rule.spec)) continue;
      broken.push_back(
          {word_rule("it requires " + rule.spec.str(), rule.when, rule.reason, rule.place), rule.when.root.variants});
    }
    return broken;
  }

  void add_broken_dependencies(const Edge& edge, std::vector<BrokenRule>& broken) const {
    const Node& was = plans_.before.at(edge.name);
    const Node& is = plans_.after.at(edge.name);
    const bool gone = plans_.gone.contains(edge.name);
    const size_t earlier = broken.size();
    for (const DependencyRule& rule : recipe_.dependencies) {
      if (!edge_serves(edge, rule) || !holds(rule.when)) continue;
      const std::string text = "it depends on " + rule.spec.str();
      if (gone || (condition_holds(plans_.before, was, rule.spec) && !condition_holds(plans_.after, is, rule.spec))) {
        broken.push_back({word_rule(text, rule.when, rule.reason, rule.place), rule.when.root.variants});
      }
      for (const std::string& name : rule.forward) {
        const auto own = node_.variants.find(name);
        if (own == node_.variants.end() || !is.variants.contains(name) || is.variants.at(name) == own->second) continue;
        if (!was.variants.contains(name) || was.variants.at(name) == is.variants.at(name)) continue;
        broken.push_back({word_rule(text + " with its own " + name, rule.when, rule.reason, rule.place), {*own}});
      }
    }
    if (gone && broken.size() == earlier) broken.push_back({"it needs " + edge.name + " to build", {}});
  }

  /// A switch is given up sooner than a value, which tends to be a whole back end.
  bool give_up_one_of(const Variants& causes) {
    for (const bool switches : {true, false}) {
      for (const auto& [name, values] : causes) {
        for (const std::string& value : values) {
          if ((value == "true") == switches && give_up(name, value)) return true;
        }
      }
    }
    return false;
  }

  bool give_up(const std::string& name, const std::string& value) {
    const VariantRule* variant = recipe_.find_variant(name);
    const auto own = node_.variants.find(name);
    if (variant == nullptr || own == node_.variants.end() || !own->second.contains(value)) return false;
    if (variant->kind == VariantRule::Kind::multi) return own->second.erase(value) > 0;
    if (value == "false") return false;
    given_up_.emplace(name, value);
    for (const std::string& other : variant->values()) {
      if (given_up_.contains({name, other})) continue;
      own->second = {other};
      return true;
    }
    return false;
  }

  const PlanChange& plans_;
  const Node& old_;
  Node& node_;
  const Recipe& recipe_;
  std::set<std::pair<std::string, std::string>> given_up_;
};

}  // namespace

Adjustment adjust_to_change(PlanChange& plans, Node& node, const Recipe& recipe) {
  return Adjuster(plans, node, recipe).run();
}

}  // namespace cairn
