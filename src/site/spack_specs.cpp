#include "site/spack_specs.hpp"

#include <algorithm>
#include <regex>

#include "target/cpu_target.hpp"

namespace cairn {
namespace {

bool is_for_other_system(const std::string& text) {
  return std::ranges::any_of(split(text, " "), [](const std::string& word) {
    return any_glob_matches({"platform=*", "arch=*-*"}, word) &&
           any_glob_matches({"*=darwin*", "*=windows*", "*=freebsd*"}, word);
  });
}

/// Leaves those of a list of CPU targets that cairn builds for. Tells whether there was no list, or some are left.
bool keep_known_targets(PackageSpec& spec) {
  if (spec.target.empty()) return true;
  Strings ranges = split(spec.target, ",");
  std::erase_if(ranges,
                [](const std::string& range) { return !std::ranges::all_of(split(range, ":"), find_cpu_target); });
  spec.target = join(ranges, ",");
  return !ranges.empty();
}

std::optional<CompilerSpec> bound_compiler(const StringMap& bindings, const std::string& language, const Place& place) {
  const auto provider = bindings.find(language);
  return provider == bindings.end() ? std::nullopt : parse_spec("%" + provider->second, place).root.compiler;
}

bool is_same_compiler(const CompilerSpec& a, const CompilerSpec& b) {
  return a.name == b.name && a.versions.intersects(b.versions);
}

}  // namespace

StringMap take_bindings(std::string& text) {
  // std::regex recurses once per character.
  constexpr size_t longest_spec = 4096;
  StringMap bindings;
  if (!contains(text, "%") || !contains(text, "=") || text.size() > longest_spec) return bindings;
  static const std::regex binding(
      R"(%+\s*(?:\[[^\]]*virtuals=([\w,-]+)[^\]]*\]\s*|(?:\[[^\]]*\]\s*)?([\w,-]+)=)([^\s%^]+))");
  for (std::smatch match; std::regex_search(text, match, binding);) {
    for (const std::string& name : split(match.str(1) + match.str(2), ",")) bindings[name] = match.str(3);
    text = match.prefix().str() + " " + match.suffix().str();
  }
  return bindings;
}

std::optional<Toolchain> compilers_bound_in(const StringMap& bindings, const Place& place) {
  const auto c = bound_compiler(bindings, "c", place);
  const auto cxx = bound_compiler(bindings, "cxx", place);
  const auto fortran = bound_compiler(bindings, "fortran", place);
  if (c && cxx && !is_same_compiler(*c, *cxx)) {
    throw failure("cairn takes C and C++ from one compiler, and this names {} and {}", bindings.at("c"),
                  bindings.at("cxx"))
        .at(place)
        .with_hint("declare one compiler with the cc and cxx that you want");
  }
  for (const auto& compiler : {c, cxx, fortran}) {
    if (compiler)
      return Toolchain{*compiler, fortran && !is_same_compiler(*compiler, *fortran) ? fortran : std::nullopt};
  }
  return std::nullopt;
}

CompilerSpec one_compiler_for(const Toolchain& toolchain, Site& site) {
  if (!toolchain.fortran) return toolchain.compiler;
  const auto words = [](const CompilerSpec& compiler) {
    return join(split(PackageSpec{.compiler = compiler}.str(), "%@=."), "_");
  };
  const std::string name = words(toolchain.compiler) + "-with-" + words(*toolchain.fortran);
  site.toolchains[name] = toolchain;
  return {name, {}};
}

std::optional<Spec> spack_constraint(std::string text, const Place& place, Site& site) {
  if (is_for_other_system(text)) return std::nullopt;
  // A binding belongs to the package that it follows.
  const size_t dependencies = std::min(text.find('^'), text.size());
  std::string own = text.substr(0, dependencies);
  const StringMap bindings = take_bindings(own);
  text = own + text.substr(dependencies);
  for (const auto& [name, provider] : bindings) {
    if (name != "c" && name != "cxx" && name != "fortran") text += " ^" + provider;
  }

  Spec spec = parse_spec(text, place);
  // `%c` asks whether a package has C, and one compiler serves all its languages here.
  if (spec.root.compiler && any_glob_matches({"c", "cxx", "fortran"}, spec.root.compiler->name))
    spec.root.compiler.reset();
  if (const auto toolchain = compilers_bound_in(bindings, place))
    spec.root.compiler = one_compiler_for(*toolchain, site);
  return keep_known_targets(spec.root) ? std::optional(spec) : std::nullopt;
}

std::optional<Spec> spack_description(const std::string& text, const Place& place) {
  if (is_for_other_system(text)) return std::nullopt;
  std::string own = text.substr(0, text.find('^'));
  StringMap bindings = take_bindings(own);
  // After the compiler come the other direct dependencies.
  own = own.substr(0, own.find('%', std::min(own.find('%'), own.size()) + 1));
  if (bindings.contains("c") && !contains(own, "%")) own += " %" + bindings["c"];

  Strings words = split(own, " \t\n");
  std::erase_if(words, [](const std::string& word) {
    return any_glob_matches({"patches=*", "patches:=*", "dev_path=*", "commit=*", "namespace=*"}, word);
  });
  Spec spec = parse_spec(join(words, " "), place);
  keep_known_targets(spec.root);
  return spec;
}

}  // namespace cairn
