#include "source/source_directory.hpp"

#include <cerrno>
#include <fstream>

#include <unistd.h>

#include "base/hash.hpp"
#include "source/git_client.hpp"
#include "source/tree_hash.hpp"
#include "source/url.hpp"

namespace cairn {
namespace {

/// Proxies and login portals answer with a page of their own, and with status 200.
bool looks_like_web_page(const fs::path& file) {
  std::string start(512, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  start = lower(start.substr(0, start.find('\0')));
  return contains(start, "<!doctype html") || contains(start, "<html");
}

}  // namespace

Strings stored_names(const Source& source) {
  Strings names;
  if (!source.sha256.empty()) names.push_back(source.sha256);
  if (!source.tree.empty()) names.push_back("tree-" + source.tree);
  if (!source.commit.empty()) names.push_back("git-" + source.commit);
  return names;
}

std::string describe_source(const Source& source) {
  switch (source.kind) {
    case Source::Kind::git:
      return "git " + redact_urls(source.location);
    case Source::Kind::apt:
      return "apt " + source.location;
    case Source::Kind::deb:
      return "deb " + source.location;
    case Source::Kind::conda:
      return "conda " + source.location;
    default:
      return redact_urls(source.location);
  }
}

std::string SourceDirectory::verified_name(const Source& source, const fs::path& file) const {
  if (source.kind == Source::Kind::git) {
    verify_git_pack(setting_, file, source.commit);
    return "git-" + source.commit;
  }
  std::string sha256 = sha256_of_file(file);
  if (sha256 == source.sha256) return sha256;
  const bool page = looks_like_web_page(file);
  if (source.tree.empty() || (page && !source.sha256.empty())) {
    throw failure("checksum mismatch: expected sha256 {}, got {}{}", source.sha256, sha256,
                  page ? ", which is an HTML page; a proxy or a login page may be in the way" : "");
  }
  if (page) throw failure("it is an HTML page; a proxy or a login page may be in the way");
  const std::string tree = tree_hash_of_archive(file, setting_.scratch);
  if (tree != source.tree) throw failure("checksum mismatch: expected tree {}, got {}", source.tree, tree);
  return "tree-" + tree;
}

std::optional<fs::path> SourceDirectory::find(const Source& source) const {
  for (const std::string& name : stored_names(source)) {
    if (fs::exists(directory_ / name)) return directory_ / name;
  }
  return std::nullopt;
}

std::optional<fs::path> SourceDirectory::find_intact(const Source& source) const {
  std::optional<fs::path> file = find(source);
  if (!file) return std::nullopt;
  if (file->filename() != source.sha256) {
    verified_name(source, *file);
  } else if (sha256_of_file(*file) != source.sha256) {
    remove_tree(*file);  // Or `find` would prefer it to another alternative that is fetched in its place.
    throw failure("{} was damaged, and is removed", file->string());
  }
  return file;
}

bool SourceDirectory::is_accepted(const Source& source, const fs::path& file) const try {
  return file.filename() == source.sha256 || !verified_name(source, file).empty();
} catch (const Error&) {
  return false;
}

fs::path SourceDirectory::new_draft(const Source& source) const {
  return temporary_sibling(directory_ / stored_names(source).at(0));
}

Paths SourceDirectory::drafts(const Source& source) const {
  const std::string start = "." + stored_names(source).at(0) + ".";
  Paths files = list_directory(directory_);
  std::erase_if(files, [&](const fs::path& file) { return !file.filename().string().starts_with(start); });
  return files;
}

std::optional<fs::path> SourceDirectory::longest_draft(const Source& source) const {
  std::optional<fs::path> longest;
  Bytes most = 0;
  for (const fs::path& draft : drafts(source)) {
    std::error_code gone;
    const Bytes size = fs::file_size(draft, gone);
    if (gone || size <= most) continue;
    most = size;
    longest = draft;
  }
  return longest;
}

fs::path SourceDirectory::keep(const Source& source, const fs::path& draft) const {
  fs::path file = directory_ / verified_name(source, draft);
  sync_path(draft);
  if (::rename(draft.c_str(), file.c_str()) != 0) throw system_failure("write " + file.string(), errno);
  // Whoever is still writing one of these will fail, look again, and find this file.
  for (const fs::path& other : drafts(source)) ::unlink(other.c_str());
  return file;
}

}  // namespace cairn
