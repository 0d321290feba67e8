#include "audit/gpu_fit.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace cairn {
namespace {

bool id_runs_on(const std::string& id, const GpuTarget& device) {
  if (id == "amdgcnspirv") return true;  // The runtime compiles it for whatever it finds.
  try {
    return GpuTarget::parse(id).runs_on(device);
  } catch (const Error&) {
    return false;  // Newer than cairn's table, which has the device.
  }
}

}  // namespace

Fit fit_of(const TargetIds& targets, const GpuTarget& device) {
  using Mode = GpuTarget::Mode;
  const auto possible = [](Mode mode) {
    return mode == Mode::any ? std::vector{Mode::off, Mode::on} : std::vector{mode};
  };
  Fit best = Fit::never;
  bool always = true;
  for (const Mode sramecc : possible(device.sramecc())) {
    for (const Mode xnack : possible(device.xnack())) {
      const GpuTarget concrete = GpuTarget::of(device.facts(), sramecc, xnack);
      const bool loads = std::ranges::any_of(targets, [&](const std::string& id) { return id_runs_on(id, concrete); });
      const bool unusual = xnack == Mode::on && device.xnack() == Mode::any;
      if (loads) best = std::max(best, unusual ? Fit::needs_xnack : Fit::default_mode);
      always = always && loads;
    }
  }
  return always ? Fit::always : best;
}

Fit fit_of(const DeviceCode& code, const GpuTarget& device) {
  Fit worst = Fit::always;
  for (const auto& bundle : code.bundles) worst = std::min(worst, fit_of(bundle.first, device));
  return worst;
}

std::string describe_fit(Fit fit, const GpuTarget& device) {
  if (fit == Fit::never) return "does not run on " + device.str();
  if (fit == Fit::needs_xnack) return "runs on " + device.str() + " only with HSA_XNACK=1";
  return "runs on " + device.str() + (fit == Fit::always ? "" : ", but not in every xnack and sramecc mode");
}

}  // namespace cairn
