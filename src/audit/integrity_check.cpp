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

/// Not as a `Json`, whose objects keep their order, and so are searched from the start for each new key.
std::map<std::string, std::string> recorded_states(const fs::path& record) try {
  const auto recorded = nlohmann::json::parse(read_file(record));
  parse_document(Json{{"format", recorded.at("format").get<long>()}}.dump(), record);
  std::map<std::string, std::string> states;
  for (const auto& file : recorded.at("files").items()) states[file.key()] = file_state(file.value());
  for (const auto& link : recorded.at("links").items()) states[link.key()] = link_state(link.value());
  return states;
} catch (const Json::exception& error) {
  throw malformed("the file is damaged: {}", error.what()).at({record});
}

}  // namespace

Findings check_integrity(const fs::path& prefix, const fs::path& record, const std::string& package) {
  if (!fs::exists(record))
    return {{Check::missing_file, record, "it is missing", "an installed package", "install it again"}};
  std::map<std::string, std::string> expected = recorded_states(record);
  const std::string reinstall = "restore it from a backup, or uninstall " + package + " and install it again";

  Findings findings;
  walk_tree(prefix, [&](const fs::directory_entry& entry) {
    const std::string path = as_recorded(entry.path().lexically_relative(prefix));
    if (const auto known = expected.extract(path)) {
      const std::string state = as_recorded(state_of(entry));
      if (state != known.mapped()) {
        findings.push_back(
            {Check::changed_file, path, "it has changed, and is now " + state, known.mapped(), reinstall});
      }
    } else if ((entry.is_symlink() || !entry.is_directory()) && !contains(path, "__pycache__/")) {
      findings.push_back({Check::added_file, path, "it was not installed", "a prefix never changes", "remove it"});
    }
  });
  for (const auto& [path, state] : expected)
    findings.push_back({Check::missing_file, path, "it is missing", state, reinstall});
  return findings;
}

}  // namespace cairn
