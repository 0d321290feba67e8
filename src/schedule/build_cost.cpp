#include "schedule/build_cost.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace cairn {
namespace {

Bytes from_megabytes(double megabytes) { return static_cast<Bytes>(megabytes * mebibyte); }

/// The number of GPU targets is in the name, since every figure may depend on it.
fs::path measurements_file(const Node& node, const Site& site) {
  return site.root / "logs/measured" /
         fmt::format("{}-{}-{}-{}.json", node.name, node.version.str(), name_of(node.instructions.build.system),
                     node.gpu_targets.size());
}

std::optional<BuildCost> remembered_cost(const Node& node, const Site& site) {
  return read_unless_damaged(measurements_file(node, site), [](const Json& file) {
    return BuildCost{file.value("cpu_seconds", 0.0),
                     file.value("serial_seconds", 0.0),
                     {from_megabytes(file.value("compile_mb", 0.0)), from_megabytes(file.value("link_mb", 0.0))}};
  });
}

/// Another choice of variants or a warm compiler cache may have spared the largest job, so sizes only grow.
JobSizes larger_sizes(const JobSizes& a, const JobSizes& b) {
  return {std::max(a.compile, b.compile), std::max(a.link, b.link)};
}

}  // namespace

double BuildCost::wall_seconds(int slots) const {
  return serial_seconds + std::max(0.0, cpu_seconds - serial_seconds) / slots;
}

int BuildCost::jobs_at_once(const Site& site) const {
  return static_cast<int>(std::clamp<Bytes>(site.memory / std::max<Bytes>(1, sizes.compile), 1, site.jobs));
}

BuildCost expected_cost(const Node& node, const Site& site) {
  if (node.action != Action::build) return {};
  const Cost& cost = node.instructions.cost;
  const double further = std::max(0.0, static_cast<double>(node.gpu_targets.size()) - 1);
  BuildCost total{cost.cpu_seconds + further * cost.target_cpu_seconds,
                  cost.serial_seconds,
                  {from_megabytes(cost.compile_mb), from_megabytes(cost.link_mb + further * cost.target_link_mb)},
                  from_megabytes(cost.stage_mb + further * cost.target_code_mb),
                  from_megabytes(cost.install_mb + further * cost.target_code_mb)};

  if (const std::optional<BuildCost> earlier = remembered_cost(node, site)) {
    total.cpu_seconds = earlier->cpu_seconds;
    total.serial_seconds = earlier->serial_seconds;
    total.sizes = larger_sizes(total.sizes, earlier->sizes);
  }
  return total;
}

void remember_cost(const Node& node, const Site& site, BuildCost measured) {
  measured.sizes = larger_sizes(measured.sizes, remembered_cost(node, site).value_or(BuildCost{}).sizes);
  // The next build may miss the cache, and Slurm's time limits are drawn from these figures.
  if (!site.ccache.empty()) {
    const BuildCost expected = expected_cost(node, site);
    measured.cpu_seconds = std::max(measured.cpu_seconds, expected.cpu_seconds);
    measured.serial_seconds = std::max(measured.serial_seconds, expected.serial_seconds);
  }
  write_file(measurements_file(node, site), json_text(versioned(cost_to_json(measured))));
}

Json cost_to_json(const BuildCost& total) {
  const auto tenths = [](double seconds) { return std::round(seconds * 10) / 10; };
  const auto megabytes = [](Bytes bytes) { return (bytes + mebibyte - 1) / mebibyte; };
  return {{"cpu_seconds", tenths(total.cpu_seconds)},
          {"serial_seconds", tenths(total.serial_seconds)},
          {"compile_mb", megabytes(total.sizes.compile)},
          {"link_mb", megabytes(total.sizes.link)},
          {"stage_mb", megabytes(total.stage)}};
}

}  // namespace cairn
