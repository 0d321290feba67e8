#include "cache/binary_cache.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "cache/entry.hpp"
#include "cache/relocation.hpp"
#include "source/archive.hpp"
#include "source/downloader.hpp"
#include "source/url.hpp"

namespace cairn {
namespace {

/// One cache's entry for a node, verified and fit for its prefix.
struct CacheOffer {
  std::string cache;
  PackageEntry entry;
};

class CacheReader {
 public:
  CacheReader(const Site& site, Signatures signatures, const std::stop_token& stop)
      : site_(site), signatures_(signatures), downloader_(site.host.environment, {}, stop) {
    if (signatures == Signatures::ignored) return;
    for (const fs::path& file : trusted_key_files(site)) keys_.push_back(PublicKey::read(file));
  }

  /// Best first. Says in `refusals` why any entry that is there will not do.
  std::vector<CacheOffer> offers(const Node& node, const Prefixes& prefixes, Strings& refusals) {
    std::vector<CacheOffer> found;
    for (const std::string& cache : site_.caches) {
      try {
        const auto text = downloader_.read(location_under(cache, entry_name(node)));
        if (text) found.push_back({cache, accept(parse_entry(*text, entry_name(node)), node, prefixes)});
      } catch (const Error& error) {
        refusals.push_back(refusal(node, cache, error));
      }
    }
    return found;
  }

  /// Works on a private copy, so that the archive cannot change between its check and its unpacking.
  void unpack(const CacheOffer& offer, const fs::path& prefix, const DownloadProgress& progress) {
    const TemporaryDirectory scratch(site_.stage, "restore");
    const std::string name = offer.entry.archive_name();
    const fs::path archive = scratch.path() / name;
    if (!downloader_.download(location_under(offer.cache, name), archive, progress))
      throw failure("{} is missing", name);
    if (sha256_of_file(archive) != offer.entry.sha256) throw failure("{} is damaged: its checksum is wrong", name);
    // A table of zeros packs to nearly nothing, and the limit on size still holds.
    unpack_archive(archive, prefix, {.limits = {.small = ArchiveLimits().size}});
  }

  static std::string refusal(const Node& node, const std::string& cache, const Error& error) {
    return fmt::format("{} in the cache {} is refused: {}", node.label(), redact_urls(cache), error.what());
  }

 private:
  PackageEntry accept(const SignedEntry& found, const Node& node, const Prefixes& prefixes) const {
    if (signatures_ == Signatures::required) verify(found);
    if (found.entry.package != node.directory_name()) throw failure("the entry is that of {}", found.entry.package);
    if (const auto obstacle = relocation_obstacle(found.entry.references, node.name, prefixes)) {
      throw failure("{}", *obstacle);
    }
    return found.entry;
  }

  void verify(const SignedEntry& found) const {
    if (found.key.empty()) throw failure("it is unsigned; --unsigned takes it all the same");
    const auto key = std::ranges::find(keys_, found.key, &PublicKey::id);
    if (key == keys_.end()) throw failure("its key {} is not trusted; see 'cairn key trust'", found.key);
    if (!found.is_signed_by(*key)) throw failure("its signature does not match its content");
  }

  const Site& site_;
  Signatures signatures_;
  Downloader downloader_;
  std::vector<PublicKey> keys_;
};

}  // namespace

void BinaryCache::mark(Plan& plan, const Prefixes& prefixes) const {
  if (site_.caches.empty()) return;
  for (const std::string& cache : site_.caches) {
    const auto directory = local_path(cache);
    if (directory && !fs::is_directory(*directory)) plan.notes.push_back("the cache " + cache + " is not a directory");
  }
  CacheReader reader(site_, signatures_, {});
  for (Node& node : plan.nodes) {
    if (node.action != Action::build && node.action != Action::cache) continue;
    node.action = reader.offers(node, prefixes, plan.notes).empty() ? Action::build : Action::cache;
  }
}

void BinaryCache::restore(const Node& node, const Prefixes& prefixes, const Report& report,
                          const std::stop_token& stop) const {
  const fs::path& prefix = prefixes.at(node.name);
  const auto progress = [&](Bytes done, Bytes total) {
    report({Event::Kind::progress, node.label(), "", done, total});
  };
  CacheReader reader(site_, signatures_, stop);
  Strings refusals;
  for (const CacheOffer& offer : reader.offers(node, prefixes, refusals)) {
    try {
      reader.unpack(offer, prefix, progress);
      relocate(prefix, offer.entry.references, prefixes);
      for (const std::string& refusal : refusals) report({Event::Kind::warning, node.label(), refusal});
      return;
    } catch (const Error& error) {
      if (stop.stop_requested()) throw;
      refusals.push_back(CacheReader::refusal(node, offer.cache, error));
      remove_tree(prefix);
    }
  }
  if (refusals.empty()) refusals.push_back(node.label() + " is no longer in any cache");
  throw failure("{}", join(refusals, "\n")).with_hint("push it again, or install without this cache");
}

}  // namespace cairn
