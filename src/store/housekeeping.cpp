#include "store/housekeeping.hpp"

#include <algorithm>
#include <regex>

#include "source/source_directory.hpp"
#include "store/contents.hpp"
#include "store/pin.hpp"

namespace cairn {
namespace {

void add_source_names(const std::vector<Source>& alternatives, std::set<std::string>& names) {
  for (const Source& source : alternatives) {
    for (const std::string& name : stored_names(source)) names.insert(name);
  }
}

/// The name of the source that a file holds, or is an unfinished download of. Empty for a file of the site's own.
std::string source_held_by(const fs::path& file) {
  static const std::regex stored("(tree-)?[0-9a-f]{64}|git-[0-9a-f]{40,64}");
  const std::string name = is_temporary_name(file) ? file.stem().stem().string().substr(1) : file.filename().string();
  return std::regex_match(name, stored) ? name : "";
}

}  // namespace

Clutter Clutter::of(Paths paths) {
  Footprint total;
  for (const fs::path& path : paths) {
    try {
      const fs::file_status status = fs::symlink_status(path);
      total += fs::is_directory(status) ? Contents(path).footprint()
                                        : Footprint{fs::is_regular_file(status) ? fs::file_size(path) : 0, 1};
    } catch (const std::exception&) {
      continue;
    }
  }
  return {std::move(paths), total};
}

Housekeeper::Housekeeper(const Store& store, const std::vector<Installation>& leaving, const Report& report)
    : store_(store),
      report_(report),
      lease_(take_removal_lease(store, report)),
      pinned_(pinned_hashes(store, lease_)),
      staying_(store.installations()) {
  std::erase_if(staying_, [&](const Installation& installation) {
    return std::ranges::count(leaving, installation.prefix, &Installation::prefix) > 0;
  });
}

Clutter Housekeeper::keep_all_sources(const std::string& reason) const {
  report_({.kind = Event::Kind::warning, .text = "no source is removed, since " + reason});
  return {};
}

Clutter Housekeeper::unneeded_sources() const {
  std::set<std::string> hashes;
  std::set<std::string> needed;
  for (const Installation& installation : staying_) {
    try {
      for (const Node& node : recorded_plan(installation.prefix).nodes) {
        hashes.insert(node.hash);
        add_source_names(node.instructions.sources, needed);
        for (const Resource& resource : node.instructions.resources) add_source_names(resource.sources, needed);
      }
    } catch (const Error&) {
      return keep_all_sources("the plan of " + installation.label() +
                              " cannot be read; uninstall it, and install it again");
    }
  }
  // A pin names packages, but not their sources.
  for (const auto& [hash, holder] : pinned_) {
    if (!hashes.contains(hash)) return keep_all_sources("an install is running or queued: " + holder.str());
  }

  Paths files = list_directory(store_.root() / "sources");
  std::erase_if(files, [&](const fs::path& file) {
    const std::string name = source_held_by(file);
    return name.empty() || needed.contains(name);
  });
  return Clutter::of(files);
}

Clutter Housekeeper::unneeded_logs() const {
  std::set<std::string> needed;
  for (const auto& pin : pinned_) needed.insert(pin.first);
  for (const Installation& installation : staying_) needed.insert(installation.package.hash);

  const fs::path logs = store_.root() / "logs";
  Paths found = paths_matching(logs, "*.log");
  std::erase_if(found, [&](const fs::path& log) {
    return !is_hashed_name(log.filename().native()) || needed.contains(hash_in(log));
  });
  append(found, paths_matching(logs, "traces/*.json"));
  // Jobs read their lock file there, and those of an install inside an allocation have no pin under their own name.
  if (pinned_.empty()) append(found, paths_matching(logs, "slurm/cairn-????????"));
  return Clutter::of(found);
}

void Housekeeper::remove(const Clutter& clutter) const {
  lease_.confirm();
  for (const fs::path& path : clutter.paths) remove_tree(path);
}

}  // namespace cairn
