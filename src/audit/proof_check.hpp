#pragma once

#include <map>
#include <string>

#include "audit/load_trial.hpp"
#include "plan/placeholders.hpp"

namespace cairn {

/// Tries the proofs of a recipe on its prefix.
class ProofCheck {
 public:
  ProofCheck(const AuditRequest& request, const Provenance& provenance, LoadTrial& loads);

  /// Returns the evidence: the feature, the fact, and whether it holds.
  Json inspect(const Proof& proof, Findings& findings);

 private:
  struct Observation {
    std::string subject;
    std::string fact;  ///< What the proof states.
    bool holds = false;
    std::string seen;    ///< What is the case, worded to follow the subject.
    bool broke = false;  ///< It could not be observed either way.
  };

  Observation observe_file(const Proof& proof) const;
  Observation observe_command(const Proof& proof);
  Observation observe_load(const Proof& proof);

  const AuditRequest& request_;
  const Provenance& provenance_;
  LoadTrial& loads_;
  Placeholders placeholders_;
  std::map<Strings, Outcome> outcomes_;
};

}  // namespace cairn
