#pragma once

#include <map>
#include <set>
#include <vector>

#include "audit/finding.hpp"
#include "audit/provenance.hpp"
#include "binary/exports.hpp"
#include "binary/loader.hpp"

namespace cairn {

/// Finds the symbols that nothing defines.
class SymbolCheck {
 public:
  explicit SymbolCheck(const Provenance& provenance) : provenance_(provenance) {}

  /// `steps` is what loading `file` brings in.
  void inspect(const fs::path& file, const std::vector<LoadStep>& steps, const std::vector<Import>& imports);
  /// A plug-in may leave symbols to whatever opens it, so a library's are judged only once all files are known.
  Findings finish();

 private:
  struct Unbound {
    fs::path file;
    bool program = false;
    std::vector<Import> imports;
  };

  void offer_to_libraries(const fs::path& definer);
  bool libraries_wait() const;

  const Provenance& provenance_;
  std::map<fs::path, Exports> exports_;  ///< Of the libraries that were needed lately.
  std::set<fs::path> outside_libraries_;
  std::vector<Unbound> unbound_;
};

}  // namespace cairn
