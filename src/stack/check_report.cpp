#include "stack/check_report.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <utility>

#include <sys/utsname.h>

#include "stack/check_export.hpp"

namespace cairn {
namespace {

/// Only variables that choose devices or libraries: the rest of an environment may hold secrets.
std::string host_account(const Host& host) {
  utsname system{};
  uname(&system);
  std::string text = fmt::format("host: {} {}, {}\nAMD GPUs: {}\n", system.sysname, system.release, host.cpu_target,
                                 host.gpus.empty() ? "none" : format_gpu_targets(host.gpus));
  for (const auto& [name, value] : host.environment) {
    if (any_glob_matches({"*_VISIBLE_DEVICES", "LD_*", "LOADEDMODULES"}, name)) {
      text += fmt::format("{}={}\n", name, value);
    }
  }
  return text;
}

/// A package is committed only after its audit, so the record of a build is all that a tested mark needs.
std::string untested_builds(const Store& store, const Plan& plan) {
  const Prefixes prefixes = store.prefixes(plan);
  const auto sources_in = [](const Json& evidence) {
    std::string lines;
    for (const auto& source : evidence.at("build").at("sources").items()) {
      lines += fmt::format("    {} {}\n", source.key(), source.value().get<std::string>());
    }
    return lines;
  };
  std::string text;
  for (const Node& node : plan.nodes) {
    if (!node.untested) continue;
    const auto sources = read_unless_damaged(evidence_file_of(prefixes.at(node.name)), sources_in);
    if (sources) text += fmt::format("  {} /{}\n{}", node.label(), short_hash(node.hash), *sources);
  }
  return text.empty() ? "" : "\nmarked untested, but built to the end and audited:\n" + text;
}

std::string passing_packages(const Plan& plan, const std::vector<CheckResult>& results, const std::string& gpu) {
  std::map<std::string, bool> passed;
  for (const CheckResult& result : results) {
    const auto entry = passed.try_emplace(result.name.substr(0, result.name.find('/')), true).first;
    if (result.verdict != CheckResult::Verdict::passed) entry->second = false;
  }
  Strings labels;
  for (const auto& [name, all] : passed) {
    if (all) labels.push_back(plan.at(name).label());
  }
  if (gpu.empty() || labels.empty()) return "";
  return fmt::format("\npassed all their checks on {}: {}\n", gpu, join(labels, ", "));
}

/// A user called `roc` leaves `rocm` alone.
std::string replace_word(std::string text, const std::string& word, const std::string& replacement) {
  if (word.empty() || word == "/") return text;
  const auto is_in_word = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at]));
  };
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    const bool continues_one = at > 0 && is_in_word(at) && is_in_word(at - 1);
    if (continues_one || is_in_word(at + word.size())) continue;
    text.replace(at, word.size(), replacement);
    at += replacement.size() - 1;
  }
  return text;
}

std::string without_names(std::string text, const Site& site) {
  const auto variable = [&](const std::string& name) { return value_of(site.host.environment, name); };
  std::vector<std::pair<std::string, std::string>> names = {
      {site.root.string(), "$ROOT"},
      {site.stage.string(), "$STAGE"},
      {variable("HOME"), "$HOME"},
      {variable("USER"), "$USER"},
      {variable("LOGNAME"), "$USER"},
      {site.host.name, "$HOST"},
      {site.host.name.substr(0, site.host.name.find('.')), "$HOST"}};
  for (const fs::path& upstream : site.upstreams) names.emplace_back(upstream.string(), "$UPSTREAM");
  // The root may lie in the home directory, whose path holds the user's name.
  std::ranges::stable_sort(names, std::greater(), [](const auto& name) { return name.first.size(); });
  for (const auto& [name, replacement] : names) text = replace_word(std::move(text), name, replacement);
  return text;
}

}  // namespace

std::string check_report(const Site& site, const Stack& stack, const std::vector<CheckResult>& results,
                         const std::string& virtual_gpu) {
  const Plan plan = recorded_plan(stack.tree);
  std::string text = fmt::format("{}: {}\n\n{}\n{}", time_stamp(), check_tally(results, virtual_gpu),
                                 host_account(site.host), stack_account(stack));
  text += untested_builds(Store(site), plan);
  text += passing_packages(plan, results, virtual_gpu.empty() ? format_gpu_targets(site.host.gpus) : virtual_gpu);
  for (const CheckResult& result : results) {
    text += fmt::format("\n== {}: {}{}{}\n{}", result.name, name_of(result.verdict), result.detail.empty() ? "" : ": ",
                        result.detail, result.transcript);
  }
  return without_names(std::move(text), site);
}

}  // namespace cairn
