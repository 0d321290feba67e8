#include "cli/difference_report.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "impact/difference.hpp"
#include "plan/description.hpp"
#include "plan/part_names.hpp"

namespace cairn {
namespace {

constexpr size_t causes_shown = 6;

constexpr std::array difference_headings = {"Changed", "Changed only through a dependency",
                                            "Same package, new stack or module", "Added", "Removed"};

Strings cause_lines(const PackageDifference& package, bool in_full) {
  Strings lines = texts_of(package.causes, &Cause::text);
  Strings others = package.origins;
  if (!package.chain.empty()) {
    std::erase(others, package.chain.back());
    const std::string also = "; also " + first_few(others, in_full ? others.size() : 3);
    return {join(package.chain, " -> ") + ": " + lines.front() + (others.empty() ? "" : also)};
  }
  if (!in_full && lines.size() > causes_shown + 1) {
    lines[causes_shown] = fmt::format("and {} more; -v shows them", lines.size() - causes_shown);
    lines.resize(causes_shown + 1);
  }
  return lines;
}

Json build_json(const Node* node) {
  if (!node) return nullptr;
  return {{"version", node->version.str()}, {"hash", node->hash}, {"spec", spec_text_of(*node)}};
}

Json package_difference_json(const PackageDifference& package) {
  Json causes = Json::array();
  for (const Cause& cause : package.causes) causes.push_back({{"kind", name_of(cause.kind)}, {"text", cause.text}});
  Json first = causes.front();
  first["package"] = package.chain.empty() ? package.node().name : package.chain.back();
  first["chain"] = package.chain;
  return {{"name", package.node().name},
          {"change", name_of(package.kind)},
          {"old", build_json(package.before)},
          {"new", build_json(package.after)},
          {"action", package.after ? Json(name_of(package.after->action)) : Json()},
          {"first_cause", first},
          {"causes", package.chain.empty() ? causes : Json::array()},
          {"changed_dependencies", package.origins}};
}

std::string plan_difference_text(const Difference& difference, bool in_full) {
  if (difference.empty()) return "no differences\n";
  size_t width = 0;
  for (const PackageDifference& package : difference.packages) width = std::max(width, package.node().label().size());

  std::string text;
  const PackageDifference* previous = nullptr;
  for (const PackageDifference& package : difference.packages) {
    if (!previous || previous->kind != package.kind)
      text += fmt::format("{}:\n", difference_headings.at(static_cast<size_t>(package.kind)));
    previous = &package;
    const std::string start = fmt::format("  {:9}  {:{}}  ", package.after ? name_of(package.after->action) : "",
                                          package.node().label(), width);
    text += start + join(cause_lines(package, in_full), "\n" + std::string(start.size(), ' ')) + "\n";
  }
  for (const std::string& note : difference.notes) text += "note: " + note + "\n";
  return text + fmt::format("Unchanged: {}\n", difference.unchanged);
}

Json plan_difference_json(const Counterparts& pair) {
  const Difference difference = difference_between(pair);
  Json packages = Json::array();
  for (const PackageDifference& package : difference.packages) packages.push_back(package_difference_json(package));
  Json json = {{"packages", packages}, {"unchanged", difference.unchanged}, {"notes", difference.notes}};
  const std::string& partition = (pair.after ? pair.after : pair.before)->publication.partition.name;
  if (!partition.empty()) json["partition"] = partition;
  return json;
}

std::string heading_of(const Counterparts& pair, const Deployment& before, const Deployment& after) {
  if (!pair.after) return title_of(*pair.before, before) + " (removed)";
  return title_of(*pair.after, after) + (pair.before ? "" : " (added)");
}

}  // namespace

std::string difference_text(const Deployment& before, const Deployment& after, bool in_full) {
  const std::vector<Counterparts> pairs = counterparts_in(before, after);
  Strings sections;
  for (const Counterparts& pair : pairs) {
    const std::string heading = pairs.size() == 1 ? "" : fmt::format("== {} ==\n", heading_of(pair, before, after));
    sections.push_back(heading + plan_difference_text(difference_between(pair), in_full));
  }
  return join(sections, "\n");
}

Json difference_json(const Deployment& before, const Deployment& after) {
  const std::vector<Counterparts> pairs = counterparts_in(before, after);
  if (pairs.size() == 1) return plan_difference_json(pairs.front());
  Json plans = Json::array();
  for (const Counterparts& pair : pairs) {
    plans.push_back(plan_difference_json(pair));
    plans.back()["title"] = heading_of(pair, before, after);
  }
  return {{"plans", plans}};
}

}  // namespace cairn
