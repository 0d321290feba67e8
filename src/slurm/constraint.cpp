#include "slurm/constraint.hpp"

#include <algorithm>
#include <vector>

namespace cairn {
namespace {

/// What has been read of a pair of brackets. `&` binds no tighter than `|`: Slurm works from left to right.
struct ConstraintGroup {
  bool holds = true;
  bool next_is_alternative = false;

  void add(bool operand) { holds = next_is_alternative ? holds || operand : holds && operand; }
};

}  // namespace

bool meets_constraint(const Strings& features, std::string_view constraint) {
  std::vector<ConstraintGroup> open(1);
  for (size_t at = 0; at < constraint.size();) {
    const char mark = constraint[at];
    const size_t end = constraint.find_first_of("&,|()[]", at);
    if (end != at) {
      // A count, as in `gpu*2` or `(a&b)*2`, says nothing of one node.
      const std::string_view term = constraint.substr(at, end - at);
      const std::string_view feature = trim(term.substr(0, term.find('*')));
      if (!feature.empty()) open.back().add(std::ranges::count(features, feature) > 0);
    } else if (mark == '(' || mark == '[') {
      open.emplace_back();
    } else if (mark != ')' && mark != ']') {
      open.back().next_is_alternative = mark == '|';
    } else if (open.size() > 1) {
      const bool holds = open.back().holds;
      open.pop_back();
      open.back().add(holds);
    }
    at = std::max(end, at + 1);
  }
  return open.back().holds;
}

}  // namespace cairn
