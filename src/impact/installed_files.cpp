#include "impact/installed_files.hpp"

#include "binary/file_walk.hpp"
#include "binary/system_directories.hpp"

namespace cairn {

InstalledFiles::InstalledFiles(const Plan& plan, const Store& store)
    : store_(store), loader_({.system_directories = system_library_directories()}) {
  for (const Node& node : plan.nodes) {
    if (store.is_installed(node)) installed_[node.name] = real_path(store.prefix_of(node));
    if (node.action != Action::external || node.external_prefix.empty()) continue;
    // Nothing tells an external's files in /usr from those of libc.
    const fs::path prefix = real_path(node.external_prefix);
    if (prefix != "/" && prefix != "/usr") external_[node.name] = prefix;
  }
}

fs::path InstalledFiles::prefix_of(const std::string& package) const {
  return installed_.contains(package) ? installed_.at(package) : fs::path();
}

fs::path InstalledFiles::prefix_like(const Node& wanted) const {
  for (const Installation& installation : store_.find({.root = {.name = wanted.name}})) {
    const InstalledPackage& other = installation.package;
    if (other.hash != wanted.hash && other.version == wanted.version && other.variants == wanted.variants) {
      return real_path(installation.prefix);
    }
  }
  return {};
}

std::string InstalledFiles::owner_of(const fs::path& file) const {
  for (const Prefixes* prefixes : {&installed_, &external_}) {
    for (const auto& [name, prefix] : *prefixes) {
      if (file.native().starts_with(prefix.native() + "/")) return name;
    }
  }
  return {};
}

const std::vector<InstalledBinary>& InstalledFiles::binaries_in(const fs::path& prefix) {
  const auto [entry, is_new] = binaries_.try_emplace(prefix);
  std::vector<InstalledBinary>& binaries = entry->second;
  if (!is_new || prefix.empty()) return binaries;
  walk_tree(prefix, [&](const fs::directory_entry& file) {
    std::vector<LoadStep> steps = is_plain_file(file) ? loader_.load(file.path()) : std::vector<LoadStep>();
    if (steps.empty()) return;
    const fs::path name = file.path().lexically_relative(prefix);
    const bool apart = name.parent_path() != "lib" && name.parent_path() != "lib64" && name.has_parent_path();
    const bool plug_in = apart && !steps.front().object->linkage.program;
    binaries.push_back({file.path(), name, plug_in, std::move(steps)});
  });
  return binaries;
}

}  // namespace cairn
