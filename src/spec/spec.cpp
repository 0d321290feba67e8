#include "spec/spec.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "spec/spec_cursor.hpp"

namespace cairn {
namespace {

std::string version_suffix(const VersionSet& versions) { return versions.is_any() ? "" : "@" + versions.str(); }

std::string setting_text(const std::string& name, std::string_view sign, const std::string& value) {
  const bool plain = !value.empty() && value.front() != '=' && std::ranges::all_of(value, is_value_character);
  if (plain) return fmt::format("{}{}{}", name, sign, value);
  return fmt::format("{}{}\"{}\"", name, sign, replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\""));
}

/// Booleans cling to the first word, as in `ucx@1.9+rocm~cuda`; the others are words of their own.
void add_variant_words(Strings& words, const Variants& variants, size_t signs) {
  for (const auto& [name, values] : variants) {
    if (values == Values{"true"} || values == Values{"false"}) {
      words.front() += std::string(signs, values.contains("true") ? '+' : '~') + name;
    } else {
      words.push_back(setting_text(name, std::string(signs, '='), join(values, ",")));
    }
  }
}

}  // namespace

std::string compiler_named(const std::string& name) {
  if (name == "llvm") return "clang";
  return name == "llvm-amdgpu" ? "rocmcc" : name;
}

std::string PackageSpec::str() const {
  Strings words = {name + version_suffix(versions)};
  add_variant_words(words, variants, 1);
  add_variant_words(words, propagated, 2);
  if (compiler) words.push_back("%" + compiler->name + version_suffix(compiler->versions));
  if (!target.empty()) words.push_back(setting_text("target", "=", target));
  if (!amdgpu_target.empty()) words.push_back(setting_text("amdgpu_target", "=", amdgpu_target));
  if (!test_target.empty()) words.push_back(setting_text("test_target", "=", test_target));
  for (const auto& [flag, value] : flags) words.push_back(setting_text(flag, "=", value));
  // Only its hash can introduce a dependency that has no name.
  if (!hash.empty()) words.insert(name.empty() ? words.begin() : words.end(), "/" + hash);
  std::erase(words, "");
  return join(words, " ");
}

std::string Spec::str() const {
  std::string text = root.str();
  for (const PackageSpec& dependency : dependencies) text += (text.empty() ? "^" : " ^") + dependency.str();
  return text;
}

}  // namespace cairn
