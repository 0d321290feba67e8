#include "solve/stack_file.hpp"

#include "base/toml_reader.hpp"

namespace cairn {

std::vector<Spec> parse_stack_file(std::string_view text, const std::string& origin) {
  constexpr const char* example =
      R"(a stack file is TOML, such as: specs = ["rocm amdgpu_target=gfx90a", "openmpi+rocm"])";
  TomlValue document;
  try {
    document = TomlValue::parse(text, origin);
  } catch (const Error& error) {
    throw error.hint().empty() ? error.with_hint(example) : error;
  }
  document.check_format();
  document.allow_only({"format", "specs"});

  std::vector<Spec> specs;
  for (const TomlValue& entry : document.list_at("specs")) {
    append(specs, parse_specs(entry.string(), entry.place()));
  }
  if (specs.empty()) throw malformed("the stack file lists no specs").at({origin}).with_hint(example);
  return specs;
}

}  // namespace cairn
