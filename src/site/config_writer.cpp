#include "site/config_writer.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "site/toml_config.hpp"

namespace cairn {
namespace {

/// JSON's escapes are TOML's too.
std::string toml_assignment(std::string_view key, const std::string& value) {
  return value.empty() ? "" : fmt::format("{} = {}", key, json_text(value));
}

}  // namespace

std::string Declarations::toml() const {
  Strings tables;
  for (const Compiler& compiler : compilers) {
    tables.push_back("[[compilers]]\n" + toml_assignment("spec", compiler.str()) + toml_assignment("cc", compiler.cc) +
                     toml_assignment("cxx", compiler.cxx) + toml_assignment("fc", compiler.fc));
  }
  for (const External& external : externals) {
    tables.push_back(fmt::format("[[packages.{}.externals]]\n", external.spec.root.name) +
                     toml_assignment("spec", external.spec.str()) + toml_assignment("prefix", external.prefix));
  }
  return join(tables, "\n");
}

Declarations add_declarations(const fs::path& file, Declarations declarations, const Environment& environment) {
  const std::optional<std::string> before = read_file_if_present(file);
  Site declared;
  TomlConfig(before.value_or(""), file, environment).apply_to(declared);
  std::erase_if(declarations.compilers, [&](const Compiler& found) {
    return std::ranges::count(declared.compilers, found.str(), &Compiler::str) > 0;
  });
  std::erase_if(declarations.externals, [&](const External& found) {
    return std::ranges::count(declared.packages[found.spec.root.name].externals, found.prefix, &External::prefix) > 0;
  });
  if (declarations.size() == 0) return declarations;

  const std::string after = before.value_or("format = 1\n") + "\n" + declarations.toml();
  try {
    TomlValue::parse(after, file);
  } catch (const Error&) {
    throw failure("cannot append to {}: a list that would grow is written there in brackets", file.string())
        .with_hint("run the command without --to, and merge what it prints");
  }
  make_directories(file.parent_path());
  publish_file(fs::weakly_canonical(file), after,
               before ? static_cast<unsigned>(fs::status(file).permissions()) : 0666);
  return declarations;
}

}  // namespace cairn
