#include "source/source_cache.hpp"

#include <algorithm>
#include <set>

#include "base/threads.hpp"
#include "source/git_client.hpp"
#include "source/shared_archives.hpp"
#include "source/source_fetcher.hpp"
#include "source/tree_hash.hpp"
#include "source/url.hpp"

namespace cairn {
namespace {

constexpr size_t downloads_at_once = 6;

ClientSetting client_setting(const Site& site, const std::stop_token& stop = {}) {
  return {site.host.environment, site.stage, stop};
}

bool is_checkout(const std::vector<Source>& alternatives) {
  return alternatives.front().kind == Source::Kind::directory;
}

std::vector<WantedSource> wanted_sources(const Nodes& nodes) {
  std::vector<WantedSource> wanted;
  for (const Node* node : nodes) {
    wanted.push_back({node->label(), node->instructions.sources});
    for (const Resource& resource : node->instructions.resources) {
      wanted.push_back({fmt::format("{} ({})", node->label(), resource.name), resource.sources});
    }
  }
  std::erase_if(wanted,
                [](const WantedSource& one) { return one.alternatives.empty() || is_checkout(one.alternatives); });
  return wanted;
}

/// Packages that want the same archives fetch them once, from any place that one of them names.
struct DistinctSources {
  std::vector<WantedSource> sources;
  std::vector<size_t> index_of;  ///< For each source that was given.
};

DistinctSources distinct_sources(const std::vector<WantedSource>& wanted) {
  DistinctSources distinct;
  std::map<std::set<Strings>, size_t> known;
  for (const WantedSource& one : wanted) {
    std::set<Strings> names;
    for (const Source& source : one.alternatives) names.insert(stored_names(source));
    const auto [entry, fresh] = known.emplace(names, distinct.sources.size());
    if (fresh) distinct.sources.push_back({one.subject, {}});
    distinct.index_of.push_back(entry->second);
    std::vector<Source>& places = distinct.sources[entry->second].alternatives;
    for (const Source& source : one.alternatives) {
      const auto same = [&](const Source& other) {
        return other.kind == source.kind && other.location == source.location && other.sha256 == source.sha256;
      };
      if (fresh || std::ranges::none_of(places, same)) places.push_back(source);
    }
  }
  return distinct;
}

std::vector<FetchOutcome> fetch_in_parallel(SourceFetcher& fetcher, const std::vector<WantedSource>& wanted) {
  const DistinctSources distinct = distinct_sources(wanted);
  std::vector<FetchOutcome> fetched(distinct.sources.size());
  for_each_overlapping(fetched.size(), downloads_at_once,
                       [&](size_t index) { fetched[index] = fetcher.fetch(distinct.sources[index]); });

  std::vector<FetchOutcome> outcomes;
  outcomes.reserve(wanted.size());
  for (const size_t index : distinct.index_of) outcomes.push_back(fetched[index]);
  return outcomes;
}

void refuse_if_missing(const std::vector<WantedSource>& wanted, const std::vector<FetchOutcome>& outcomes,
                       const Strings& mirrors) {
  std::string list;
  std::string hint = "run 'cairn fetch SPEC --to DIR' on a host with network access, then pass --mirror DIR";
  size_t missing = 0;
  for (size_t index = 0; index < wanted.size(); ++index) {
    const FetchOutcome& outcome = outcomes[index];
    if (!outcome.file.empty()) continue;
    ++missing;
    list += "\n  " + wanted[index].subject + "\n    " + join(outcome.failures, "\n    ");
    if (!outcome.hint.empty()) hint = outcome.hint;
  }
  if (missing == 0) return;
  for (const std::string& mirror : mirrors) {
    const auto directory = local_path(mirror);
    std::error_code unreadable;
    const bool absent = directory && !fs::is_directory(*directory, unreadable);
    list +=
        fmt::format("\n  the mirror {} {}", redact_urls(mirror), absent ? "is not a directory" : "has no good copy");
  }
  throw failure("{} cannot be fetched:{}", missing == 1 ? "1 source" : fmt::format("{} sources", missing), list)
      .with_hint(hint);
}

/// Other roots' caches serve as mirrors do.
Strings mirrors_and_caches(const Site& site, const fs::path& stored) {
  Strings places;
  if (stored != site.root / "sources") places.push_back(site.root / "sources");
  for (const fs::path& upstream : site.upstreams) places.push_back(upstream / "sources");
  append(places, site.mirrors);
  return places;
}

Paths fetch_into(const Site& site, const std::vector<WantedSource>& wanted, const fs::path& stored,
                 const Report& report, const std::stop_token& stop) {
  SourceFetcher fetcher(stored, mirrors_and_caches(site, stored), site.offline, client_setting(site, stop), report);
  const std::vector<FetchOutcome> outcomes = fetch_in_parallel(fetcher, wanted);
  refuse_if_missing(wanted, outcomes, site.mirrors);
  Paths files;
  for (const FetchOutcome& outcome : outcomes) files.push_back(outcome.file);
  return files;
}

UnpackOptions unpack_options_for(const Source& source) {
  UnpackOptions options{.drop_top = source.kind == Source::Kind::url || source.kind == Source::Kind::apt,
                        .subdir = source.subdir,
                        .omit = source.omit};
  // The older .tar.bz2 form holds conda's own records beside the files.
  if (source.kind == Source::Kind::conda && source.subdir.empty()) options.omit.emplace_back("info");
  return options;
}

/// Keeps modification times, or autotools' makefiles would regenerate what the checkout already has.
void copy_checkout(const fs::path& from, const fs::path& to) {
  make_directories(to);
  for (const fs::path& entry : list_directory(from)) {
    if (entry.filename() == ".git") continue;
    const fs::path copy = to / entry.filename();
    const fs::file_status status = fs::symlink_status(entry);
    if (fs::is_directory(status)) copy_checkout(entry, copy);
    if (fs::is_symlink(status)) fs::copy_symlink(entry, copy);
    if (!fs::is_regular_file(status)) continue;
    fs::copy_file(entry, copy);
    fs::last_write_time(copy, fs::last_write_time(entry));
  }
}

void take_checkout(const Source& source, const fs::path& directory) {
  if (is_within(directory, source.location)) {
    throw failure("the stage lies inside {}", source.location).with_hint("choose another directory with --stage");
  }
  copy_checkout(source.location, directory);
  remove_what_no_tree_hash_covers(directory);
  if (source.tree.empty() || tree_hash(directory) == source.tree) return;
  throw failure("{} has changed since the plan was made", source.location).with_hint("run the same command again");
}

}  // namespace

SourceCache::SourceCache(const Site& site, Report report)
    : site_(site),
      report_(report ? std::move(report) : [](const Event&) {}),
      shared_(std::make_shared<SharedArchives>(site.stage)) {}

void SourceCache::fetch(const Nodes& nodes, const std::stop_token& stop) const {
  fetch_into(site_, wanted_sources(nodes), site_.root / "sources", report_, stop);
}

void SourceCache::expect(const Nodes& nodes) const {
  const SourceDirectory stored(site_.root / "sources", client_setting(site_));
  for (const WantedSource& wanted : wanted_sources(nodes)) {
    for (const Source& source : wanted.alternatives) {
      const std::optional<fs::path> file = stored.find(source);
      if (!file) continue;
      shared_->expect(*file, unpack_options_for(source));
      break;
    }
  }
}

Paths SourceCache::fill_mirror(const Nodes& nodes, const fs::path& mirror) const {
  make_directories(mirror);
  const Paths files = fetch_into(site_, wanted_sources(nodes), fs::absolute(mirror), report_, {});
  const std::set<fs::path> distinct(files.begin(), files.end());
  return {distinct.begin(), distinct.end()};
}

const Source* SourceCache::unpack_one(const std::vector<Source>& alternatives, const fs::path& directory) const {
  if (is_checkout(alternatives)) {
    take_checkout(alternatives.front(), directory);
    return &alternatives.front();
  }
  const ClientSetting setting = client_setting(site_);
  const SourceDirectory stored(site_.root / "sources", setting);
  for (const Source& source : alternatives) {
    const std::optional<fs::path> file = stored.find(source);
    if (!file || !stored.is_accepted(source, *file)) continue;
    if (source.kind == Source::Kind::git) {
      const TemporaryDirectory exported(site_.stage, "git");
      export_git_pack(setting, *file, source.commit, exported.path() / "files.tar");
      unpack_archive(exported.path() / "files.tar", directory, unpack_options_for(source));
    } else {
      shared_->unpack(*file, directory, unpack_options_for(source));
    }
    if (!source.tree.empty()) remove_what_no_tree_hash_covers(directory);
    return &source;
  }
  throw failure("it is no longer in {}", (site_.root / "sources").string()).with_hint("run the same command again");
}

UnpackedSources SourceCache::unpack(const Node& node, const fs::path& source, const fs::path& resources) const {
  const auto unpack_named = [&](const std::vector<Source>& alternatives, const fs::path& directory,
                                const std::string& what) {
    try {
      return unpack_one(alternatives, directory);
    } catch (const Error& error) {
      throw error.during(fmt::format("unpacking {} of {}", what, node.label()));
    }
  };
  UnpackedSources unpacked;
  make_directories(source);
  if (!node.instructions.sources.empty()) unpacked.main = unpack_named(node.instructions.sources, source, "the source");
  for (const Resource& resource : node.instructions.resources) {
    unpacked.resources[resource.name] =
        unpack_named(resource.sources, resources / resource.name, "the resource '" + resource.name + "'");
  }
  return unpacked;
}

}  // namespace cairn
