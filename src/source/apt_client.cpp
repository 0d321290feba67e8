#include "source/apt_client.hpp"

#include <algorithm>
#include <tuple>

#include "source/url.hpp"

namespace cairn {
namespace {

constexpr const char* apt_helper = "/usr/lib/apt/apt-helper";

/// The machine's hooks after an update speak of the machine's lists, so they are cleared.
constexpr const char* apt_private_options = R"(#clear APT::Update;
Acquire::Retries "1";
Acquire::http::Timeout "10";
Acquire::https::Timeout "10";
Acquire::Check-Valid-Until "false";
Debug::NoLocking "true";
pkgCacheFile::Generate "false";
)";

std::string apt_field(const Strings& lines, const std::string& name) {
  for (const std::string& line : lines) {
    if (line.starts_with(name + ":")) return std::string(trim(line.substr(name.size() + 1)));
  }
  return {};
}

/// An index holds tens of megabytes, so it is searched as it passes.
std::optional<std::string> search_apt_index(const fs::path& index, const std::string& sha256) {
  std::optional<std::string> found;
  std::string pending;
  const auto search = [&](std::string_view piece) {
    if (found) return;
    const size_t whole = pending.append(piece).rfind("\n\n");
    if (whole == std::string::npos) return;
    found = find_in_apt_index(std::string_view(pending).substr(0, whole), sha256);
    pending.erase(0, whole);
  };
  if (!run({.argv = {apt_helper, "cat-file", index}, .on_output = search}).ok()) {
    throw failure("apt cannot read its list {}", index.string());
  }
  search("\n\n");
  return found;
}

}  // namespace

std::optional<std::string> find_in_apt_index(std::string_view paragraphs, const std::string& sha256) {
  const size_t at = paragraphs.find(sha256);
  if (at == std::string_view::npos) return std::nullopt;
  const size_t before = paragraphs.rfind("\n\n", at);
  const size_t start = before == std::string_view::npos ? 0 : before;
  const Strings lines = lines_of(paragraphs.substr(start, paragraphs.find("\n\n", at) - start));
  if (std::string file = apt_field(lines, "Filename"); !file.empty()) return file;
  const Strings words = split(paragraphs.substr(at, paragraphs.find('\n', at) - at), " \t\r");
  if (words.size() != 3) return std::nullopt;
  return apt_field(lines, "Directory") + "/" + words[2];
}

void AptClient::read_machine_configuration() {
  if (!setting_.has("apt-get")) throw failure("this machine has no apt");
  const std::string targets = setting_.output_of(
      {"apt-get", "indextargets", "--no-release-info", "--format", "archive $(REPO_URI) $(RELEASE) $(COMPONENT)"});
  std::vector<Strings> entries;
  for (const std::string& line : lines_of(targets)) {
    Strings words = split(line, " ");
    if (words.size() == 4 && words[0] == "archive" && words[3] == "main") entries.push_back(std::move(words));
  }
  if (entries.empty()) throw failure("apt's configuration names no archive with a 'main' component");
  // Security updates and vendors' repositories stand in the same list, and have no other suites.
  archive_ = std::ranges::min(entries, {}, [](const Strings& entry) {
    return std::tuple(contains(entry[1] + entry[2], "security"), !entry[1].ends_with("/debian/"),
                      !contains(entry[1], "debian"));
  })[1];
  for (const Strings& entry : entries) {
    if (entry[1] == archive_) own_suites_.push_back(entry[2]);
  }
  write_file(state_.emplace(setting_.scratch, "apt").path() / "apt.conf", apt_private_options);
}

// The list is marked as trusted because the machine's keyring may predate the suite. It only tells where a file lies:
// what is trusted is the recipe's checksum.
fs::path AptClient::fetch_index(const std::string& suite, bool binary) {
  const fs::path state = state_.value().path() / std::to_string(indexes_.size());
  const std::string target = binary ? "Packages" : "Sources";
  make_directories(state / "lists" / "partial");
  write_file(state / "sources.list", fmt::format("{} [trusted=yes target={}] {} {} main\n", binary ? "deb" : "deb-src",
                                                 target, archive_, suite));
  const Outcome update =
      setting_.run({"apt-get", "update", "-q", "-c", state.parent_path() / "apt.conf",
                    "-oDir::Etc::sourcelist=" + (state / "sources.list").string(), "-oDir::Etc::sourceparts=-",
                    "-oDir::State::lists=" + (state / "lists").string(), "-oDir::Cache=" + state.string()});
  for (const fs::path& list : list_directory(state / "lists")) {
    if (contains(list.filename().string(), "_" + target)) return list;
  }
  const bool absent = update.ok() ? !contains(update.output, "Failed to fetch")
                                  : contains(update.output, " 404 ") || contains(lower(update.output), "not found");
  if (!absent) unreachable_ = client_complaint(update.output);
  return {};
}

const fs::path& AptClient::index_of(const std::string& suite, bool binary) {
  const std::pair key(suite, binary);
  if (!indexes_.contains(key) && unreachable_.empty()) indexes_.emplace(key, fetch_index(suite, binary));
  const fs::path& index = indexes_[key];
  if (index.empty() && !unreachable_.empty()) throw failure("apt cannot get its lists: {}", unreachable_);
  return index;
}

std::string AptClient::locate(const Source& source) {
  const std::lock_guard lock(mutex_);
  if (!state_) read_machine_configuration();
  // A file moves from unstable through testing to stable, so it may have left the suite that the recipe names.
  Strings suites = own_suites_;
  suites.insert(suites.begin(), source.suite);
  suites.insert(suites.end(), {"sid", "testing", "stable", "oldstable"});
  Strings searched;
  for (const std::string& suite : suites) {
    if (suite.empty() || std::ranges::find(searched, suite) != searched.end()) continue;
    const fs::path& index = index_of(suite, source.kind == Source::Kind::deb);
    if (index.empty()) continue;
    if (const auto path = search_apt_index(index, source.sha256)) return location_under(archive_, *path);
    searched.push_back(suite);
  }
  if (searched.empty()) throw failure("{} serves no list for {}", redact_urls(archive_), suites[source.suite.empty()]);
  throw failure("no file in {} has the sha256 {}", join(searched, ", "), source.sha256);
}

// Not `apt-get source`, which also asks for files that some mirrors lack, and then reports failure.
void AptClient::fetch(const Source& source, const fs::path& file) {
  std::string url = locate(source);
  if (url.starts_with("file:")) url.replace(0, 4, "copy");  // For file:, apt would make a link.
  setting_.output_of({apt_helper, "-c", state_.value().path() / "apt.conf", "download-file", url, file});
}

}  // namespace cairn
