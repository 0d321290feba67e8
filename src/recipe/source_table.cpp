#include "base/hash.hpp"
#include "recipe/credentials.hpp"
#include "recipe/instruction_tables.hpp"

namespace cairn {
namespace {

std::string read_hexadecimal(const TomlValue& table, std::string_view key, size_t digits) {
  const TomlValue* value = table.find(key);
  if (!value) return {};
  std::string text = lower(trim(value->string()));
  if (text.size() != digits || text.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw malformed("'{}' must be {} hexadecimal digits, but is '{}'", key, digits, value->string())
        .at(value->place())
        .with_hint(key == "commit" ? "'git rev-parse TAG^{commit}' prints it" : "'cairn recipe hash FILE' prints it");
  }
  return text;
}

/// These words go to apt and to conda as arguments and as lines of configuration.
void check_package_word(const TomlValue& value) {
  const std::string word = lower(trim(value.string()));
  if (word.empty() || word[0] == '-' ||
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-._=!") != std::string::npos) {
    throw malformed("'{}' is not a valid name for '{}'", value.string(), value.key()).at(value.place());
  }
}

void check_url(const TomlValue& value) {
  const std::string url = lower(trim(value.string()));
  if (url.starts_with("https://") || url.starts_with("http://") || url.starts_with("file://")) return;
  throw malformed("'url' must start with https://, http:// or file://").at(value.place());
}

void check_source_location(const Source& source, const TomlValue& value) {
  if (source.kind == Source::Kind::url) return check_url(value);
  if (source.kind == Source::Kind::directory) return;
  if (source.kind == Source::Kind::git) {
    if (!source.location.empty() && source.location[0] != '-') return;
    throw malformed("'git' must be a repository's URL or path").at(value.place());
  }
  check_package_word(value);
  if (source.kind == Source::Kind::conda && split(source.location, "=").size() != 3) {
    throw malformed("'conda' must be name=version=build, but is '{}'", source.location).at(value.place());
  }
}

void read_source_location(const TomlValue& table, Source& source) {
  const TomlValue* location = nullptr;
  for (const std::string& key : enum_names(Source::Kind{})) {
    const Source::Kind kind = enum_named<Source::Kind>(key).value();
    const TomlValue* value = table.find(key);
    if (!value) continue;
    if (location && source.kind == Source::Kind::url && kind != Source::Kind::git) {
      check_url(*location);
      source.address = as_one_word(trim(location->string()));
    } else if (location) {
      throw malformed("a source has both '{}' and '{}'", location->key(), key)
          .at(value->place())
          .with_hint("write each alternative as a table of its own");
    }
    location = value;
    source.kind = kind;
  }
  if (!location) throw malformed("a source needs one of url, git, apt, deb, conda and directory").at(table.place());
  source.location = as_one_word(trim(location->string()));
  check_source_location(source, *location);
}

/// A directory has no checksum to state: whatever it holds when the plan is made is the source.
void identify_directory(const TomlValue& table, Source& source) {
  const TomlValue& written = table.at("directory");
  const fs::path directory = fs::weakly_canonical(fs::path(written.place().file).parent_path() / written.string());
  if (!fs::is_directory(directory)) {
    throw malformed("{} is not a directory", directory.string())
        .at(written.place())
        .with_hint("a relative path starts at the recipe's own directory");
  }
  for (const char* key : {"sha256", "tree", "commit", "subdir", "omit"}) {
    if (const TomlValue* value = table.find(key)) throw malformed("a directory takes no '{}'", key).at(value->place());
  }
  source.location = directory.string();
  source.tree = tree_hash(directory);
}

void check_source_identity(const Source& source, const Place& place) {
  if (source.kind == Source::Kind::git) {
    if (source.commit.empty()) throw malformed("a git source needs a 'commit'").at(place);
    if (!source.sha256.empty() || !source.tree.empty()) {
      throw malformed("a git source is verified by its 'commit', and takes no 'sha256' or 'tree'").at(place);
    }
  } else if (!source.commit.empty()) {
    throw malformed("only a git source takes a 'commit'").at(place);
  } else if (source.sha256.empty() && (source.kind != Source::Kind::url || source.tree.empty())) {
    throw malformed("a source needs a 'sha256'").at(place).with_hint("'cairn recipe hash FILE' prints it");
  }
}

}  // namespace

Source archive_source(const std::string& url, const TomlValue& table) {
  if (!url.starts_with("file://")) check_url(table.at("url"));
  Source source{.location = as_one_word(trim(url)), .sha256 = read_hexadecimal(table, "sha256", 64)};
  check_source_identity(source, table.place());
  return source;
}

void complete_source(const TomlValue& table, Source& source) {
  read_source_location(table, source);
  if (source.kind == Source::Kind::directory) return identify_directory(table, source);
  source.sha256 = read_hexadecimal(table, "sha256", 64);
  source.tree = read_hexadecimal(table, "tree", 64);
  source.commit = read_hexadecimal(table, "commit", 40);
  check_source_identity(source, table.place());
  if (const TomlValue* suite = table.find("suite")) {
    check_package_word(*suite);
    source.suite = lower(trim(suite->string()));
  }
}

}  // namespace cairn
