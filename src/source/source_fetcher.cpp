#include "source/source_fetcher.hpp"

#include <algorithm>
#include <set>

#include <unistd.h>

#include "source/git_client.hpp"
#include "source/url.hpp"

namespace cairn {
namespace {

/// Removes a download unless it is worth resuming.
class DraftFile {
 public:
  explicit DraftFile(fs::path path) : path_(std::move(path)) {}
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile() {
    std::error_code absent;
    if (!keep_above || fs::file_size(path_, absent) <= *keep_above) ::unlink(path_.c_str());
  }

  const fs::path& path() const { return path_; }

  std::optional<Bytes> keep_above;  ///< A draft that is no longer than this adds nothing to those on the stored.

 private:
  fs::path path_;
};

/// `git@host:path` is git's short form for ssh.
bool needs_network(const Source& source) {
  if (source.kind == Source::Kind::git && source.location.find(':') < source.location.find('/')) {
    return !source.location.starts_with("file:");
  }
  return source.kind == Source::Kind::url && !local_path(source.location);
}

/// A package with an address is offered twice: as a plain download, then through its client.
std::vector<Source> places_of(const std::vector<Source>& alternatives) {
  std::vector<Source> places;
  for (const Source& source : alternatives) {
    if (!source.address.empty()) {
      places.push_back({.location = source.address, .sha256 = source.sha256, .tree = source.tree});
    }
    places.push_back(source);
  }
  return places;
}

/// Someone who fills a mirror by hand saves each file under the name that it has upstream.
Strings names_in_mirror(const Source& source) {
  Strings names = stored_names(source);
  if (source.kind != Source::Kind::url) return names;
  const std::string path = source.location.substr(0, source.location.find_first_of("?#"));
  const std::string upstream = path.substr(path.rfind('/') + 1);
  if (!upstream.empty() && !contains(upstream, "@")) names.push_back(upstream);
  return names;
}

DownloadProgress progress_in_mebibytes(const Report& report, const std::string& subject) {
  return [&report, subject, shown = Bytes{0}](Bytes done, Bytes total) mutable {
    if (done / mebibyte == shown) return;
    shown = done / mebibyte;
    report({Event::Kind::progress, subject, "MiB", shown, total / mebibyte});
  };
}

void note_failure(FetchOutcome& outcome, const std::string& place, const std::string& cause) {
  const std::string line = place + ": " + cause;
  if (std::ranges::find(outcome.failures, line) == outcome.failures.end()) outcome.failures.push_back(line);
}

}  // namespace

SourceFetcher::SourceFetcher(const fs::path& stored, Strings mirrors, bool offline, const ClientSetting& setting,
                             Report report)
    : directory_(stored),
      mirrors_(std::move(mirrors)),
      offline_(offline),
      setting_(setting),
      report_(std::move(report)),
      stored_(stored, setting),
      downloader_(setting.environment, {}, setting.stop),
      apt_(setting),
      conda_(setting) {}

FetchOutcome SourceFetcher::fetch(const WantedSource& wanted) {
  if (const auto file = shelved(wanted, true)) return {*file};
  make_directories(directory_);
  report_({Event::Kind::phase, wanted.subject, "fetch"});
  FetchOutcome outcome;
  const std::vector<Source> places = places_of(wanted.alternatives);
  for (const Offer& offer : offers_from(places)) {
    if (setting_.stop.stop_requested()) throw failure("the download was stopped");
    const std::string place = offer.mirror.empty() ? describe_source(*offer.source) : redact_urls(offer.mirror);
    std::optional<fs::path> file;
    try {
      file = take(wanted, offer);
      if (!file && offer.mirror.empty()) note_failure(outcome, place, "not found");
    } catch (const Error& error) {
      note_failure(outcome, place, error.what());
      if (!error.hint().empty()) outcome.hint = error.hint();
      file = shelved(wanted, false);
    }
    if (!file) continue;
    report_({Event::Kind::finished, wanted.subject, "fetched from " + place});
    return {*file};
  }
  report_({Event::Kind::failed, wanted.subject, "has no source"});
  return outcome;
}

std::optional<fs::path> SourceFetcher::shelved(const WantedSource& wanted, bool warn) const {
  for (const Source& source : wanted.alternatives) {
    try {
      if (auto file = stored_.find_intact(source)) return file;
    } catch (const Error& error) {
      if (warn)
        report_({Event::Kind::warning, wanted.subject, std::string("cannot use its stored source: ") + error.what()});
    }
  }
  return std::nullopt;
}

std::vector<SourceFetcher::Offer> SourceFetcher::offers_from(const std::vector<Source>& places) const {
  std::vector<Offer> offers;
  for (const std::string& mirror : mirrors_) {
    std::set<std::string> asked;
    for (const Source& source : places) {
      for (const std::string& name : names_in_mirror(source)) {
        if (asked.insert(name).second) offers.push_back({&source, mirror, name});
      }
    }
  }
  for (const Source& source : places) offers.push_back({&source});
  return offers;
}

std::optional<fs::path> SourceFetcher::take(const WantedSource& wanted, const Offer& offer) {
  const Source& source = *offer.source;
  if (!offer.mirror.empty()) return download(wanted.subject, source, location_under(offer.mirror, offer.name), true);
  if (offline_ && needs_network(source)) throw failure("not tried, since cairn is offline");
  if (contains(source.location, "://***@") || source.location.ends_with("?***")) {
    throw failure("a lock file keeps no credentials; run 'cairn fetch' with the spec first");
  }
  if (source.kind == Source::Kind::url) return download(wanted.subject, source, source.location, true);
  return ask_client(source);
}

std::optional<fs::path> SourceFetcher::download(const std::string& subject, const Source& source,
                                                const std::string& location, bool resume) {
  DraftFile draft(stored_.new_draft(source));
  const bool remote = !local_path(location);
  // Copied, not taken over: its owner may be alive, on another host.
  const auto earlier = resume && remote ? stored_.longest_draft(source) : std::nullopt;
  const bool resumed = earlier && downloader_.download(*earlier, draft.path());
  std::error_code gone;
  if (remote) draft.keep_above = resumed ? fs::file_size(draft.path(), gone) : 0;

  if (!downloader_.download(location, draft.path(), progress_in_mebibytes(report_, subject))) return std::nullopt;
  draft.keep_above.reset();
  try {
    return stored_.keep(source, draft.path());
  } catch (const Error&) {
    if (!resumed) throw;
  }
  return download(subject, source, location, false);  // The fault may lie in the part that was there before.
}

fs::path SourceFetcher::ask_client(const Source& source) {
  const DraftFile draft(stored_.new_draft(source));
  if (source.kind == Source::Kind::git) {
    fetch_git_commit(setting_, source.location, source.commit, draft.path());
  } else if (source.kind == Source::Kind::conda) {
    conda_.fetch(source, draft.path());
  } else {
    apt_.fetch(source, draft.path());
  }
  return stored_.keep(source, draft.path());
}

}  // namespace cairn
