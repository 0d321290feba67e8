#include "slurm/cluster_limits.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "slurm/accounting.hpp"
#include "slurm/constraint.hpp"

namespace cairn {
namespace {

/// One cluster, as scontrol shows it.
struct ClusterView {
  SlurmRecord config;
  SlurmRecords partitions;
  SlurmRecords nodes;
};

std::optional<long> count_at(const SlurmRecord& record, const std::string& key) {
  return parse_slurm_count(value_of(record, key));
}

SlurmRecords chosen_partitions(SlurmRecords partitions, const SbatchOptions& options) {
  const Strings wanted = split(options.value("partition"), ",");
  std::erase_if(partitions, [&](const SlurmRecord& partition) {
    return wanted.empty() ? value_of(partition, "Default") != "YES"
                          : std::ranges::count(wanted, value_of(partition, "PartitionName")) == 0;
  });
  return partitions;
}

/// All of the partition's if none meets the constraint: Slurm then refuses the job, or a site's plug-in moves it.
SlurmRecords eligible_nodes(SlurmRecords nodes, const std::string& partition, const std::string& constraint) {
  std::erase_if(nodes, [&](const SlurmRecord& node) {
    return std::ranges::count(split(value_of(node, "Partitions"), ","), partition) == 0;
  });
  const auto meets = [&](const SlurmRecord& node) {
    return meets_constraint(split(value_of(node, "AvailableFeatures"), ","), constraint);
  };
  if (std::ranges::any_of(nodes, meets)) std::erase_if(nodes, std::not_fn(meets));
  return nodes;
}

/// Without those that are set aside for the system, and the hardware threads that the job declines.
long usable_cores(const SlurmRecord& node, const SbatchOptions& options) {
  const long cpus = count_at(node, "CPUEfctv").value_or(count_at(node, "CPUTot").value_or(1));
  const long threads = std::max(1L, count_at(node, "ThreadsPerCore").value_or(1));
  const long used = options.value("hint") == "nomultithread" || options.value("hint") == "memory_bound"
                        ? 1
                        : parse_slurm_count(options.value("threads-per-core")).value_or(threads);
  return std::max(1L, cpus * std::min(used, threads) / threads);
}

/// Slurm says 1 where the administrator gave no figure.
long usable_memory(const SlurmRecord& node) {
  const long memory = count_at(node, "RealMemory").value_or(1) - count_at(node, "MemSpecLimit").value_or(0);
  return memory > 1 ? memory : 0;
}

void narrow_to_nodes(SlurmLimits& limits, const SlurmRecords& nodes, const SbatchOptions& options) {
  long largest = 0;
  for (const SlurmRecord& node : nodes) {
    lower_to(limits.cores, usable_cores(node, options));
    lower_to(limits.memory, usable_memory(node));
    largest = std::max(largest, usable_memory(node));
  }
  lower_to(limits.largest_memory, largest);
}

void narrow_to_partition(SlurmLimits& limits, const SlurmRecord& partition, const SlurmRecord& config) {
  lower_to(limits.minutes, parse_slurm_minutes(value_of(partition, "MaxTime")).value_or(SlurmLimits::none));
  lower_to(limits.cores, std::max(1L, count_at(partition, "MaxCPUsPerNode").value_or(SlurmLimits::none)));
  // Either kind of limit on a partition replaces both of the cluster's.
  const bool has_own = count_at(partition, "MaxMemPerCPU") || count_at(partition, "MaxMemPerNode");
  const SlurmRecord& source = has_own ? partition : config;
  if (const long most = count_at(source, "MaxMemPerCPU").value_or(0); most > 0) lower_to(limits.memory_per_core, most);
  if (const long most = count_at(source, "MaxMemPerNode").value_or(0); most > 0) limits.cap_memory(most);
}

bool gives_whole_nodes(const SlurmRecord& partition, const SlurmRecord& config, const SbatchOptions& options) {
  const std::string exclusive = options.value("exclusive");
  const bool is_asked_for = options.has("exclusive") && exclusive != "user" && exclusive != "mcs";
  return is_asked_for || value_of(partition, "OverSubscribe") == "EXCLUSIVE" ||
         value_of(config, "SelectType") == "select/linear";
}

std::optional<ClusterView> view_of(const SlurmClient& client, const Report& report) try {
  return ClusterView{client.config(), client.show("partitions"), client.show("nodes")};
} catch (const Error& error) {
  report({Event::Kind::warning, "", fmt::format("sizing the jobs for this host, since {}", trim(error.what()))});
  return std::nullopt;
}

}  // namespace

std::optional<SlurmLimits> cluster_limits(const SlurmClient& client, const SbatchOptions& options,
                                          const Report& report) {
  SlurmLimits limits{.whole_nodes = true};
  for (const std::string& name : client.clusters(options.value("clusters"))) {
    const std::optional<ClusterView> cluster = view_of(client.on(name), report);
    if (!cluster) return std::nullopt;
    for (const SlurmRecord& partition : chosen_partitions(cluster->partitions, options)) {
      const SlurmRecords nodes =
          eligible_nodes(cluster->nodes, value_of(partition, "PartitionName"), options.value("constraint"));
      if (nodes.empty()) continue;
      narrow_to_nodes(limits, nodes, options);
      narrow_to_partition(limits, partition, cluster->config);
      narrow_to_accounting(limits, client, cluster->config, partition, options, report);
      limits.whole_nodes = limits.whole_nodes && gives_whole_nodes(partition, cluster->config, options);
    }
  }
  if (limits.cores != SlurmLimits::none) return limits;
  throw(options.has("partition") ? failure("Slurm has no partition '{}' with nodes", options.value("partition"))
                                 : failure("Slurm has no default partition with nodes"))
      .with_hint("set slurm.partition in the configuration to one that sinfo lists");
}

}  // namespace cairn
