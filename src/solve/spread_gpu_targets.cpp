
#include "site/policy.hpp"
#include "solve/steps.hpp"

namespace cairn {
namespace {

/// A list of targets that holds for one package and its dependencies.
struct GpuRequest {
  Candidate* top = nullptr;
  std::string list;
  Rule rule;  ///< Empty for a term, which has its own.
};

using GpuField = std::string PackageSpec::*;

std::optional<GpuRequest> site_gpu_wish(const Question& question, const std::string& name, GpuField field) {
  for (const Spec* spec : preferences_for(question.site, name)) {
    const std::string& list = spec->root.*field;
    if (list.empty()) continue;
    GpuRequest wish{.list = "upstream", .rule = {.origin = Rule::Origin::machine, .place = spec->place}};
    try {
      if (!is_upstream_list(list)) wish.list = format_gpu_targets(parse_gpu_targets(list, question.site.host.gpus));
    } catch (const Error& error) {
      throw error.at(spec->place);
    }
    return wish;
  }
  return std::nullopt;
}

/// For a root that has no list of its own: those of the other roots, or of the `^` parts, or the site's, or the host's.
GpuRequest fallback_gpu_wish(const Question& question, const Candidate& root, GpuField field) {
  for (const bool on_roots : {true, false}) {
    Strings lists;
    for (const Term& term : question.terms.list) {
      if (term.is_on_root() == on_roots && !(term.asks.*field).empty()) lists.push_back(term.asks.*field);
    }
    if (!lists.empty()) return {.list = join(lists, ",")};
  }
  for (const std::string& name : {root.name, std::string("all")}) {
    if (const auto wish = site_gpu_wish(question, name, field)) return *wish;
  }
  GpuTargets local = question.site.host.gpus;
  for (const auto& [name, package] : question.terms.pinned) {
    if (!package.gpu_targets.empty()) local = package.gpu_targets;
  }
  return {.list = format_gpu_targets(local), .rule = {.origin = Rule::Origin::machine, .place = {"this host"}}};
}

std::vector<GpuRequest> gpu_preferences(const Problem& problem, GpuField field) {
  std::vector<GpuRequest> preferences;
  for (Candidate* package : problem.candidates) {
    for (const Term* term : package->terms) {
      if (!(term->asks.*field).empty()) preferences.push_back({package, term->asks.*field});
    }
    if (package->is_root && !package->requested(field)) {
      preferences.push_back(fallback_gpu_wish(problem.question, *package, field));
      preferences.back().top = package;
    }
  }
  return preferences;
}

/// The words of all the lists that reach each package.
std::map<Candidate*, std::set<std::string>> spread_gpu_preferences(const std::vector<GpuRequest>& preferences) {
  std::map<Candidate*, std::set<std::string>> words;
  for (const GpuRequest& wish : preferences) {
    const Strings list = split(wish.list, ",");
    if (list.empty()) continue;
    for (Candidate* package : reachable_from(*wish.top)) words[package].insert(list.begin(), list.end());
  }
  return words;
}

GpuTargets joint_gpu_targets(std::set<std::string> words, const Request& request) {
  words.erase("upstream");
  if (words.empty()) return {};
  const GpuTargets targets = parse_gpu_targets(join(words, ","));
  return request.merge_xnack ? merge_gpu_modes(targets) : targets;
}

}  // namespace

void spread_gpu_targets(Problem& problem) {
  const Request& request = problem.question.request;
  const std::vector<GpuRequest> preferences = gpu_preferences(problem, &PackageSpec::amdgpu_target);

  // One literal for each processor: modes have no bearing on what is supported.
  std::map<std::string, Literal> wanted;
  std::set<std::string> on_roots;
  for (const GpuRequest& wish : preferences) {
    for (const std::string& word : split(wish.list, ",")) {
      if (wish.top->is_root) on_roots.insert(word);
      if (word == "upstream") continue;
      const auto [entry, is_new] = wanted.try_emplace(GpuTarget::parse(word).processor());
      if (is_new) entry->second = problem.formula.variable(true);
      if (wish.rule.place.file.empty()) continue;
      Rule rule = wish.rule;
      rule.text = "amdgpu_target=" + word;
      problem.formula.imply({problem.state(std::move(rule))}, entry->second);
    }
  }
  problem.default_gpu_targets = joint_gpu_targets(on_roots, request);
  for (const Term& term : problem.question.terms.list) {
    if (term.asks.amdgpu_target.empty() || term.asks.amdgpu_target == "upstream") continue;
    const auto entry = wanted.find(GpuTarget::parse(term.asks.amdgpu_target).processor());
    if (entry != wanted.end()) problem.formula.imply({problem.state(term.rule())}, entry->second);
  }

  for (const auto& [package, words] : spread_gpu_preferences(preferences)) {
    package->wants_upstream_targets = words.contains("upstream");
    for (const GpuTarget& target : joint_gpu_targets(words, request)) {
      package->gpu_targets.push_back({target, wanted.at(target.processor())});
    }
  }
  for (const auto& [package, words] : spread_gpu_preferences(gpu_preferences(problem, &PackageSpec::test_target))) {
    package->test_targets = joint_gpu_targets(words, request);
  }
}

}  // namespace cairn
