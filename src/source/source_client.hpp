#pragma once

#include <stop_token>
#include <string>

#include "base/error.hpp"
#include "base/process.hpp"

namespace cairn {

/// What apt, conda and git are run with.
struct ClientSetting {
  Environment environment;  ///< The user's, so that the machine's own configuration holds.
  fs::path scratch;         ///< Where each client makes its private directory.
  std::stop_token stop;

  /// Runs a client that speaks English and asks no questions. Being stopped is an error.
  Outcome run(const Strings& argv, const Environment& more = {}) const;
  /// The output of one that has to succeed.
  std::string output_of(const Strings& argv, const Environment& more = {}) const;
  bool has(const std::string& program) const;
};

/// The line of a client's output that best says why it failed, without credentials.
std::string client_complaint(const std::string& output);

}  // namespace cairn
