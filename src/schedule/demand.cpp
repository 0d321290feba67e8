#include "schedule/demand.hpp"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

Bytes from_megabytes(double megabytes) { return static_cast<Bytes>(megabytes * mebibyte); }

/// The number of GPU targets is in the name, since every figure may depend on it.
fs::path measurements_file(const Node& node, const Site& site) {
  return site.root / "logs/measured" /
         fmt::format("{}-{}-{}-{}.json", node.name, node.version.str(), node.instructions.build.system,
                     node.gpu_targets.size());
}

}  // namespace

double Demand::wall_seconds(int slots) const {
  return serial_seconds + std::max(0.0, cpu_seconds - serial_seconds) / slots;
}

int Demand::jobs_at_once(const Site& site) const {
  return static_cast<int>(std::clamp<Bytes>(site.memory / std::max<Bytes>(1, sizes.compile), 1, site.jobs));
}

Demand expected_demand(const Node& node, const Site& site) {
  if (node.action != Action::build) return {};
  const Cost& cost = node.instructions.cost;
  const double further = std::max(0.0, static_cast<double>(node.gpu_targets.size()) - 1);
  Demand demand{cost.cpu_seconds + further * cost.target_cpu_seconds,
                cost.serial_seconds,
                {from_megabytes(cost.compile_mb), from_megabytes(cost.link_mb + further * cost.target_link_mb)},
                from_megabytes(cost.stage_mb + further * cost.target_code_mb),
                from_megabytes(cost.install_mb + further * cost.target_code_mb)};

  // These are hints: a file that is damaged, or of another format, is as good as none.
  const Json measured = Json::parse(read_file_if_present(measurements_file(node, site)).value_or(""), nullptr, false);
  if (!measured.is_object() || measured.value("format", 0) != 1) return demand;
  demand.cpu_seconds = measured.value("cpu_seconds", 0.0);
  demand.serial_seconds = measured.value("serial_seconds", 0.0);
  // Another choice of variants or a warm compiler cache may have spared the largest job, so sizes only grow.
  demand.sizes.compile = std::max(demand.sizes.compile, from_megabytes(measured.value("compile_mb", 0.0)));
  demand.sizes.link = std::max(demand.sizes.link, from_megabytes(measured.value("link_mb", 0.0)));
  return demand;
}

void remember_demand(const Node& node, const Site& site, const Demand& measured) {
  Json document = {{"format", 1}};
  document.update(demand_to_json(measured));
  write_file(measurements_file(node, site), json_text(document));
}

Json demand_to_json(const Demand& demand) {
  const auto tenths = [](double seconds) { return std::round(seconds * 10) / 10; };
  const auto megabytes = [](Bytes bytes) { return (bytes + mebibyte - 1) / mebibyte; };
  return {{"cpu_seconds", tenths(demand.cpu_seconds)},
          {"serial_seconds", tenths(demand.serial_seconds)},
          {"compile_mb", megabytes(demand.sizes.compile)},
          {"link_mb", megabytes(demand.sizes.link)},
          {"stage_mb", megabytes(demand.stage)}};
}

}  // namespace cairn
