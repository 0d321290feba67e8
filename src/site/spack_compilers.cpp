#include "site/declarations.hpp"
#include "site/spack_file.hpp"
#include "site/spack_specs.hpp"
#include "spec/settings.hpp"
#include "target/cpu_target.hpp"

namespace cairn {
namespace {

/// A bare name, such as Cray's `cc`, is looked up once the compiler's modules are known.
fs::path compiler_program(const YamlValue* value, const SpackFile& file) {
  const fs::path path = file.path(value);
  const std::string written = path.empty() ? "" : file.expanded(value->string());
  return contains(written, "/") ? path : fs::path(written);
}

/// `holder` has the `flags` and the keys that change a compiler's surroundings.
Compiler compiler_from(const Spec& spec, const YamlValue& holder, const SpackFile& file) {
  Compiler compiler = declared_compiler(spec);
  for (const YamlValue& flags : holder.entries_at("flags")) {
    if (is_flag_name(flags.key) && flags.shape != YamlValue::Shape::null) compiler.flags[flags.key] = flags.string();
  }
  for (const YamlValue& directory : holder.items_at("extra_rpaths")) {
    std::string& ldflags = compiler.flags["ldflags"];
    ldflags += (ldflags.empty() ? "-Wl,-rpath," : " -Wl,-rpath,") + file.path(&directory).string();
  }
  compiler.environment = file.environment_of(holder);
  return compiler;
}

bool is_for_other_machines(const std::string& target, const Host& host) {
  const CpuTarget* known = find_cpu_target(target);
  return known && known->family != cpu_target_named(host.cpu_target).family;
}

void add_spack_compiler(const YamlValue& entry, SpackFile& file) {
  Spec spec = parse_spec(entry.at("spec").string(), entry.at("spec").place);
  spec.root.name = compiler_named(spec.root.name);
  const YamlValue& paths = entry.at("paths");
  if (!is_known_compiler(spec.root.name)) {
    file.ignore(entry.place, fmt::format("{}, which is none of {}", spec.str(), join(compiler_kinds, ", ")));
  } else if (entry.find("target") && is_for_other_machines(entry.at("target").string(), file.site.host)) {
    file.ignore(entry.place, spec.str() + ", which is for another family of CPUs");
  } else if (file.path(paths.find("cc")).empty()) {
    file.ignore(entry.place, spec.str() + ", which has no C compiler");
  } else {
    Compiler compiler = compiler_from(spec, entry, file);
    compiler.cc = compiler_program(paths.find("cc"), file);
    compiler.cxx = compiler_program(paths.find("cxx"), file);
    compiler.fc = compiler_program(paths.find("fc"), file);
    compiler.modules = file.modules_of(entry);
    file.compilers.push_back(std::move(compiler));
  }
}

/// A toolchain's lines as one spec. Each may be bound to a virtual package, which is how they apply here anyway.
std::string toolchain_text(const YamlValue& entry) {
  Strings lines;
  for (const YamlValue& line : entry.items()) {
    const bool is_plain = line.shape != YamlValue::Shape::mapping;
    lines.push_back((is_plain ? line : line.at("spec")).string());
    const YamlValue* when = is_plain ? nullptr : line.find("when");
    if (!when || any_glob_matches({"%c", "%cxx", "%fortran"}, when->string())) continue;
    if (contains(lines.back(), when->string() + "=")) continue;
    throw failure("cairn does not support its condition '{}'", when->string());
  }
  return join(lines, " ");
}

void add_spack_toolchain(const YamlValue& entry, Site& site) {
  const std::string name = lower(entry.key);
  std::string text = toolchain_text(entry);
  const StringMap bindings = take_bindings(text);
  const Spec rest = parse_spec(text, entry.place);
  std::optional<Toolchain> toolchain = compilers_bound_in(bindings, entry.place);
  if (!toolchain && rest.root.compiler) toolchain = {*rest.root.compiler};
  if (!toolchain) throw failure("it names no compiler");
  if (!rest.root.variants.empty() || !rest.root.propagated.empty() || !rest.dependencies.empty() ||
      !rest.root.amdgpu_target.empty()) {
    throw failure("cairn takes only compilers, flags, a CPU target and providers from a toolchain");
  }
  toolchain->flags = rest.root.flags;
  toolchain->target = rest.root.target;

  std::vector<PolicyRule> providers;
  for (const auto& [offer, provider] : bindings) {
    if (offer == "c" || offer == "cxx" || offer == "fortran") continue;
    providers.push_back({.choices = {parse_spec("^" + provider, entry.place)},
                         .when = parse_spec(fmt::format("%{} ^{}", name, offer), entry.place),
                         .place = entry.place,
                         .binds_all = true});
  }
  append(site.packages["all"].rules, providers);
  site.toolchains[name] = *toolchain;
}

}  // namespace

// What is left out here is refused by name when a spec asks for it, as a compiler that the site lacks.

void read_spack_compiler(const YamlValue& entry, SpackFile& file) try {
  add_spack_compiler(entry, file);
} catch (const Error& error) {
  file.ignore(entry.place, fmt::format("a compiler, because {}", lines_of(error.what()).front()));
}

void read_spack_toolchain(const YamlValue& entry, SpackFile& file) try {
  add_spack_toolchain(entry, file.site);
} catch (const Error& error) {
  file.ignore(entry.place, fmt::format("the toolchain {}, because {}", entry.key, lines_of(error.what()).front()));
}

void read_compiler_external(const External& external, const YamlValue& attributes, SpackFile& file) {
  Spec spec = external.spec;
  spec.root.name = compiler_named(spec.root.name);
  const YamlValue* programs = attributes.find("compilers");
  if (!programs || !programs->find("c") || !is_known_compiler(spec.root.name)) return;
  if (is_for_other_machines(spec.root.target, file.site.host)) return;
  Compiler compiler = compiler_from(spec, attributes, file);
  compiler.cc = compiler_program(programs->find("c"), file);
  compiler.cxx = compiler_program(programs->find("cxx"), file);
  compiler.fc = compiler_program(programs->find("fortran"), file);
  compiler.modules = external.modules;
  file.compilers.push_back(std::move(compiler));
}

}  // namespace cairn
