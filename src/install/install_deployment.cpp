#include "install/install_deployment.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "install/preflight.hpp"

namespace cairn {
namespace {

std::string partitions_in_words(const DistinctPlan& distinct) {
  Strings names;
  for (const Publication& publication : distinct.publications) {
    if (!publication.partition.name.empty()) names.push_back(publication.partition.name);
  }
  return names.empty() ? "" : "partition " + join(names, ", ");
}

/// `--only` may name packages that just some of the plans have.
std::vector<DistinctPlan> plans_with_work(const Deployment& deployment, const InstallOptions& options) {
  std::vector<DistinctPlan> plans = distinct_plans(deployment, options.site);
  for (const std::string& name : options.only) {
    const auto has_it = [&](const DistinctPlan& distinct) { return distinct.plan.find(name) != nullptr; };
    if (std::ranges::none_of(plans, has_it)) throw failure("--only names {}, which is not in the plan", name);
  }
  std::erase_if(plans, [&](const DistinctPlan& distinct) {
    const auto is_in_it = [&](const std::string& name) { return distinct.plan.find(name) != nullptr; };
    return !options.only.empty() && std::ranges::none_of(options.only, is_in_it);
  });
  return plans;
}

InstallOptions options_for(const DistinctPlan& distinct, InstallOptions options) {
  options.publications = distinct.publications;
  std::erase_if(options.only, [&](const std::string& name) { return distinct.plan.find(name) == nullptr; });
  return options;
}

InstallResult install_one(const DistinctPlan& distinct, const InstallOptions& options, Executor& executor) {
  const std::string partitions = partitions_in_words(distinct);
  if (!partitions.empty() && !pending_nodes(distinct.plan).empty()) options.report({.text = partitions + ":"});
  InstallResult result;
  try {
    result = install(distinct.plan, options_for(distinct, options), executor);
  } catch (const Error& error) {
    result.failure = error;
  }
  if (result.failure && !partitions.empty()) result.failure = result.failure->during(partitions);
  return result;
}

}  // namespace

std::vector<DistinctPlan> distinct_plans(const Deployment& deployment, const Site& site) {
  std::vector<DistinctPlan> plans;
  for (const DeploymentPart& part : deployment) {
    const auto name = [&](const DistinctPlan& distinct) { return install_name(distinct.plan, site); };
    const auto same = std::ranges::find(plans, install_name(part.plan, site), name);
    (same == plans.end() ? plans.emplace_back(DistinctPlan{part.plan}) : *same)
        .publications.push_back(part.publication);
  }
  return plans;
}

InstallResult install_deployment(const Deployment& deployment, const InstallOptions& options,
                                 const MakeExecutor& make_executor, Overlap overlap) {
  const std::vector<DistinctPlan> plans = plans_with_work(deployment, options);
  // The last plan may start hours from now.
  for (const DistinctPlan& distinct : plans) {
    if (!options.untested)
      refuse_untested(pending_nodes(distinct.plan, options_for(distinct, options).only), options.site);
  }

  std::atomic<bool> has_failed = false;
  std::vector<std::future<InstallResult>> results;
  const auto policy = overlap == Overlap::none || plans.size() == 1 ? std::launch::deferred : std::launch::async;
  for (const DistinctPlan& distinct : plans) {
    const auto work = [&] {
      if (options.stop.stop_requested() || (has_failed && !options.keep_going)) return InstallResult();
      InstallResult result = install_one(distinct, options, *make_executor(distinct));
      if (result.failure) has_failed = true;
      return result;
    };
    results.push_back(std::async(policy, work));
  }

  InstallResult whole{.was_installed = true};
  for (std::future<InstallResult>& future : results) {
    const InstallResult result = future.get();
    append(whole.stacks, result.stacks);
    whole.was_installed = whole.was_installed && result.was_installed;
    if (result.failure && whole.failure) options.report({.text = whole.failure->str()});
    if (result.failure) whole.failure = result.failure;
  }
  return whole;
}

}  // namespace cairn
