#include "store/store.hpp"

#include <algorithm>
#include <memory>
#include <set>
#include <tuple>

#include "plan/lock_file.hpp"
#include "store/contents.hpp"
#include "store/root.hpp"

namespace cairn {
namespace {

/// One listing of the stores, whose names say which manifests are worth reading.
class PrefixIndex {
 public:
  explicit PrefixIndex(Paths stores) : stores_(std::move(stores)) {
    for (size_t store = 0; store < stores_.size(); ++store) {
      for (const std::string& name : names_in(stores_[store])) {
        if (is_hashed_name(name))
          entries_.push_back({name.substr(hash_length + 1), name.substr(0, hash_length), store});
      }
    }
    std::ranges::stable_sort(entries_, {}, &Entry::label);
  }

  /// An empty `name` or `hash` stands for all.
  std::vector<Installation> read(const std::string& name, const std::string& hash) const {
    const std::string start = name.empty() ? name : name + "-";
    std::vector<Installation> found;
    std::set<std::string> seen;
    for (auto entry = std::ranges::lower_bound(entries_, start, {}, &Entry::label);
         entry != entries_.end() && entry->label.starts_with(start); ++entry) {
      if (!entry->hash.starts_with(hash)) continue;
      std::optional<Installation> installation =
          read_manifest(stores_[entry->store] / (entry->hash + "-" + entry->label));
      if (!installation || (!name.empty() && installation->package.name != name)) continue;
      if (seen.insert(installation->package.hash).second) found.push_back(std::move(*installation));
    }
    std::ranges::sort(found, {}, [](const Installation& installation) {
      return std::tie(installation.package.name, installation.package.version, installation.package.hash);
    });
    return found;
  }

 private:
  struct Entry {
    std::string label;  ///< `name-version`
    std::string hash;
    size_t store = 0;
  };

  Paths stores_;
  std::vector<Entry> entries_;  ///< By label, and then in the order of the stores.
};

std::vector<InstalledPackage> summaries_of(std::vector<Installation> installations) {
  std::vector<InstalledPackage> packages;
  packages.reserve(installations.size());
  for (Installation& installation : installations) {
    if (!installation.damaged) packages.push_back(std::move(installation.package));
  }
  return packages;
}

/// One that is damaged, or that has lost what it used upstream, has to be installed again.
bool holds_valid_package(const fs::path& prefix) {
  const std::optional<Installation> installation = read_manifest(prefix);
  return installation && !installation->damaged && all_exist(installation->borrowed.value_or(Strings()));
}

/// A manifest answers for these, which spares reading the plan.
bool asks_only_name_version_and_hash(const Spec& spec) {
  const PackageSpec plain{.name = spec.root.name, .versions = spec.root.versions, .hash = spec.root.hash};
  return spec.dependencies.empty() && spec.root.str() == plain.str();
}

}  // namespace

Store::Store(const Site& site) : root_(site.root), roots_{site.root}, access_(site.group, site.mode) {
  for (const fs::path& upstream : site.upstreams) {
    if (upstream != root_) roots_.push_back(upstream);
  }
  for (const fs::path& root : roots_) {
    check_root_format(root);
    directories_.push_back(store_directory_of(root, root == root_ ? site.padding : 0));
  }
}

void Store::open_for_writing() const { prepare_root(root_, directory(), access_); }

std::optional<fs::path> Store::committed_prefix(const Node& node) const {
  for (const fs::path& store : directories_) {
    if (fs::path prefix = store / node.directory_name(); holds_valid_package(prefix)) return prefix;
  }
  return std::nullopt;
}

fs::path Store::prefix_of(const Node& node) const {
  if (node.action == Action::external) return node.external_prefix;
  const fs::path own = directory() / node.directory_name();
  return directories_.size() == 1 ? own : committed_prefix(node).value_or(own);
}

Prefixes Store::prefixes(const Plan& plan) const {
  Prefixes prefixes;
  for (const Node& node : plan.nodes) prefixes[node.name] = prefix_of(node);
  return prefixes;
}

bool Store::is_installed(const Node& node) const {
  return node.action != Action::external && committed_prefix(node).has_value();
}

void Store::mark_installed(Plan& plan) const {
  for (Node& node : plan.nodes) {
    if (is_installed(node)) {
      node.action = Action::installed;
    } else if (node.action == Action::installed) {
      node.action = Action::build;
    }
  }
}

Inventory Store::inventory() const {
  const auto index = std::make_shared<const PrefixIndex>(directories_);
  return {[index](const std::string& name) { return summaries_of(index->read(name, "")); },
          [index](const std::string& hash) { return summaries_of(index->read("", hash)); }};
}

std::vector<Installation> Store::installations() const { return PrefixIndex(directories_).read("", ""); }

std::vector<Installation> Store::find(const Spec& spec) const {
  std::vector<Installation> found = PrefixIndex(directories_).read(spec.root.name, spec.root.hash);
  std::erase_if(found, [&](const Installation& installation) {
    if (!installation.needs_are_known) return !asks_only_name_version_and_hash(spec) || !spec.root.versions.is_any();
    if (!spec.root.versions.contains(installation.package.version)) return true;
    if (asks_only_name_version_and_hash(spec)) return false;
    const Plan plan = recorded_plan(installation.prefix);
    return !satisfies(plan, plan.at(installation.package.name), spec);
  });
  return found;
}

void Store::commit(const Plan& plan, const Node& node, const Json& evidence) const {
  const fs::path prefix = directory() / node.directory_name();
  const fs::path records = records_of(prefix);
  write_file(evidence_file_of(prefix), json_text(versioned(evidence)));
  write_file(plan_file_of(prefix), json_text(plan_to_json(plan.rooted_at(node))));
  access_.apply_to_tree(prefix);

  const Contents contents(prefix);
  write_file(contents_file_of(prefix), json_text(contents.fingerprints()));
  const fs::path draft = temporary_sibling(manifest_of(prefix));
  Footprint footprint = contents.footprint();
  footprint.inodes += 2;
  write_file(draft, manifest_text(plan, node, footprint, versioned(evidence),
                                  borrowed_prefixes(plan.runtime_dependencies(node))));
  access_.apply_to_tree(records);

  contents.sync({contents_file_of(prefix), draft, directory()});
  fs::rename(draft, manifest_of(prefix));
  sync_path(records);
}

void Store::discard(const Node& node) const {
  const fs::path prefix = directory() / node.directory_name();
  if (holds_valid_package(prefix)) return;
  remove_tree(manifest_of(prefix));
  remove_or_move_away(prefix);
}

Strings Store::borrowed_prefixes(const Nodes& nodes) const {
  Strings prefixes;
  for (const Node* node : directories_.size() > 1 ? nodes : Nodes()) {
    const fs::path prefix = prefix_of(*node);
    if (node->action != Action::external && prefix.parent_path() != directory()) prefixes.push_back(prefix);
  }
  return prefixes;
}

bool all_exist(const Strings& prefixes) {
  return std::ranges::all_of(prefixes, [](const std::string& prefix) { return fs::exists(manifest_of(prefix)); });
}

bool remove_or_move_away(const fs::path& tree) try {
  remove_tree(tree);
  return true;
} catch (const Error&) {
  if (!is_temporary_name(tree)) fs::rename(tree, temporary_sibling(tree));
  return false;
}

}  // namespace cairn
