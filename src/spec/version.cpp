#include "spec/version.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <vector>

#include "base/error.hpp"

namespace cairn {
namespace {

// A key is the release's components, each behind the tag of its kind, then `release_end` and the stage.
enum VersionTag : char { release_end = 1, word_tag, number_tag, branch_tag, past_series_tag };

// Both in rising order. A branch is newer than every number.
constexpr std::array<std::string_view, 6> branch_names = {"stable", "trunk", "head", "master", "main", "develop"};
constexpr std::array<std::string_view, 3> prerelease_names = {"alpha", "beta", "rc"};
constexpr char final_stage = 'z';

// Keeps a number's length within one byte of the key.
constexpr size_t longest_version = 100;

bool is_version_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool is_version_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

/// Runs of digits and runs of letters. Empty if the text is not a version.
std::vector<std::string_view> version_components(std::string_view text) {
  std::vector<std::string_view> components;
  while (!text.empty()) {
    const auto alike = is_version_digit(text.front()) ? is_version_digit : is_version_letter;
    const size_t length = std::ranges::find_if_not(text, alike) - text.begin();
    if (length == 0) return {};
    components.push_back(text.substr(0, length));
    text.remove_prefix(length);
    if (text.size() > 1 && text.find_first_of("._-") == 0) text.remove_prefix(1);
  }
  return components;
}

std::string component_key(std::string_view component) {
  if (is_version_digit(component.front())) {
    component.remove_prefix(std::min(component.find_first_not_of('0'), component.size()));
    return std::string{number_tag, static_cast<char>(component.size())}.append(component);
  }
  const auto branch = std::ranges::find(branch_names, component);
  if (branch != branch_names.end()) return {branch_tag, static_cast<char>(branch - branch_names.begin())};
  return std::string{word_tag}.append(component) + '\0';
}

std::string version_key(std::span<const std::string_view> components) {
  std::string key;
  for (size_t i = 0; i < components.size(); ++i) {
    const auto stage = std::ranges::find(prerelease_names, components[i]);
    const bool numbered = i + 2 == components.size() && is_version_digit(components.back().front());
    if (i > 0 && stage != prerelease_names.end() && (numbered || i + 1 == components.size())) {
      key += {release_end, static_cast<char>('0' + (stage - prerelease_names.begin()))};
      return numbered ? key + component_key(components.back()) : key;
    }
    key += component_key(components[i]);
  }
  return key + std::string{release_end, final_stage};
}

}  // namespace

Version Version::parse(std::string_view text) {
  if (text.size() > longest_version) throw malformed("a version has at most {} characters", longest_version);
  const auto components = version_components(text);
  if (components.empty()) {
    throw malformed("'{}' is not a version", text)
        .with_hint("a version is numbers and words joined by '.', '-' or '_', such as 1.13.1 or 2.6.5-36");
  }
  Version version;
  version.text_ = text;
  version.key_ = version_key(components);
  return version;
}

std::string Version::key_past_series() const {
  const bool is_final = key_.ends_with(final_stage);
  return key_.substr(0, key_.size() - (is_final ? 2 : 0)) + static_cast<char>(past_series_tag);
}

}  // namespace cairn
