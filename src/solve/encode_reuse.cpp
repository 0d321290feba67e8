#include <algorithm>

#include "solve/steps.hpp"

namespace cairn {
namespace {

template <typename Value, typename Test>
Literal literal_where(const Alternatives<Value>& alternatives, Test passes) {
  const auto found = std::ranges::find_if(alternatives, passes, &Alternative<Value>::value);
  return found == alternatives.end() ? never : found->taken;
}

Literals own_choices_of(Formula& formula, const Candidate& package, const InstalledPackage& installed) {
  // Toolchains share the name and version of their C compiler, and only the hash tells them apart.
  Literals compilers;
  for (const auto& compiler : package.compilers) {
    if (compiler.value->str() == installed.compiler) compilers.push_back(compiler.taken);
  }
  Literals choices = {
      package.built,
      literal_where(package.versions, [&](const Version& version) { return version == installed.version; }),
      formula.any_of(std::move(compilers)),
      literal_where(package.targets, [&](const CpuTarget* target) { return target->name == installed.target; }),
  };
  for (const VariantChoice& choice : package.variants) {
    const auto values = installed.variants.find(choice.rule->name);
    if (values == installed.variants.end()) {
      choices.push_back(-choice.exists);
      continue;
    }
    const auto is_held = [&](const auto& value) { return values->second.contains(value.value); };
    const bool is_one_of_them =
        choice.rule->kind != VariantRule::Kind::multi && std::ranges::any_of(choice.values, is_held);
    for (const auto& value : choice.values) {
      const bool has_it = is_held(value);
      // Of values that exclude each other, the one that is taken says it all.
      if (has_it || !is_one_of_them) choices.push_back(has_it ? value.taken : -value.taken);
    }
  }
  return choices;
}

/// A dependency that is not installed, such as a build tool that has been collected, is left open.
void encode_same_dependency(Formula& formula, const Alternative<InstalledPackage>& installed, const Link& link) {
  const auto hash = installed.value.dependencies.find(link.to->name);
  if (hash == installed.value.dependencies.end()) return;
  const auto same = [&](const InstalledPackage& other) { return other.hash == hash->second; };
  if (const Literal dependency = literal_where(link.to->installed, same); dependency != never) {
    formula.imply({installed.taken}, dependency);
  }
}

void encode_installed(Formula& formula, const Candidate& package, const Alternative<InstalledPackage>& installed) {
  for (const Literal choice : own_choices_of(formula, package, installed.value))
    formula.imply({installed.taken}, choice);
  for (const Link& link : package.links) {
    encode_same_dependency(formula, installed, link);
    if (!link.to->is_virtual()) {
      if (!installed.value.dependencies.contains(link.to->name)) formula.imply({installed.taken}, -link.active);
      continue;
    }
    Literals providers = {-installed.taken, -link.active};
    for (const Link& provider : link.to->links) {
      encode_same_dependency(formula, installed, provider);
      if (installed.value.dependencies.contains(provider.to->name)) providers.push_back(provider.active);
    }
    formula.require_any(providers);
  }
}

}  // namespace

void encode_reuse(Problem& problem) {
  for (const Candidate* package : problem.candidates) {
    for (const auto& installed : package->installed) encode_installed(problem.formula, *package, installed);
  }
}

}  // namespace cairn
