#include "site/declaration_check.hpp"

#include "site/compiler_probe.hpp"
#include "site/declared_environment.hpp"
#include "site/external_search.hpp"

namespace cairn {
namespace {

/// One may be the more exact: 12 and 12.2.0 agree, and so do 2.6.5-36 and 2.6.5.
bool versions_agree(const Version& declared, const Version& found) {
  return VersionSet::parse(declared.str()).intersects(VersionSet::parse(found.str()));
}

constexpr const char* mend_declaration = "correct the declaration; 'cairn externals' prints what this host has";

}  // namespace

void check_compiler(const Compiler& compiler, const Environment& environment) {
  for (const fs::path& program : {compiler.cc, compiler.cxx, compiler.fc}) {
    if (program.empty() || find_program(program, "")) continue;
    throw failure("the compiler {} is declared with {}, which is not an executable file", compiler.str(),
                  program.string())
        .with_hint(mend_declaration);
  }
  if (compiler.cxx.empty()) {
    throw failure("the compiler {} has no C++ compiler beside {}", compiler.str(), compiler.cc.string())
        .with_hint("load a compiler's module that has one, or declare the compiler's cxx");
  }
  const auto found = probe_compiler(compiler.cc, with_declared(compiler.environment, environment), compiler.name);
  if (!found) {
    throw failure("the compiler {} does not work: '{} --version' fails, or names none of {}", compiler.str(),
                  compiler.cc.string(), join(compiler_kinds, ", "))
        .with_hint("if it needs a module, load that first");
  }
  if (found->name != compiler.name || !versions_agree(compiler.version, found->version)) {
    throw failure("the compiler {} is declared with {}, which is {}", compiler.str(), compiler.cc.string(),
                  found->str())
        .with_hint(mend_declaration);
  }
}

Error unlocated_external(const std::string& label) {
  return failure("the external {} is declared by its modules alone, and they gave no prefix when the plan was made",
                 label)
      .with_hint("plan again where its modules load, or add its prefix to the declaration");
}

void check_external(const std::string& name, const Version& version, const fs::path& prefix, const ExternalRules& rules,
                    const Environment& environment) {
  const std::string label = name + "@" + version.str();
  if (prefix.empty()) throw unlocated_external(label);
  const auto untrue = [&](const std::string& fact) {
    return failure("the external {} is declared at {}, which {}", label, prefix.string(), fact)
        .with_hint(mend_declaration);
  };
  std::error_code unreachable;
  if (!fs::is_directory(prefix, unreachable)) throw untrue("is not a directory");
  if (const Strings missing = missing_from(prefix, rules); !missing.empty())
    throw untrue("lacks " + join(missing, ", "));
  const auto found = installed_version(prefix, rules, environment);
  if (found && !versions_agree(version, *found)) throw untrue("holds version " + found->str());
}

}  // namespace cairn
