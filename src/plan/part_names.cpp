#include "plan/part_names.hpp"

#include <algorithm>

namespace cairn {

std::string wanted_module(const DeploymentPart& part, const std::string& root) {
  const std::string suffix = part.publication.suffix_of(root);
  return root + "/" + part.plan.at(root).version.str() + (suffix.empty() ? "" : "-" + suffix);
}

std::string title_of(const DeploymentPart& part, const Deployment& deployment) {
  const std::string& partition = part.publication.partition.name;
  const auto is_in_it = [&](const DeploymentPart& other) { return other.publication.partition.name == partition; };
  Strings words;
  if (!partition.empty()) words.push_back(partition);
  if (partition.empty() || std::ranges::count_if(deployment, is_in_it) > 1) {
    for (const std::string& root : part.plan.roots) words.push_back(wanted_module(part, root));
  }
  return join(words, ", ");
}

}  // namespace cairn
