#include <algorithm>

#include "audit/finding.hpp"
#include "impact/evidence.hpp"

namespace cairn {
namespace {

std::string few_of(const std::set<std::string>& names) { return first_few({names.begin(), names.end()}, 4); }

/// How a package's files use one library.
struct LibraryUse {
  std::string owner;
  bool library_goes = false;
  std::set<std::string> users;
  std::set<std::string> symbols;
  std::set<std::string> lost_symbols;
};

class BinaryAnalysis {
 public:
  BinaryAnalysis(ImpactItem& item, const PlanChange& plans, const LossesByPackage& losses, InstalledFiles& files)
      : item_(item), plans_(plans), losses_(losses), files_(files), leaving_(leaving_run(plans, item.name)) {}

  BinaryUse run() {
    const std::vector<InstalledBinary>& binaries = files_.binaries_in(files_.prefix_of(item_.name));
    use_.open_ended = binaries.empty();
    for (const InstalledBinary& binary : binaries) study(binary);
    for (const auto& [library, use] : uses_) report_use(library, use);
    const auto leaves = [&](const auto& use) { return leaving_.contains(use.second.owner); };
    if (!binaries.empty() && !leaving_.empty() && std::ranges::none_of(uses_, leaves)) {
      item_.measured(Evidence::Level::link, "none of its files links a library of " + few_of(leaving_));
    }
    for (const auto& [library, chain] : chains_) {
      if (uses_.contains(library)) continue;
      item_.measured(Evidence::Level::run, fmt::format("{} reaches it only indirectly: {}", library, chain));
    }
    report_plug_ins(item_.name);
    for (const Node* node : plans_.before.runtime_dependencies(plans_.before.at(item_.name))) {
      if (use_.may_use(node->name)) report_plug_ins(node->name);
    }
    return use_;
  }

 private:
  /// Binds each import to the first library that defines it, as the loader does.
  void study(const InstalledBinary& binary) {
    std::vector<Import> unbound = imports_of(binary.file);
    use_.open_ended |= std::ranges::count(unbound, "dlopen", &Import::name) > 0;
    bool fails = false;
    for (size_t i = 1; i < binary.steps.size(); ++i) {
      const LoadStep& step = binary.steps[i];
      if (step.object == nullptr) continue;
      const Exports& exports = files_.exports_of(step.object->file);
      Strings bound;
      std::erase_if(unbound, [&](const Import& import) {
        if (exports.satisfy(import)) bound.push_back(import.name);
        return exports.satisfy(import);
      });
      const std::string owner = files_.owner_of(step.object->file);
      use_.loaded.insert(owner);
      if (owner == item_.name || (!leaving_.contains(owner) && !losses_.contains(owner))) continue;
      if (step.requester == 0 || !bound.empty()) {
        fails |= note_use(binary, step, owner, bound);
      } else if (leaving_.contains(owner) && !leaving_.contains(owner_of_requester(binary, step))) {
        note_chain(binary, i);
      }
    }
    // A package that gives up a feature is built differently, so what it needs today does not condemn it.
    if (!fails || losses_.contains(item_.name)) return;
    item_.worsen(binary.plug_in ? Verdict::loses_feature : Verdict::breaks);
    if (binary.plug_in) item_.lost.push_back(fmt::format("the plug-in {} ({})", binary.name, item_.name));
  }

  std::string owner_of_requester(const InstalledBinary& binary, const LoadStep& step) const {
    return files_.owner_of(binary.steps[step.requester].object->file);
  }

  /// Whether the file fails for it.
  bool note_use(const InstalledBinary& binary, const LoadStep& step, const std::string& owner, const Strings& bound) {
    LibraryUse& use = uses_[*step.name];
    use.owner = owner;
    use.users.insert(binary.name);
    use.symbols.insert(bound.begin(), bound.end());
    use.library_goes = leaving_.contains(owner) || losses_.at(owner).loses_file(step.object->file);
    bool fails = use.library_goes;
    for (const std::string& symbol : bound) {
      if (use.library_goes || !losses_.at(owner).loses_symbol(step.object->file, symbol)) continue;
      use.lost_symbols.insert(symbol);
      fails = true;
    }
    return fails;
  }

  /// Keeps one chain for each library, from a library if there is one.
  void note_chain(const InstalledBinary& binary, size_t step) {
    const std::string& library = *binary.steps[step].name;
    if (chains_.contains(library) && (!chains_[library].starts_with("bin/") || binary.name.starts_with("bin/"))) return;
    Strings names;
    for (const size_t link : chain_to(binary.steps, step))
      names.push_back(link == 0 ? binary.name : *binary.steps[link].name);
    chains_[library] = join(names, " -> ");
  }

  void report_use(const std::string& library, const LibraryUse& use) {
    constexpr auto level = Evidence::Level::link;
    const std::string imports = use.symbols.empty() ? "nothing" : few_of(use.symbols);
    item_.measured(level,
                   fmt::format("{} of {} is linked by {}, for {}", library, use.owner, few_of(use.users), imports));
    const bool measured = !leaving_.contains(use.owner) && losses_.at(use.owner).measured();
    const auto say = [&](const std::string& text) { item_.evidence.push_back({level, measured, text}); };
    if (use.library_goes) {
      if (!losses_.contains(item_.name)) say(library + " will not be there");
    } else if (!use.lost_symbols.empty()) {
      say(fmt::format("{} will not export {}", use.owner, few_of(use.lost_symbols)));
    } else if (!use.symbols.empty()) {
      say(measured
              ? use.owner + " exports all of those after the change too"
              : fmt::format("no proof of {0} ties any of those to the change; install the changed {0} to measure it",
                            use.owner));
    }
  }

  void report_plug_ins(const std::string& package) {
    const auto lost = losses_.find(package);
    if (lost == losses_.end()) return;
    const PackageNames leaving = leaving_run(plans_, package);
    for (const InstalledBinary& binary : files_.binaries_in(files_.prefix_of(package))) {
      if (!binary.plug_in || !lost->second.loses_file(binary.file)) continue;
      std::set<std::string> libraries;
      for (const LoadStep& step : binary.steps) {
        if (step.requester != 0 || step.object == nullptr) continue;
        if (leaving.contains(files_.owner_of(step.object->file))) libraries.insert(*step.name);
      }
      const std::string plug_in = fmt::format("{}'s plug-in {}", package, binary.name);
      if (libraries.empty()) {
        item_.evidence.push_back({Evidence::Level::run, lost->second.measured(), plug_in + " will not be there"});
      } else {
        item_.measured(Evidence::Level::run, fmt::format("{} reaches it through {}", join(libraries, ", "), plug_in));
      }
    }
  }

  ImpactItem& item_;
  const PlanChange& plans_;
  const LossesByPackage& losses_;
  InstalledFiles& files_;
  PackageNames leaving_;
  BinaryUse use_;
  std::map<std::string, LibraryUse> uses_;
  StringMap chains_;
};

}  // namespace

BinaryUse add_binary_evidence(ImpactItem& item, const PlanChange& plans, const LossesByPackage& losses,
                              InstalledFiles& files) {
  return BinaryAnalysis(item, plans, losses, files).run();
}

}  // namespace cairn
