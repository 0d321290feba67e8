#include "audit/integrity_check.hpp"

#include <map>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "binary/file_walk.hpp"

namespace cairn {
namespace {

std::string file_state(const std::string& sha256) { return "a file with SHA-256 " + sha256; }
std::string link_state(const std::string& text) { return "a link to " + text; }

std::string state_of(const fs::directory_entry& entry) {
  if (entry.is_symlink()) return link_state(fs::read_symlink(entry.path()));
  if (!entry.is_regular_file()) return entry.is_directory() ? "a directory" : "a special file";
  try {
    return file_state(sha256_of_file(entry.path()));
  } catch (const Error& error) {
    return fmt::format("unreadable ({})", error.what());
  }
}

/// The record is JSON, in which bytes that are not UTF-8 were replaced.
std::string as_recorded(const std::string& text) { return Json::parse(json_text(text)).get<std::string>(); }

}  // namespace

Findings check_integrity(const fs::path& prefix, const Json& recorded, const std::string& package) {
  std::map<std::string, std::string> expected;
  for (const auto& file : recorded.at("files").items()) expected[file.key()] = file_state(file.value());
  for (const auto& link : recorded.at("links").items()) expected[link.key()] = link_state(link.value());
  const std::string reinstall = "restore it from a backup, or uninstall " + package + " and install it again";

  Findings findings;
  walk_tree(prefix, [&](const fs::directory_entry& entry) {
    const std::string path = as_recorded(entry.path().lexically_relative(prefix));
    if (const auto known = expected.extract(path)) {
      const std::string state = as_recorded(state_of(entry));
      if (state != known.mapped()) {
        findings.push_back({"changed-file", path, "it has changed, and is now " + state, known.mapped(), reinstall});
      }
    } else if ((entry.is_symlink() || !entry.is_directory()) && !contains(path, "__pycache__/")) {
      findings.push_back({"added-file", path, "it was not installed", "a prefix never changes", "remove it"});
    }
  });
  for (const auto& [path, state] : expected)
    findings.push_back({"missing-file", path, "it is missing", state, reinstall});
  return findings;
}

}  // namespace cairn
