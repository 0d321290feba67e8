#include "cache/push.hpp"

#include <chrono>

#include "audit/integrity_check.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "cache/pack.hpp"
#include "store/manifest.hpp"

namespace cairn {
namespace {

std::optional<SignedEntry> readable_entry(const fs::path& file) {
  const auto text = read_file_if_present(file);
  if (!text) return std::nullopt;
  try {
    return parse_entry(*text, file.string());
  } catch (const Error&) {
    decode_unless_damaged(*text, file, [](const Json&) { return true; });  // Throws for a newer format.
    return std::nullopt;  // Pushing again is the cure for a damaged entry.
  }
}

bool is_valid(const SignedEntry& present, const Node& node, const PushTarget& target) {
  const fs::path archive = target.directory / present.entry.archive_name();
  return present.entry.package == node.directory_name() && fs::is_regular_file(archive) &&
         sha256_of_file(archive) == present.entry.sha256;
}

/// Others rely on a sound entry, so a push may only add to it: a signature, or room for longer roots.
bool should_stay(const SignedEntry& present, const Node& node, const fs::path& prefix, const PushTarget& target) {
  const bool has_as_much_room = present.entry.prefix.size() >= prefix.string().size();
  if (!target.key) return !present.key.empty() || has_as_much_room;
  if (present.key.empty() || present.key == target.key->public_key().id()) {
    return present.is_signed_by(target.key->public_key()) && has_as_much_room;
  }
  throw failure("the cache has {} under the key {}, and those who trust only that key would lose it", node.label(),
                present.key)
      .with_hint("sign with that key, push to another directory, or give --replace");
}

void refuse_if_changed(const Node& node, const fs::path& prefix) {
  const Findings changes = check_integrity(prefix, contents_file_of(prefix), node.name + "/" + node.hash);
  if (changes.empty()) return;
  throw failure("{} has changed since it was installed, and is not pushed\n{}", node.label(),
                trim(format_findings(changes)));
}

/// Whoever can read the cache can read its entries, whatever the umask of the one who pushed them.
void share_like_directory(const fs::path& file) {
  const fs::perms readers = fs::perms::group_read | fs::perms::others_read;
  fs::permissions(file, fs::status(file.parent_path()).permissions() & readers, fs::perm_options::add);
}

Prefixes movable_prefixes(const Plan& plan, const Node& node, const Prefixes& prefixes) {
  Prefixes movable;
  for (const Node& dependency : plan.rooted_at(node).nodes) {
    if (dependency.action != Action::external) movable[dependency.name] = prefixes.at(dependency.name);
  }
  return movable;
}

/// A draft goes only when it is old, since another push may be writing it.
void remove_abandoned_drafts(const fs::path& directory, const Node& node) {
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (const fs::path& file : list_directory(directory)) {
    if (!file.filename().string().starts_with("." + node.directory_name()) || file.extension() != ".tmp") continue;
    std::error_code gone;
    if (fs::last_write_time(file, gone) < long_ago) fs::remove(file, gone);
  }
}

void publish_archive(PackageEntry& entry, const PushTarget& target) {
  const fs::path draft = temporary_sibling(target.directory / entry.package);
  try {
    pack_package(entry.prefix, draft, target.threads);
    share_like_directory(draft);
    entry.sha256 = sha256_of_file(draft);
    entry.size = fs::file_size(draft);
    fs::rename(draft, target.directory / entry.archive_name());
  } catch (...) {
    std::error_code never_made;
    fs::remove(draft, never_made);
    throw;
  }
}

}  // namespace

Pushed push_package(const Plan& plan, const Node& node, const Prefixes& prefixes, const PushTarget& target) {
  const fs::path& prefix = prefixes.at(node.name);
  const fs::path file = target.directory / entry_name(node);
  const std::optional<SignedEntry> present = readable_entry(file);
  if (present && !target.replace && is_valid(*present, node, target) && should_stay(*present, node, prefix, target)) {
    return {present->entry, true};
  }

  refuse_if_changed(node, prefix);
  make_directories(target.directory);
  remove_abandoned_drafts(target.directory, node);
  PackageEntry entry{.package = node.directory_name(),
                     .prefix = prefix.string(),
                     .references = find_references(prefix, movable_prefixes(plan, node, prefixes))};
  publish_archive(entry, target);
  publish_file(file, entry_text(entry, target.key));
  share_like_directory(file);
  if (present && present->entry.package == entry.package && present->entry.archive_name() != entry.archive_name()) {
    fs::remove(target.directory / present->entry.archive_name());
  }
  return {entry, false};
}

}  // namespace cairn
