#include "cli/impact_request.hpp"

#include "cli/context.hpp"
#include "impact/analysis.hpp"

namespace cairn {
namespace {

void require_some_concern(const Change& change, const std::vector<Plan>& plans) {
  Strings names;
  for (const Plan& plan : plans) {
    for (const Node& node : plan.nodes) {
      if (change.concerns(plan, node)) return;
      names.push_back(node.name);
    }
  }
  const std::string nearest = suggestion(change.spec.name, names);
  throw failure("the change '{}' concerns no package of the plan", change.str())
      .with_hint(nearest.empty() || change.spec.name.empty()
                     ? "'cairn plan SPEC' lists the packages and their variants; '!NAME' removes a package"
                     : nearest);
}

}  // namespace

std::vector<Impact> impacts_from(const std::vector<Plan>& plans, const Strings& changes, Context& context) {
  std::vector<Change> parsed;
  for (const std::string& text : changes) {
    for (const Change& change : Change::parse(text)) {
      require_some_concern(change, plans);
      parsed.push_back(change);
    }
  }
  std::vector<Impact> impacts;
  impacts.reserve(plans.size());
  for (const Plan& plan : plans) impacts.push_back(plan_impact(plan, parsed, context.site()));
  return impacts;
}

Impact impact_from(const Plan& plan, const Strings& changes, Context& context) {
  return impacts_from({plan}, changes, context).front();
}

}  // namespace cairn
