#include "impact/impact_report.hpp"

namespace cairn {
namespace {

std::string_view basis_name(const Evidence& evidence) { return evidence.measured ? "measured" : "inferred"; }

std::string impact_title(const Impact& impact) {
  const std::string changes = impact.changes.empty() ? "no difference from the plan" : join(impact.changes, ", ");
  return "With " + changes + (impact.target.empty() ? "" : ", on " + impact.target);
}

std::string verdict_tally(const Impact& impact) {
  const auto count = [&](Verdict verdict) { return std::ranges::count(impact.items, verdict, &ImpactItem::verdict); };
  return fmt::format("breaks: {}, loses a feature: {}, unaffected: {}", count(Verdict::breaks),
                     count(Verdict::loses_feature), count(Verdict::unaffected));
}

/// The unaffected files of a tree are only counted.
bool is_worth_listing(const ImpactItem& item) { return item.verdict != Verdict::unaffected || !item.evidence.empty(); }

std::string markdown_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (contains("\\`*_[]<>|~&#@$", {&c, 1})) escaped += '\\';
    escaped += c == '\n' || c == '\r' ? ' ' : c;
  }
  return replace_all(escaped, " -\\> ", " → ");
}

std::string markdown_section(const Impact& impact) {
  const bool packages = !impact.target.empty();
  std::string table = packages ? "| package | verdict | rebuild | loses |\n|---|---|---|---|\n"
                               : "| file | verdict | loses |\n|---|---|---|\n";
  std::string details;
  for (const ImpactItem& item : impact.items) {
    if (!is_worth_listing(item)) continue;
    table += fmt::format("| {} | {} |{} {} |\n", markdown_escaped(item.name), name_of(item.verdict),
                         !packages      ? ""
                         : item.rebuild ? " yes |"
                                        : " no |",
                         markdown_escaped(join(item.lost, "; ")));
    details += "\n### " + markdown_escaped(item.name) + "\n\n";
    for (const Evidence& evidence : item.evidence) {
      details += fmt::format("- {} time, {}: {}\n", name_of(evidence.level), basis_name(evidence),
                             markdown_escaped(evidence.text));
    }
  }
  if (!impact.dead_features.empty()) details += "\n### Dead features\n\n";
  for (const DeadFeature& dead : impact.dead_features) {
    details += fmt::format("- {}: {}\n", markdown_escaped(dead.package), markdown_escaped(dead.text));
  }
  return fmt::format("## {}\n\n{}\n\n{}{}", markdown_escaped(impact_title(impact)), verdict_tally(impact), table,
                     details);
}

std::string text_section(const Impact& impact) {
  std::string text = impact_title(impact) + ":\n";
  for (const ImpactItem& item : impact.items) {
    if (!is_worth_listing(item)) continue;
    text += fmt::format("{}: {}{}\n", item.name, name_of(item.verdict), item.rebuild ? ", must be rebuilt" : "");
    for (const std::string& loss : item.lost) text += "  loses " + loss + "\n";
    for (const Evidence& evidence : item.evidence) {
      text += fmt::format("  {:<5} {}  {}\n", name_of(evidence.level), basis_name(evidence), evidence.text);
    }
  }
  if (!impact.dead_features.empty()) text += "Dead features:\n";
  for (const DeadFeature& dead : impact.dead_features) text += fmt::format("  {}: {}\n", dead.package, dead.text);
  return text + verdict_tally(impact) + "\n";
}

Json item_json(const ImpactItem& item, const std::string& target) {
  Json evidence = Json::array();
  for (const Evidence& each : item.evidence) {
    evidence.push_back({{"level", name_of(each.level)}, {"basis", basis_name(each)}, {"text", each.text}});
  }
  Json json = {{"name", item.name}, {"verdict", name_of(item.verdict)}, {"evidence", evidence}, {"loses", item.lost}};
  if (!target.empty()) json.update({{"rebuild", item.rebuild}, {"target", target}});
  return json;
}

std::string each_section(const std::vector<Impact>& impacts, std::string (*section)(const Impact&)) {
  return join(texts_of(impacts, section), "\n");
}

}  // namespace

std::string impact_text(const std::vector<Impact>& impacts) { return each_section(impacts, text_section); }

std::string impact_markdown(const std::vector<Impact>& impacts) {
  return each_section(impacts, markdown_section) +
         "\nMeasured evidence was read from installed files and kept build logs. The rest is inferred.\n";
}

Json impact_json(const std::vector<Impact>& impacts) {
  Json changes = Json::array();
  Json items = Json::array();
  Json dead_features = Json::array();
  for (const Impact& impact : impacts) {
    for (const std::string& change : impact.changes) changes.push_back({{"text", change}, {"target", impact.target}});
    for (const ImpactItem& item : impact.items) {
      if (is_worth_listing(item)) items.push_back(item_json(item, impact.target));
    }
    for (const DeadFeature& dead : impact.dead_features) {
      dead_features.push_back({{"name", dead.package}, {"text", dead.text}, {"target", impact.target}});
    }
  }
  return {{"changes", changes}, {"items", items}, {"dead_features", dead_features}};
}

}  // namespace cairn
