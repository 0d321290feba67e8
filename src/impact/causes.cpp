#include "impact/causes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/json.hpp"
#include "plan/hash.hpp"

namespace cairn {
namespace {

using Facts = std::map<std::string, Json>;

/// A line of a record is a key, a blank and JSON. The key may hold a file's name, and so blanks of its own.
Facts facts_of(const Plan& plan, const Node& node) {
  Facts facts;
  for (const std::string& line : hash_record(plan, node)) {
    size_t blank = line.find(' ');
    while (!Json::accept(line.substr(blank))) blank = line.find(' ', blank + 1);
    facts[line.substr(0, blank)] = Json::parse(line.substr(blank));
  }
  return facts;
}

std::string fact_text(const Json& value) {
  if (value.is_null() || value.empty()) return "none";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

Strings items_only_in(const Json& list, const Json& other) {
  Strings items;
  for (const Json& item : list) {
    if (std::count(other.begin(), other.end(), item) < std::count(list.begin(), list.end(), item))
      items.push_back(fact_text(item));
  }
  return items;
}

/// `what` is a `patch`, an `argument` or a `version`.
bool is_local_change(const Node& node, const std::string& what, const std::string& item) {
  const std::string name = what == "patch" ? fs::path(item).filename().string() : item;
  return std::ranges::count(node.instructions.local, what + " " + name) > 0;
}

/// `patch added: fix.patch`, with `local` in front if the site's configuration brought it.
std::string item_news(const Node& node, const std::string& what, const std::string& verb, const std::string& item) {
  if (!is_local_change(node, what, item)) return fmt::format("{} {}: {}", what, verb, item);
  return fmt::format("local {} {}: {}", what, verb, what == "patch" ? fs::path(item).filename().string() : item);
}

/// Words the facts in which two records differ.
class CauseFinder {
 public:
  CauseFinder(const Plan& before, const Plan& after, const std::string& name)
      : old_(before.at(name)),
        new_(after.at(name)),
        old_facts_(facts_of(before, old_)),
        new_facts_(facts_of(after, new_)) {}

  std::vector<Cause> causes() && {
    std::set<std::string> keys;
    for (const Facts* facts : {&old_facts_, &new_facts_}) {
      for (const auto& fact : *facts) keys.insert(fact.first);
    }
    // An external's record says nothing of a build, so all of that would seem to have changed.
    const bool both_are_built = old_.action != Action::external && new_.action != Action::external;
    for (const std::string& key : keys) {
      if (old_facts_[key] == new_facts_[key]) continue;
      if (!compare_choice(key) && (both_are_built || old_.action == new_.action)) compare_build(key);
    }
    std::ranges::stable_sort(causes_, {}, &Cause::kind);
    return std::move(causes_);
  }

 private:
  using Kind = Cause::Kind;

  void add(Kind kind, std::string text) {
    if (std::ranges::count(causes_, text, &Cause::text) == 0) causes_.push_back({kind, std::move(text)});
  }

  void add_change(Kind kind, const std::string& what, const std::string& before, const std::string& after) {
    add(kind, fmt::format("{} {} -> {}", what, before, after));
  }

  void add_changed_fact(Kind kind, const std::string& what, const std::string& key) {
    add_change(kind, what, fact_text(old_facts_[key]), fact_text(new_facts_[key]));
  }

  void add_changed_list(Kind kind, const std::string& what, const std::string& key) {
    const Strings added = items_only_in(new_facts_[key], old_facts_[key]);
    const Strings removed = items_only_in(old_facts_[key], new_facts_[key]);
    for (const std::string& item : added) add(kind, item_news(new_, what, "added", item));
    for (const std::string& item : removed) add(kind, item_news(old_, what, "removed", item));
    if (added.empty() && removed.empty()) add(kind, what + " order changed");
  }

  /// What externals have too. False for any other fact.
  bool compare_choice(const std::string& key) {
    if (key == "package") {
      const auto version = [](const Node& node) {
        return node.version.str() + (is_local_change(node, "version", node.version.str()) ? " (local)" : "");
      };
      add_change(Kind::version, "version", version(old_), version(new_));
    } else if (key == "external") {
      const auto origin = [](const Node& node) {
        return node.action == Action::external ? "external at " + node.external_prefix.string() : "built by cairn";
      };
      add(Kind::external, origin(old_) + " -> " + origin(new_));
    } else if (key.starts_with("variant.")) {
      compare_variant(key.substr(key.find('.') + 1));
    } else {
      return false;
    }
    return true;
  }

  void compare_variant(const std::string& name) {
    const auto setting = [&](const Node& node) -> std::string {
      const auto found = node.variants.find(name);
      if (found == node.variants.end()) return "absent";
      const Values values = found->second.empty() ? Values{"none"} : found->second;
      return std::string(trim(PackageSpec{.variants = {{name, values}}}.str()));
    };
    add_change(Kind::variant, "variant", setting(old_), setting(new_));
  }

  void compare_build(const std::string& key) {
    const std::string rest = key.substr(key.find('.') + 1);
    if (key == "amdgpu_target" || key == "test_target") {
      add_changed_fact(Kind::amdgpu_target, key, key);
    } else if (key == "target" || key == "compiler") {
      compare_toolchain(key);
    } else if (key.starts_with("compiler.")) {
      add_changed_fact(Kind::compiler, "the compiler's " + rest, key);
    } else if (key.starts_with("flags.")) {
      add_changed_fact(Kind::flags, rest, key);
    } else if (key == "build.patches") {
      add_changed_list(Kind::patch, "patch", key);
    } else if (key == "build.args") {
      add_changed_list(Kind::args, "argument", key);
    } else if (key.starts_with("files.")) {
      compare_file(rest, key);
    } else if (key == "sources" || key == "resources") {
      // Of a new version, this goes without saying.
      if (old_.version == new_.version) add(Kind::source, key == "sources" ? "source changed" : "resources changed");
    } else if (key.starts_with("depends.")) {
      compare_dependency(rest, old_facts_[key], new_facts_[key]);
    } else if (key == "proofs" || key == "waivers") {
      add(Kind::proofs, key + " changed");
    } else if (key.starts_with("merges.")) {
      add(Kind::inherited, "stack rules of " + rest.substr(0, rest.find('.')) + " changed");
    } else if (key.starts_with('{')) {
      add_changed_fact(Kind::inherited, key, key);
    } else {
      add(Kind::recipe, "recipe changed: " + key);
    }
  }

  void compare_toolchain(const std::string& key) {
    const Kind kind = key == "target" ? Kind::target : Kind::compiler;
    const Json& before = old_facts_[key];
    const Json& after = new_facts_[key];
    // The name leads, and its flags or paths follow from it.
    const auto [first, second] = std::mismatch(before.begin(), before.end(), after.begin(), after.end());
    if (first == before.end() || second == after.end()) return add_changed_fact(kind, key, key);
    const char* detail = first == before.begin() ? "" : kind == Kind::target ? " flags" : " path";
    add_change(kind, key + detail, fact_text(*first), fact_text(*second));
  }

  /// A file that only one build has is named by a patch or an argument that only that one has.
  void compare_file(const std::string& name, const std::string& key) {
    if (old_facts_[key].is_null() || new_facts_[key].is_null()) return;
    const bool is_patch = std::ranges::count(new_.instructions.build.patches, name) > 0;
    add(is_patch ? Kind::patch : Kind::recipe, item_news(new_, is_patch ? "patch" : "file", "edited", name));
  }

  void compare_dependency(const std::string& name, const Json& before, const Json& after) {
    if (before.is_null() || after.is_null()) {
      add(Kind::dependency, fmt::format("dependency {}: {}", before.is_null() ? "added" : "removed", name));
    } else if (before.front() != after.front()) {
      add_change(Kind::dependency, "dependency on " + name + ":", fact_text(before.front()), fact_text(after.front()));
    }
  }

  const Node& old_;
  const Node& new_;
  Facts old_facts_;
  Facts new_facts_;
  std::vector<Cause> causes_;
};

}  // namespace

std::vector<Cause> causes_between(const Plan& before, const Plan& after, const std::string& name) {
  return CauseFinder(before, after, name).causes();
}

}  // namespace cairn
