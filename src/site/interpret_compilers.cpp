#include <algorithm>
#include <iterator>

#include "site/declarations.hpp"
#include "site/declared_environment.hpp"
#include "site/interpretation.hpp"
#include "site/policy.hpp"
#include "site/spack_specs.hpp"

namespace cairn {
namespace {

CompilerSpec as_compiler(const Spec& provider) {
  if (provider.root.name.empty() && provider.root.compiler) return *provider.root.compiler;
  return {compiler_named(provider.root.name), provider.root.versions};
}

class LanguageRules {
 public:
  explicit LanguageRules(Site& site) : site_(site) {
    const PackagePolicy& fortran = policy_of(site, "fortran");
    for (const auto* providers : {&fortran.require, &fortran.prefer})
      std::ranges::transform(*providers, std::back_inserter(fortran_), as_compiler);
  }

  /// Gives the rules of c or cxx to every package.
  void adopt(const PackagePolicy& language) {
    PackagePolicy added{.rules = language.rules};
    for (const Spec& provider : language.require)
      added.rules.push_back({.choices = {provider}, .place = provider.place});
    for (PolicyRule& rule : added.rules) {
      rule.binds_all = true;
      for (Spec& choice : rule.choices)
        choice = rule.kind == PolicyRule::Kind::none_of ? wish_for(as_compiler(choice), choice.place) : paired(choice);
    }
    for (const Spec& provider : followed_by(language.require, language.prefer))
      added.prefer.push_back(paired(provider));
    PackagePolicy& all = site_.packages["all"];
    prepend(all.rules, added.rules);
    prepend(all.prefer, added.prefer);
    for (const std::string& name : language.providers) all.prefer.push_back(paired({.root = {.name = name}}));
    append(all.refusals, language.refusals);
  }

 private:
  static Spec wish_for(const CompilerSpec& compiler, const Place& place) {
    return {.root = {.compiler = compiler}, .place = place};
  }

  /// With the first Fortran compiler that the site names, unless it names this one too.
  Spec paired(const Spec& provider) {
    Toolchain toolchain{as_compiler(provider)};
    const auto is_it = [&](const CompilerSpec& other) {
      return other.name == toolchain.compiler.name && other.versions.intersects(toolchain.compiler.versions);
    };
    if (!fortran_.empty() && std::ranges::none_of(fortran_, is_it)) toolchain.fortran = fortran_.front();
    return wish_for(one_compiler_for(toolchain, site_), provider.place);
  }

  Site& site_;
  std::vector<CompilerSpec> fortran_;
};

const Compiler* compiler_for(const CompilerSpec& spec, const std::vector<Compiler>& compilers) {
  const auto found = std::ranges::find_if(compilers, [&](const Compiler& it) { return is_described_by(it, spec); });
  return found == compilers.end() ? nullptr : &*found;
}

std::optional<Compiler> assembled(const Toolchain& toolchain, const std::vector<Compiler>& compilers) {
  const Compiler* c = compiler_for(toolchain.compiler, compilers);
  const Compiler* fortran = toolchain.fortran ? compiler_for(*toolchain.fortran, compilers) : c;
  if (!c || !fortran) return std::nullopt;
  Compiler compiler = *c;
  if (fortran != c) {
    compiler.fc = fortran->fc;
    compiler.flags.erase("fflags");
    if (fortran->flags.contains("fflags")) compiler.flags["fflags"] = fortran->flags.at("fflags");
    append(compiler.modules, fortran->modules);
    add_variables(compiler.environment, fortran->environment);
  }
  for (const auto& [name, flags] : toolchain.flags) compiler.flags[name] = trim(compiler.flags[name] + " " + flags);
  return compiler;
}

}  // namespace

void interpret_compilers(Site& site) {
  LanguageRules rules(site);
  const auto speaks = [](const PackagePolicy& it) {
    return !it.require.empty() || !it.prefer.empty() || !it.rules.empty();
  };
  const PackagePolicy c = policy_of(site, "c");
  const PackagePolicy cxx = policy_of(site, "cxx");
  if (speaks(c) || speaks(cxx) || !c.providers.empty()) rules.adopt(speaks(c) || !speaks(cxx) ? c : cxx);

  const std::vector<Compiler> parts = site.compilers;
  for (const auto& [name, toolchain] : site.toolchains) {
    if (std::optional<Compiler> compiler = assembled(toolchain, parts)) {
      compiler->toolchain = name;
      site.compilers.push_back(std::move(*compiler));
    } else {
      site.ignored.push_back(fmt::format("the toolchain {}, whose compilers the site lacks", name));
    }
  }
  for (auto& [name, policy] : site.packages) {
    for (auto* specs : {&policy.require, &policy.prefer}) {
      for (Spec& spec : *specs) spec.root = with_toolchain(std::move(spec.root), site);
    }
  }
}

}  // namespace cairn
