#include "stack/module_tree.hpp"

#include <algorithm>

namespace cairn {
namespace {

fs::path partitions_directory(const fs::path& root) { return root / "partitions"; }

fs::path partition_file_of(const ModuleTree& tree) { return tree.top() / "partition.json"; }

Partition recorded_partition(const ModuleTree& tree) {
  const fs::path file = partition_file_of(tree);
  try {
    return decode_document(read_file(file), file, [&](const Json& json) {
      return Partition::parse(tree.partition, json.at("spec").get<std::string>(), {file});
    });
  } catch (const Error& error) {
    throw error.hint().empty() ? error.with_hint("installing the stack file again restores it") : error;
  }
}

}  // namespace

fs::path ModuleTree::top() const { return partition.empty() ? root : partitions_directory(root) / partition; }

std::vector<ModuleTree> module_trees_of(const fs::path& root) {
  std::vector<ModuleTree> trees = {{root}};
  for (const fs::path& directory : list_directory(partitions_directory(root))) {
    // A site may link a second name to a partition.
    ModuleTree tree{root, directory.filename()};
    if (!fs::is_symlink(directory) && fs::exists(partition_file_of(tree))) trees.push_back(std::move(tree));
  }
  return trees;
}

std::vector<ModuleTree> module_trees_of(const Store& store, const std::string& partition) {
  std::vector<ModuleTree> trees;
  for (const fs::path& root : store.roots()) append(trees, module_trees_of(root));
  if (partition.empty()) return trees;
  partition_named(store, partition);
  std::erase_if(trees, [&](const ModuleTree& tree) { return tree.partition != partition; });
  return trees;
}

std::vector<Partition> partitions_of(const Store& store) {
  std::vector<Partition> partitions;
  for (const ModuleTree& tree : module_trees_of(store, "")) {
    if (!tree.partition.empty() && std::ranges::count(partitions, tree.partition, &Partition::name) == 0)
      partitions.push_back(recorded_partition(tree));
  }
  return partitions;
}

Partition partition_named(const Store& store, const std::string& name) {
  const std::vector<Partition> partitions = partitions_of(store);
  if (const auto found = std::ranges::find(partitions, name, &Partition::name); found != partitions.end())
    return *found;
  throw unknown_partition(name, texts_of(partitions, &Partition::name), "the root " + store.root().string());
}

ModuleTree open_module_tree(const Store& store, const Partition& partition) {
  ModuleTree tree{store.root(), partition.name};
  if (partition.name.empty()) return tree;
  store.access().share(partitions_directory(store.root()));
  const std::string text = json_text(versioned({{"spec", partition.spec.str()}}));
  if (read_file_if_present(partition_file_of(tree)) != text) publish_file(partition_file_of(tree), text);
  return tree;
}

}  // namespace cairn
