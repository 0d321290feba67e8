#include "binary/loader.hpp"

#include <algorithm>

#include "binary/file_walk.hpp"

namespace cairn {
namespace {

constexpr int longest_link_chain = 40;
/// How many paths that led nowhere take the room of one file.
constexpr size_t misses_per_file = 8;
constexpr size_t no_step = size_t(-1);

/// Follows the links of the last component. Empty if no regular file is at their end.
fs::path file_behind(fs::path path, const fs::path& tree) {
  std::error_code error;
  for (int links = 0; links < longest_link_chain; ++links) {
    const fs::file_status status = fs::symlink_status(path, error);
    if (!fs::is_symlink(status)) return fs::is_regular_file(status) ? path : fs::path();
    const fs::path text = fs::read_symlink(path, error);
    const fs::path inside = tree / text.relative_path();
    const bool rebased = text.is_absolute() && !tree.empty() && fs::exists(fs::symlink_status(inside, error));
    path = rebased ? inside : path.parent_path() / text;
  }
  return {};
}

}  // namespace

std::string expand_origin(const std::string& entry, const fs::path& origin) {
  return replace_all(replace_all(entry, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", origin.native());
}

std::vector<LoadStep> Loader::search_from(const fs::path& file, const Strings& until, size_t requesters) {
  const size_t remembered = std::max(objects_.size(), opened_.size() / misses_per_file);
  if (remembered > rules_.files_remembered) *this = Loader(std::move(rules_));
  Object* first = open(fs::absolute(file));
  // The kernel tells a program its real path, whereas a library keeps the one by which it was opened.
  if (first != nullptr && first->linkage.program) first = open(first->file);
  if (first == nullptr) return {};

  const size_t load = ++loads_;
  for (const std::string& name : until) intern(name)->ends = load;
  std::vector<LoadStep> steps;
  std::vector<Object*> fresh;       // By step: its object, unless an earlier step loaded it.
  std::vector<size_t> rpath_above;  // By step: the nearest step above it with a DT_RPATH.
  const auto add = [&](const std::string* name, Found found, size_t requester, size_t above) {
    steps.push_back({name, found.object, requester, found.assumed});
    rpath_above.push_back(above);
    const bool is_new = found.object != nullptr && std::exchange(found.object->seen_in, load) != load;
    fresh.push_back(is_new ? found.object : nullptr);
    if (is_new && found.object->soname != nullptr) found.object->soname->seen_in = load;
  };

  add(nullptr, {first}, 0, no_step);
  for (size_t step = 0; step < std::min(steps.size(), requesters); ++step) {
    Object* requester = fresh[step];
    if (requester == nullptr) continue;
    const bool uses_rpaths = !requester->linkage.has_runpath;
    for (Need& need : requester->needs) {
      if (std::exchange(need.name->seen_in, load) == load) continue;
      Found found{uses_rpaths ? search_own_path(*requester, need) : nullptr};
      for (size_t above = rpath_above[step]; uses_rpaths && !found.object && above != no_step;) {
        found.object = search(fresh[above]->directories, need.name->text, *requester);
        above = rpath_above[above];
      }
      if (!found.object && !contains(need.name->text, "/"))
        found.object = search(rules_.library_path, need.name->text, *requester);
      if (!found.object) found.object = search_own_path(*requester, need);
      if (!found.object && !need.by_system) need.by_system = search_system(*requester, need.name->text);
      const bool passes_rpath = uses_rpaths && !requester->directories.empty();
      add(&need.name->text, found.object ? found : *need.by_system, step, passes_rpath ? step : rpath_above[step]);
      if (need.name->ends == load) return steps;
    }
  }
  return steps;
}

Loader::Name* Loader::intern(const std::string& text) { return &names_.try_emplace(text, Name{text}).first->second; }

Loader::Object* Loader::open(const fs::path& path) {
  if (const auto known = opened_.find(path.native()); known != opened_.end()) return known->second;
  Object*& result = opened_[path.native()];
  const fs::path behind = file_behind(path, rules_.tree);
  if (behind.empty()) return nullptr;

  const fs::path& origin = real_directory(path.parent_path());
  const fs::path file = real_directory(behind.parent_path()) / behind.filename();
  if (file.parent_path() == origin && file.native() != path.native()) return result = open(file);
  auto linkage = linkage_of(file);
  if (!linkage) return nullptr;

  Object& object = objects_.emplace_back();
  static_cast<SharedObject&>(object) = {file, origin, std::move(*linkage)};
  if (!object.linkage.soname.empty()) object.soname = intern(object.linkage.soname);
  for (const std::string& name : object.linkage.needed) object.needs.push_back({intern(name)});
  for (const std::string& entry : object.linkage.run_path) {
    append(object.directories, directories_of(entry, origin));
  }
  return result = &object;
}

const fs::path& Loader::real_directory(const fs::path& directory) {
  const auto [entry, is_new] = real_directories_.try_emplace(directory.native());
  if (is_new) entry->second = real_path(directory);
  return entry->second;
}

/// An entry that depends on the current directory leads nowhere that can be relied on.
Paths Loader::directories_of(const std::string& entry, const fs::path& origin) const {
  if (const std::string plain = replace_all(entry, "${LIB}", "$LIB"); contains(plain, "$LIB")) {
    Paths directories = directories_of(replace_all(plain, "$LIB", "lib64"), origin);
    append(directories, directories_of(replace_all(plain, "$LIB", "lib"), origin));
    return directories;
  }
  const fs::path directory = expand_origin(entry, origin);
  if (!directory.is_absolute()) return {};
  if (rules_.tree.empty() || !entry.starts_with('/')) return {directory};
  return {rules_.tree / directory.relative_path(), directory};
}

Loader::Object* Loader::search(const Paths& directories, const std::string& name, const Object& requester) {
  for (const fs::path& directory : directories) {
    Object* object = open(directory / name);
    if (object != nullptr && object->linkage.machine == requester.linkage.machine) return object;
  }
  return nullptr;
}

Loader::Object* Loader::search_own_path(Object& requester, Need& need) {
  if (!need.by_own_path) {
    const fs::path name = need.name->text;
    const Paths named = name.has_parent_path() ? directories_of(name.parent_path(), requester.origin) : Paths();
    need.by_own_path = search(name.has_parent_path() ? named : requester.directories, name.filename(), requester);
  }
  return *need.by_own_path;
}

Loader::Found Loader::search_system(const Object& requester, const std::string& name) {
  if (contains(name, "/") || requester.linkage.skips_system_directories) return {};
  if (Object* object = search(rules_.system_directories, name, requester)) return {object};
  for (auto [stray, end] = rules_.strays.equal_range(name); stray != end; ++stray) {
    const fs::path& file = stray->second;
    if (Object* object = search({file.parent_path()}, file.filename(), requester)) return {object, true};
  }
  return {search(rules_.last_directories, name, requester)};
}

std::vector<size_t> chain_to(const std::vector<LoadStep>& steps, size_t step) {
  std::vector<size_t> chain = {step};
  while (chain.back() != 0) chain.push_back(steps[chain.back()].requester);
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace cairn
