#include "stack/rollout.hpp"

#include <algorithm>
#include <chrono>

#include "stack/current.hpp"

namespace cairn {
namespace {

void put_and_show(ModuleSet& set, Module module, const Lease& stacks) {
  set.put(std::move(module));
  set.save(stacks);
  show(set, stacks);
}

/// What `module` has taken the default or its name from; null if that is gone, or if it holds neither.
const Module* displaced_by(const ModuleSet& set, const Module& module, bool defaults_only) {
  if (&module == set.current()) return predecessor_of(set, module.stack);
  if (defaults_only || !set.holds_name(module)) return nullptr;
  const auto earlier = std::ranges::find_if(set.modules(), [&](const Module& other) {
    return other.wanted_name() == module.wanted_name() && !other.staged && other.rollout < module.rollout;
  });
  return earlier == set.modules().end() ? nullptr : &*earlier;
}

}  // namespace

RolloutId new_rollout() {
  return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

Promotion promotion_in(const ModuleSet& set, const Publication& publication, Standing standing, RolloutId rollout) {
  const std::string suffix = publication.suffix_of(set.name());
  const bool is_alternative = std::ranges::count(publication.alternatives, set.name()) > 0;
  const bool is_special = !suffix.empty() && set.current() && set.current()->suffix != suffix;
  return {standing, rollout, suffix, !is_alternative && !is_special};
}

void promote(ModuleSet& set, const Stack& stack, const Promotion& promotion, const Lease& stacks) {
  Module module = *set.find(stack, promotion.suffix);
  if (promotion.standing == Standing::staged) return put_and_show(set, module, stacks);
  for (const Stack& loaded : loaded_by(stack)) {
    ModuleSet its_set(set.tree(), loaded.name);
    if (const Module* its_module = its_set.find(loaded))
      promote(its_set, loaded, {Standing::dependency, promotion.rollout, its_module->suffix}, stacks);
  }

  // A dependency displaces nothing, so it stays staged for as long as another build has its name.
  const bool is_dependency = promotion.standing == Standing::dependency;
  const bool had_its_turn =
      promotion.standing == Standing::installed && set.current() && (module.rollout != 0 || was_superseded(set, stack));
  const bool takes_default = promotion.takes_default && set.find(stack, promotion.suffix) != set.current() &&
                             (is_dependency ? !set.current() : !had_its_turn);
  const bool takes_name = is_dependency || had_its_turn ? module.staged && set.holds_name(module)
                                                        : module.staged || !set.holds_name(module);
  if (!takes_default && !takes_name) return put_and_show(set, module, stacks);

  if (!is_dependency) module.rollout = promotion.rollout;
  // The current stack keeps its name for as long as it is current, so whatever takes that name takes the default.
  if (takes_default || (set.current() && set.current()->wanted_name() == module.wanted_name()))
    return point_at(set, std::move(module), stacks);
  set.put_first(module, false);
  show(set, stacks);
  set.save(stacks);
}

std::vector<Rollback> roll_back(std::vector<ModuleSet>& sets, bool defaults_only, const Lease& stacks) {
  struct Step {
    ModuleSet* set;
    Module to;
    RolloutId rollout;
    bool is_default;
  };
  std::vector<Step> steps;
  for (ModuleSet& set : sets) {
    for (const Module& module : set.modules()) {
      if (const Module* earlier = displaced_by(set, module, defaults_only))
        steps.push_back({&set, *earlier, module.rollout, &module == set.current()});
    }
  }
  if (steps.empty()) return {};
  const RolloutId latest = std::ranges::max(steps, {}, &Step::rollout).rollout;
  std::erase_if(steps, [&](const Step& step) { return step.rollout != latest; });
  for (const Step& step : steps) refuse_foreign_pointer(step.set->tree(), step.set->name());

  std::vector<Rollback> rollbacks;
  for (const Step& step : steps) {
    step.set->put_first(step.to, step.is_default);
    show(*step.set, stacks);
    step.set->save(stacks);
    rollbacks.push_back({step.set->tree(), step.to});
  }
  return rollbacks;
}

void deprecate(ModuleSet& set, const Stack& stack, const std::string& message, const Lease& stacks) {
  for (Module module : std::vector(set.modules())) {
    if (module.stack.hash != stack.hash) continue;
    module.deprecation = message;
    put_and_show(set, std::move(module), stacks);
  }
}

}  // namespace cairn
