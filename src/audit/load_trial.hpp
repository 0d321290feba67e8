#pragma once

#include <map>
#include <set>
#include <string>

#include "audit/provenance.hpp"

namespace cairn {

/// What glibc's loader says of a run under LD_DEBUG=files.
struct LoadTrace {
  Paths loaded;
  std::multimap<fs::path, std::string> opened;  ///< From a file, to each name that it gave to dlopen.
  Strings other_lines;

  static LoadTrace parse(std::string_view output);
};

/// Has the real loader load a package's code, which shows what dlopen brings in and no ELF header does.
class LoadTrial {
 public:
  LoadTrial(const AuditRequest& request, const Provenance& provenance) : request_(request), provenance_(provenance) {}

  /// Loads the library with every symbol bound and its constructors run. Returns the loader's complaint, if any.
  std::string load(const fs::path& library);
  /// Runs one of the package's programs just to see what it loads.
  void watch(const Strings& argv);

  const Findings& findings() const { return findings_; }
  /// For each file that was tried, what it loaded and who supplied that.
  Json evidence() const { return loads_; }

 private:
  void record(const fs::path& file, const LoadTrace& trace, const fs::path& directory);

  const AuditRequest& request_;
  const Provenance& provenance_;
  std::map<fs::path, std::string> complaints_;
  std::map<std::string, std::map<std::string, std::string>> loads_;
  std::set<std::pair<fs::path, std::string>> reported_;
  Findings findings_;
};

/// `argv` as the runner takes it: in `directory`, with more variables, and ended if it hangs.
Strings bounded_command(const fs::path& directory, const Strings& variables, const Strings& argv);

}  // namespace cairn
