#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/events.hpp"
#include "source/apt_client.hpp"
#include "source/conda_client.hpp"
#include "source/downloader.hpp"
#include "source/source_directory.hpp"

namespace cairn {

/// One input of a build.
struct WantedSource {
  std::string subject;  ///< `hip@6.4.3`, or `hip@6.4.3 (headers)` for a resource.
  std::vector<Source> alternatives;
};

struct FetchOutcome {
  fs::path file;     ///< Empty if every place failed.
  Strings failures;  ///< `PLACE: CAUSE` for each that did.
  std::string hint;  ///< From a failure that has a cure of its own, such as a full disk.
};

/// Puts sources on a stored: from mirrors if they have them, else from where the recipe says. May be used by several
/// threads at once.
class SourceFetcher {
 public:
  SourceFetcher(const fs::path& stored, Strings mirrors, bool offline, const ClientSetting& setting, Report report);

  FetchOutcome fetch(const WantedSource& wanted);

 private:
  /// Where one alternative may be had.
  struct Offer {
    const Source* source = nullptr;
    std::string mirror;  ///< Empty for the source's own location.
    std::string name;    ///< In the mirror.
  };

  std::vector<Offer> offers_from(const std::vector<Source>& places) const;
  std::optional<fs::path> shelved(const WantedSource& wanted, bool warn) const;
  std::optional<fs::path> take(const WantedSource& wanted, const Offer& offer);
  std::optional<fs::path> download(const std::string& subject, const Source& source, const std::string& location,
                                   bool resume);
  fs::path ask_client(const Source& source);

  fs::path directory_;
  Strings mirrors_;
  bool offline_;
  ClientSetting setting_;
  Report report_;
  SourceDirectory stored_;
  Downloader downloader_;
  AptClient apt_;
  CondaClient conda_;
};

}  // namespace cairn
