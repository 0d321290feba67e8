#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "site/site.hpp"

namespace cairn {

/// One thing that a host offers or lacks.
struct Observation {
  enum class Verdict {
    ok,
    note,     ///< Builds work without it.
    problem,  ///< Some builds will fail.
  };

  Verdict verdict = Verdict::ok;
  std::string topic;
  std::string text;
  std::string advice;
};

inline Strings enum_names(Observation::Verdict) { return {"ok", "note", "problem"}; }

using Observations = std::vector<Observation>;

/// What `look` returns, or else the problem that it throws.
Observation observe_or_diagnose(const std::string& topic, const std::function<std::string()>& look);

/// CPU, GPUs and limits.
Observations survey_hardware(const Site& site);
/// The root's and the stage's.
Observations survey_file_systems(const Site& site);
/// The devices and optional programs of data/host-offers.tsv, and module systems. Devices are sought under `top`.
Observations survey_offers(const Site& site, const fs::path& top = "/");

}  // namespace cairn
