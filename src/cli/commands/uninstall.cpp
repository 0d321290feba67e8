#include <algorithm>

#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "cli/removal_report.hpp"
#include "stack/module_set.hpp"

namespace cairn {
namespace {

/// A stack's own hash, or GPU targets that only some of a package's stacks have, mean those stacks and no package.
bool means_only_stacks(const Store& store, const Spec& spec, const std::vector<Stack>& stacks) {
  if (stacks.empty()) return false;
  if (!spec.root.hash.empty() && stacks.front().hash.starts_with(spec.root.hash)) return true;
  return std::ranges::any_of(stacks_in(store.root(), stacks.front().name), [&](const Stack& sibling) {
    return std::ranges::count(stacks, sibling.package, &Stack::package) > 0 &&
           std::ranges::count(stacks, sibling.hash, &Stack::hash) == 0;
  });
}

/// A stack is removed from every tree at once, so one that another partition shares is refused.
std::vector<Stack> stacks_only_in(const std::string& partition, const Store& store, const Spec& spec,
                                  std::vector<Stack> stacks) {
  keep_those_of(partition, store, stacks);
  if (stacks.empty()) throw failure("no stack of the partition {} matches '{}'", partition, spec.str());
  for (const Stack& stack : stacks) {
    if (sets_offering(stack).size() == 1) continue;
    throw failure("{} is not the partition {}'s alone", stack.module_name(), partition)
        .with_hint(fmt::format("'cairn uninstall /{}' removes it everywhere", short_hash(stack.hash)));
  }
  return stacks;
}

template <typename Candidate>
void choose(const Spec& spec, bool all, const std::vector<Candidate>& candidates, std::vector<Candidate>& chosen) {
  if (candidates.size() > 1 && !all) {
    throw ambiguity(spec, candidates).with_hint("add the /HASH of one to the spec, or give --all");
  }
  for (const Candidate& candidate : candidates) {
    if (std::ranges::count(chosen, candidate.label(), &Candidate::label) == 0) chosen.push_back(candidate);
  }
}

class UninstallCommand : public Command {
 public:
  About about() const override {
    return {"uninstall", "Remove packages, with their stacks and modules", "cairn uninstall openmpi@4.1.4"};
  }

  void declare(CLI::App& app) override {
    app.add_option("spec", words_, "The packages; a stack's own /HASH removes just that stack")
        ->type_name("SPEC")
        ->required();
    app.add_option("--partition", partition_, "Remove only stacks, those of this partition")->type_name("NAME");
    app.add_flag("--all", all_, "Remove every package that matches");
    app.add_flag("--dependents", dependents_, "Also remove all that needs them");
    app.add_flag("--dry-run", dry_run_, "Only show what would be removed");
  }

  int run(Context& context) override {
    const Store store(context.site());
    const std::vector<Spec> specs = specs_from(words_);
    if (!fs::exists(store.directory())) chosen_by(specs, store);  // Explains, without creating a root.
    store.open_for_writing();
    const Remover remover(store, context.report());
    Removal removal = remover.with_their_stacks(chosen_by(specs, store));
    if (dependents_) removal = remover.with_dependents(std::move(removal));
    remover.check_unneeded(removal);
    if (!dry_run_) remover.remove(removal);
    print_removal(removal, dry_run_, context);
    return 0;
  }

 private:
  Removal chosen_by(const std::vector<Spec>& specs, const Store& store) const {
    Removal removal;
    for (const Spec& spec : specs) {
      std::vector<Installation> packages = matching_packages(store, spec);
      if (packages.empty()) throw nothing_installed(store, spec);
      const Installation first = packages.front();
      std::erase_if(packages, [&](const Installation& package) { return !store.owns(package); });
      std::vector<Stack> stacks = find_stacks(store, spec);
      std::erase_if(stacks, [&](const Stack& stack) { return stack.root() != store.root(); });

      if (packages.empty() && stacks.empty()) {
        throw failure("{} belongs to the upstream root {}", first.label(),
                      first.prefix.parent_path().parent_path().string())
            .with_hint("only that root's owner can remove it, with --root");
      }
      if (!partition_.empty()) {
        choose(spec, all_, stacks_only_in(partition_, store, spec, stacks), removal.stacks);
      } else if (packages.empty() || means_only_stacks(store, spec, stacks)) {
        choose(spec, all_, stacks, removal.stacks);
      } else if (stacks.empty() && !spec.root.amdgpu_target.empty() && !all_stacks(store, first.package.name).empty()) {
        throw nothing_installed(store, spec);
      } else {
        choose(spec, all_, packages, removal.packages);
      }
    }
    return removal;
  }

  Strings words_;
  std::string partition_;
  bool all_ = false;
  bool dependents_ = false;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> uninstall_command() { return std::make_unique<UninstallCommand>(); }

}  // namespace cairn
