#include <algorithm>
#include <set>
#include <unordered_map>

#include "audit/finding.hpp"
#include "binary/exports.hpp"
#include "binary/file_walk.hpp"
#include "binary/loader.hpp"
#include "binary/system_directories.hpp"
#include "impact/analysis.hpp"

namespace cairn {
namespace {

struct TreeBinary {
  fs::path path;
  std::string soname;  ///< Or else its file's name.
  bool program = false;
};

/// `a -> b -> c`, without the middle of a very long one.
std::string chain_text(const std::string& first, const std::vector<LoadStep>& steps) {
  constexpr size_t kept_at_each_end = 12;
  const std::vector<size_t> chain = chain_to(steps, steps.size() - 1);
  std::string text = first;
  for (size_t i = 1; i < chain.size(); ++i) {
    if (i == kept_at_each_end && chain.size() > 2 * kept_at_each_end + 1) {
      i = chain.size() - kept_at_each_end;
      text += fmt::format(" -> ({} more)", i - kept_at_each_end);
    }
    text += " -> " + *steps[chain[i]].name;
  }
  return text;
}

class TreeAnalysis {
 public:
  TreeAnalysis(const fs::path& top, const Strings& sonames)
      : top_(top), real_top_(real_path(top)), sonames_(sonames), loader_(survey()) {}

  Impact run() {
    Impact impact;
    for (const std::string& soname : sonames_) impact.changes.push_back("no " + soname + remark_on(soname));
    for (const TreeBinary& binary : binaries_) impact.items.push_back(judge(binary));
    for (size_t i = 0; i < binaries_.size() && !plug_ins_.empty(); ++i) {
      if (impact.items[i].verdict == Verdict::unaffected) add_lost_plug_ins(binaries_[i], impact.items[i]);
    }
    return impact;
  }

 private:
  SearchRules survey() {
    SearchRules rules{.tree = real_top_,
                      .system_directories = system_library_directories(real_top_),
                      .last_directories = system_library_directories()};
    walk_files(top_, [&](const fs::path& file) {
      const auto linkage = linkage_of(file);
      if (!linkage) return;
      const std::string soname = linkage->soname.empty() ? file.filename().string() : linkage->soname;
      needed_.insert(linkage->needed.begin(), linkage->needed.end());
      if (is_missing(soname)) return;
      binaries_.push_back({file, soname, linkage->program});
      rules.strays.emplace(soname, fs::absolute(file));
    });
    // A library may also be needed by its path.
    for (const std::string& name : needed_) {
      if (is_missing(fs::path(name).filename())) ends_.push_back(name);
    }
    append(ends_, sonames_);
    return rules;
  }

  bool is_missing(const std::string& name) const { return std::ranges::count(sonames_, name) > 0; }

  /// A name without its version, or with a slip, would otherwise give a clean bill.
  std::string remark_on(const std::string& soname) const {
    if (needed_.contains(soname)) return "";
    const auto longer = needed_.lower_bound(soname);
    const bool extends = longer != needed_.end() && longer->starts_with(soname);
    const std::string hint = suggestion(extends ? *longer : soname, {needed_.begin(), needed_.end()});
    return " (no file of the tree names it" + (hint.empty() ? "" : "; " + hint) + ")";
  }

  std::string name_of(const TreeBinary& binary) const {
    return binary.path == top_ ? binary.path.filename() : binary.path.lexically_relative(top_);
  }

  ImpactItem judge(const TreeBinary& binary) {
    ImpactItem item{.name = name_of(binary)};
    const std::vector<LoadStep> steps = loader_.load(binary.path, ends_);
    if (steps.size() < 2 || std::ranges::count(ends_, *steps.back().name) == 0) return item;
    item.verdict = Verdict::breaks;
    const LoadStep& last = steps.back();
    const std::string chain = chain_text(binary.path.filename(), steps);
    if (last.requester == 0) {
      item.measured(Evidence::Level::link, "it needs it itself: " + chain);
    } else {
      item.measured(Evidence::Level::run, "it loads it indirectly: " + chain);
      note_assumptions(item, steps);
    }
    if (!binary.program && !needed_.contains(binary.soname)) note_plug_in(binary, item.name);
    return item;
  }

  static void note_assumptions(ImpactItem& item, const std::vector<LoadStep>& steps) {
    Strings assumed;
    for (const size_t step : chain_to(steps, steps.back().requester)) {
      if (steps[step].assumed) assumed.push_back(*steps[step].name);
    }
    if (assumed.empty()) return;
    item.inferred(Evidence::Level::run,
                  "no search rule finds " + first_few(assumed) + ", so the tree's own is assumed");
  }

  /// A library that nothing needs, and that lies apart from its host, is a plug-in. The host is the library that lends
  /// it its name, as libuct does to libuct_rocm, or else the first that it links and that calls dlopen.
  void note_plug_in(const TreeBinary& binary, const std::string& name) {
    const std::vector<LoadStep> steps = loader_.load_direct(binary.path);
    const auto is_apart = [&](const SharedObject* object) {
      return object != nullptr && object->origin != steps[0].object->origin && is_within(object->origin, real_top_);
    };
    auto host = std::find_if(steps.begin() + 1, steps.end(), [&](const LoadStep& step) {
      return binary.soname.starts_with(step.name->substr(0, step.name->find('.')) + "_");
    });
    if (host == steps.end()) {
      host = std::find_if(steps.begin() + 1, steps.end(),
                          [&](const LoadStep& step) { return is_apart(step.object) && calls_dlopen(*step.object); });
    }
    if (host != steps.end() && is_apart(host->object)) plug_ins_[host->object].insert(name);
  }

  bool calls_dlopen(const SharedObject& object) {
    const auto [entry, is_new] = openers_.try_emplace(&object);
    if (is_new) entry->second = std::ranges::count(imports_of(object.file), "dlopen", &Import::name) > 0;
    return entry->second;
  }

  void add_lost_plug_ins(const TreeBinary& binary, ImpactItem& item) {
    std::set<std::string> lost;
    for (const LoadStep& step : loader_.load(binary.path)) {
      const auto host = plug_ins_.find(step.object);
      if (host == plug_ins_.end()) continue;
      const size_t before = lost.size();
      lost.insert(host->second.begin(), host->second.end());
      if (lost.size() == before) continue;
      item.verdict = Verdict::loses_feature;
      item.inferred(Evidence::Level::run,
                    step.name == nullptr
                        ? "it still loads, but seems to open plug-ins that do not"
                        : "it still loads, with " + *step.name + ", which seems to open plug-ins that do not");
    }
    for (const std::string& plug_in : lost) item.lost.push_back("the plug-in " + plug_in);
  }

  fs::path top_;
  fs::path real_top_;
  const Strings& sonames_;
  Strings ends_;
  std::set<std::string> needed_;
  std::vector<TreeBinary> binaries_;
  Loader loader_;
  std::unordered_map<const SharedObject*, bool> openers_;
  std::unordered_map<const SharedObject*, std::set<std::string>> plug_ins_;  ///< Those that break, by host.
};

}  // namespace

Impact tree_impact(const fs::path& top, const Strings& sonames) {
  require_file_or_directory(top);
  return TreeAnalysis(top, sonames).run();
}

}  // namespace cairn
