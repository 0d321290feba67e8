#pragma once

#include <optional>
#include <string_view>

#include "base/events.hpp"
#include "base/json.hpp"
#include "site/site.hpp"

namespace cairn {

/// The options that may stand before or after any command.
struct GlobalOptions {
  SiteOptions site;
  bool json = false;
  bool verbose = false;  ///< Builds copy their logs to standard error.
  bool debug = false;    ///< Also shows each command that is run.
};

/// What every command is given.
class Context {
 public:
  Context(GlobalOptions options, Report report) : options_(std::move(options)), report_(std::move(report)) {}
  Context(const Context& other, Site site) : options_(other.options_), report_(other.report_), site_(std::move(site)) {}

  const GlobalOptions& options() const { return options_; }
  /// Loaded on first use, so that a command which needs no site is not stopped by a faulty one.
  const Site& site();
  /// Progress and diagnostics, bound for standard error.
  const Report& report() const { return report_; }
  /// Prints one of the two forms of a result, as `--json` chooses.
  void print_result(const Json& fields, std::string_view text) const;

 private:
  GlobalOptions options_;
  Report report_;
  std::optional<Site> site_;
};

/// Results, bound for standard output.
void print(std::string_view text);
/// Adds `"format": 1` in front.
void print_json(const Json& fields);

/// Reads the words of a command line as one request.
std::vector<Spec> specs_from(const Strings& words);

}  // namespace cairn
