#pragma once

#include <map>
#include <string>
#include <vector>

#include "audit/provenance.hpp"
#include "binary/loader.hpp"

namespace cairn {

/// Judges where the DT_NEEDED entries and run paths of a package's files lead. What its dependencies need in turn was
/// judged when they were installed, or is an external's own affair.
class LibraryCheck {
 public:
  LibraryCheck(const AuditRequest& request, const Provenance& provenance);

  /// Returns what loading the file brings in; nothing if it is not a program or library.
  std::vector<LoadStep> inspect(const fs::path& file, Findings& findings);
  void inspect_link(const fs::path& link, Findings& findings) const;

  /// From each library that some file needs, to who supplies it.
  Json evidence() const { return suppliers_; }

 private:
  void judge_library(const fs::path& file, const Linkage& linkage, const LoadStep& step, Findings& findings);
  void judge_run_path_entry(const fs::path& file, const std::string& entry, Findings& findings) const;
  bool is_built_dependency(const fs::path& file) const;
  bool site_names(const fs::path& directory) const;
  std::string advice_for(const std::string& library) const;

  const AuditRequest& request_;
  const Provenance& provenance_;
  Paths system_directories_;
  Loader loader_;
  Machine host_machine_;
  std::map<std::string, std::string> suppliers_;
};

}  // namespace cairn
