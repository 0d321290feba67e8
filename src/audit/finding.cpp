#include "audit/finding.hpp"

#include <map>

namespace cairn {

std::string Finding::str() const {
  return fmt::format("{}: {} [{}]\n  expected: {}\n  fix: {}\n", subject, problem, name_of(check), expected, fix);
}

Json Finding::json() const {
  return {{"check", name_of(check)}, {"subject", subject}, {"problem", problem}, {"expected", expected}, {"fix", fix}};
}

std::string format_findings(const Findings& findings) {
  constexpr size_t most_of_a_kind = 20;
  std::string text;
  std::map<std::string, size_t> counts;
  for (const Finding& finding : findings) {
    if (++counts[name_of(finding.check)] <= most_of_a_kind) text += finding.str();
  }
  for (const auto& [check, count] : counts) {
    if (count > most_of_a_kind) text += fmt::format("and {} more of the kind [{}]\n", count - most_of_a_kind, check);
  }
  return text;
}

Json findings_json(const Findings& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) list.push_back(finding.json());
  return list;
}

}  // namespace cairn
