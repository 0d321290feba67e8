#include "slurm/accounting.hpp"

#include <algorithm>
#include <optional>

#include <pwd.h>
#include <unistd.h>

#include "base/error.hpp"

namespace cairn {
namespace {

/// Empty if none has that value.
SlurmRecord record_with(const SlurmRecords& records, const SlurmRecord& wanted) {
  const auto found =
      std::ranges::find_if(records, [&](const SlurmRecord& record) { return std::ranges::includes(record, wanted); });
  return found == records.end() ? SlurmRecord() : *found;
}

std::string login_name() {
  const passwd* user = getpwuid(getuid());
  if (!user) throw failure("user {} has no name", getuid());
  return user->pw_name;
}

/// One resource of a list such as `cpu=4,mem=6G`.
std::optional<long> amount_in(const std::string& list, const std::string& resource) {
  for (const std::string& item : split(list, ",")) {
    if (!item.starts_with(resource + "=")) continue;
    const std::string amount = item.substr(resource.size() + 1);
    if (const auto count = parse_slurm_count(amount); count || resource != "mem") return count;
    return amount.ends_with('P') ? SlurmLimits::none : static_cast<long>(parse_size(amount) / mebibyte);
  }
  return std::nullopt;
}

/// The records that may limit a job. Of each limit, the first that is set counts, even if a later one is tighter.
struct LimitHierarchy {
  SlurmRecords levels;

  std::optional<long> first(const std::string& column, const auto& parse) const {
    for (const SlurmRecord& level : levels) {
      if (const auto limit = parse(value_of(level, column))) return *limit;
    }
    return std::nullopt;
  }

  std::optional<long> first_amount(const std::string& column, const std::string& resource) const {
    return first(column, [&](const std::string& list) { return amount_in(list, resource); });
  }

  void narrow(SlurmLimits& limits) const {
    constexpr long none = SlurmLimits::none;
    for (const char* column : {"MaxTRESPerJob", "MaxTRESPerNode", "MaxTRESPerUser", "MaxTRESPerAccount", "GrpTRES"}) {
      lower_to(limits.cores, std::max(1L, first_amount(column, "cpu").value_or(none)));
      limits.cap_memory(first_amount(column, "mem").value_or(none));
    }
    for (const char* column : {"MaxSubmitJobs", "MaxSubmitJobsPerUser", "MaxSubmitJobsPerAccount", "GrpSubmitJobs"})
      lower_to(limits.jobs, std::max(1L, first(column, parse_slurm_count).value_or(none)));
    lower_to(limits.minutes, first("MaxWall", parse_slurm_minutes).value_or(none));
    lower_to(limits.core_minutes, first_amount("MaxTRESMinsPerJob", "cpu").value_or(none));
    limits.fewest_cores = std::max(limits.fewest_cores, first_amount("MinTRESPerJob", "cpu").value_or(1));
  }
};

std::string default_qos(const SlurmRecord& association) {
  const Strings allowed = split(value_of(association, "QOS"), ",");
  const std::string named = value_of(association, "DefaultQOS");
  return !named.empty() ? named : allowed.size() == 1 ? allowed.front() : "normal";
}

SlurmRecords associations_of_account(const SlurmClient& client, const std::string& cluster, std::string account) {
  if (account.empty()) {
    const SlurmRecords users = client.accounting({"user", login_name(), "cluster=" + cluster}, {"DefaultAccount"});
    account = users.empty() ? "" : value_of(users.front(), "DefaultAccount");
  }
  if (account.empty()) return {};
  return client.accounting({"associations", "cluster=" + cluster, "account=" + account},
                           {"User", "Partition", "DefaultQOS", "QOS", "MaxTRESPerJob", "MaxTRESPerNode", "GrpTRES",
                            "MaxTRESMinsPerJob", "MaxWall", "MaxSubmitJobs", "GrpSubmitJobs"});
}

}  // namespace

void narrow_to_accounting(SlurmLimits& limits, const SlurmClient& client, const SlurmRecord& config,
                          const SlurmRecord& partition, const SbatchOptions& options, const Report& report) try {
  if (!contains(value_of(config, "AccountingStorageEnforce"), "limits")) return;
  // The database keeps names in lower case.
  const SlurmRecords associations =
      associations_of_account(client, value_of(config, "ClusterName"), lower(options.value("account")));
  const std::string user = lower(login_name());
  SlurmRecord own =
      record_with(associations, {{"User", user}, {"Partition", lower(value_of(partition, "PartitionName"))}});
  if (own.empty()) own = record_with(associations, {{"User", user}, {"Partition", ""}});

  const SlurmRecords all =
      client.accounting({"qos"}, {"Name", "Flags", "MaxTRESPerJob", "MaxTRESPerNode", "MaxTRESPerUser",
                                  "MaxTRESPerAccount", "GrpTRES", "MinTRESPerJob", "MaxTRESMinsPerJob", "MaxWall",
                                  "MaxSubmitJobsPerUser", "MaxSubmitJobsPerAccount", "GrpSubmitJobs"});
  const auto qos_named = [&](const std::string& name) { return record_with(all, {{"Name", lower(name)}}); };
  LimitHierarchy hierarchy{{qos_named(value_of(partition, "QoS")),
                            qos_named(options.has("qos") ? options.value("qos") : default_qos(own)), own}};
  if (contains(value_of(hierarchy.levels[1], "Flags"), "OverPartQOS"))
    std::swap(hierarchy.levels[0], hierarchy.levels[1]);
  hierarchy.narrow(limits);

  // A user's record shows the Max limits that it inherits. The account's Grp limits hold besides.
  SlurmRecord account = record_with(associations, {{"User", ""}});
  std::erase_if(account, [](const auto& field) { return !field.first.starts_with("Grp"); });
  LimitHierarchy{{account}}.narrow(limits);
} catch (const Error& error) {
  report({Event::Kind::warning, "", fmt::format("the jobs may exceed their QOS, since {}", trim(error.what()))});
}

}  // namespace cairn
