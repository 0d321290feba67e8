#include <algorithm>
#include <optional>

#include "solve/steps.hpp"

namespace cairn {
namespace {

using Concessions = std::vector<Rule>;

Question conceding(Question question, const Concessions& concessions) {
  for (const Rule& rule : concessions) {
    question.waived.insert(rule.key());
    std::erase_if(question.terms.list, [&](const Term& term) { return term.rule().key() == rule.key(); });
    if (!rule.asks.hash.empty()) question.terms.pinned.clear();
  }
  return question;
}

/// A change that leads to some other refusal is no remedy.
std::optional<std::variant<Plan, Contradiction>> answer_if_any(const Question& question) {
  try {
    return answer(question);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Plan> plan_if_any(const Question& question) {
  auto result = answer_if_any(question);
  if (!result || !std::holds_alternative<Plan>(*result)) return std::nullopt;
  return std::get<Plan>(std::move(*result));
}

/// The rules that the user can give up, in the order in which to try: the request's last words first.
Concessions possible_concessions(const Question& question, const Contradiction& contradiction) {
  // Nobody is helped by a plan for no GPU at all.
  const bool has_one_gpu = std::ranges::count_if(question.terms.list, [](const Term& term) {
                             return !term.asks.amdgpu_target.empty();
                           }) == 1;
  Concessions rules;
  for (const Rule::Origin origin : {Rule::Origin::request, Rule::Origin::site}) {
    for (auto rule = contradiction.rbegin(); rule != contradiction.rend(); ++rule) {
      if (rule->origin == origin && (rule->asks.amdgpu_target.empty() || !has_one_gpu)) rules.push_back(*rule);
    }
  }
  // The machine is what it is, so its target goes only if nothing else will do.
  std::stable_partition(rules.begin(), rules.end(), [](const Rule& rule) { return rule.asks.target.empty(); });
  return rules;
}

std::string concession_text(const Question& question, const Rule& rule) {
  if (rule.origin == Rule::Origin::site) return "remove the rule at " + rule.place.str();
  const auto is_on_same = [&](const Term& term) { return term.asks.name == rule.asks.name; };
  const bool is_dependency = rule.text.starts_with('^');
  PackageSpec aspect = rule.asks;
  aspect.name.clear();
  if (is_dependency && (aspect.str().empty() || std::ranges::count_if(question.terms.list, is_on_same) == 1)) {
    return "drop " + rule.text;
  }
  return fmt::format("drop {} from {}{}", aspect.str(), is_dependency ? "^" : "", rule.asks.name);
}

/// What has come in place of what the rule asked for.
std::string outcome_text(const Plan& plan, const Rule& rule) {
  const Node* asked = plan.find(rule.asks.name);
  const Node& node = asked ? *asked : plan.at(plan.roots.front());
  PackageSpec outcome;
  for (const Variants* variants : {&rule.asks.variants, &rule.asks.propagated}) {
    for (const auto& [name, values] : node.variants) {
      if (asked && variants->contains(name)) outcome.variants[name] = values.empty() ? Values{"none"} : values;
    }
  }
  if (!rule.asks.target.empty()) outcome.target = node.target;
  outcome.name = node.label();
  return outcome.str() + (rule.asks.compiler ? " %" + node.compiler.str() : "") + (node.untested ? " (untested)" : "");
}

std::string remedy_text(const Question& question, const Concessions& concessions, const Plan& plan) {
  Strings changes;
  Strings outcomes;
  for (const Rule& rule : concessions) {
    for (auto [list, text] :
         {std::pair(&changes, concession_text(question, rule)), {&outcomes, outcome_text(plan, rule)}}) {
      if (std::ranges::count(*list, text) == 0) list->push_back(text);
    }
  }
  return fmt::format("{} to get {}", join(changes, " and "), join(outcomes, " and "));
}

/// Newer releases from the nearest up, then older ones from the nearest down.
std::vector<Version> versions_around(const Recipe& recipe, const VersionSet& asked) {
  std::vector<Version> newer;
  std::vector<Version> older;
  bool passed = false;
  for (const VersionRule& rule : recipe.versions) {
    passed = passed || asked.contains(rule.version);
    if (!asked.contains(rule.version)) (passed ? older : newer).push_back(rule.version);
  }
  older.insert(older.begin(), newer.rbegin(), newer.rend());
  return older;
}

/// Names the compiler that has made a GPU target possible, unless the outcome does.
std::string device_compiler_text(const Plan& plan, const Rule& conceded) {
  for (const Node& node : plan.nodes) {
    if (!node.instructions.gpu.llvm || node.name == conceded.asks.name) continue;
    return fmt::format(", with {}{}", node.label(), node.untested ? " (untested)" : "");
  }
  return "";
}

std::string nearest_release_for(const Question& question, const Rule& rule, const std::string& processor) {
  const Recipe* recipe = question.catalog.find(rule.asks.name);
  if (!recipe || rule.origin != Rule::Origin::request || rule.asks.versions.is_any()) return "";
  for (const Version& version : versions_around(*recipe, rule.asks.versions)) {
    Question changed = question;
    for (Term& term : changed.terms.list) {
      if (term.rule().key() == rule.key()) term.asks.versions = VersionSet::exactly(version);
    }
    if (const auto plan = plan_if_any(changed)) {
      return fmt::format("the nearest release that has {} is {}", processor,
                         outcome_text(*plan, rule) + device_compiler_text(*plan, rule));
    }
  }
  return "";
}

/// For several conflicts at once: gives up one rule of each, then takes back those that prove needless.
std::string joint_remedy(const Question& question, Contradiction contradiction) {
  Concessions concessions;
  while (true) {
    const Concessions possible = possible_concessions(conceding(question, concessions), contradiction);
    if (possible.empty()) return "";
    concessions.push_back(possible.front());
    auto result = answer_if_any(conceding(question, concessions));
    if (!result) return "";
    if (std::holds_alternative<Plan>(*result)) break;
    contradiction = std::get<Contradiction>(std::move(*result));
  }
  for (size_t index = concessions.size(); index-- > 0;) {
    Concessions fewer = concessions;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
    if (plan_if_any(conceding(question, fewer))) concessions = fewer;
  }
  return remedy_text(question, concessions, std::get<Plan>(answer(conceding(question, concessions))));
}

}  // namespace

Contradiction gpu_limits_in(Contradiction contradiction) {
  std::erase_if(contradiction, [](const Rule& rule) {
    return rule.origin != Rule::Origin::recipe || rule.headline.empty() || rule.asks.amdgpu_target.empty();
  });
  return contradiction;
}

std::string find_remedy(const Question& question, const Contradiction& contradiction) {
  const Concessions possible = possible_concessions(question, contradiction);
  const Contradiction limits = gpu_limits_in(contradiction);
  for (const Rule& rule : limits.empty() ? Concessions{} : possible) {
    std::string text = nearest_release_for(question, rule, limits.front().asks.amdgpu_target);
    if (!text.empty()) return text;
  }
  for (const Rule& rule : possible) {
    const auto plan = plan_if_any(conceding(question, {rule}));
    if (!plan) continue;
    const bool keeps_target = !limits.empty() && rule.asks.amdgpu_target.empty();
    return remedy_text(question, {rule}, *plan) + (keeps_target ? device_compiler_text(*plan, rule) : "");
  }
  return joint_remedy(question, contradiction);
}

}  // namespace cairn
