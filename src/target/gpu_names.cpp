#include "target/gpu_names.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "target/gpu_processor.hpp"

namespace cairn {
namespace {

/// Words of marketing names that say nothing about the processor.
const Strings filler_words = {"amd",         "instinct", "radeon", "pro", "ai", "graphics",
                              "accelerator", "gpu",      "apu",    "oam", "vf", "series"};

/// What tools put before a processor's name: triples, compilers' options, and Kokkos's architectures.
const Strings tool_prefixes = {"hipv4-",
                               "hip-",
                               "amdgcn-amd-amdhsa--",
                               "amdgcn-amd-amdhsa-",
                               "--offload-arch=",
                               "--amdgpu-target=",
                               "-mcpu=",
                               "-march=",
                               "kokkos_arch_",
                               "amd_"};

/// rocm_agent_enumerator lists the CPU under this name.
constexpr std::string_view cpu_agent = "gfx000";

/// From HSA_OVERRIDE_GFX_VERSION's `9.0.10` or the KFD driver's `90010`; empty for anything else.
std::string processor_numbered(const std::string& word) {
  Strings parts = split(word, ".");
  if (word.size() > 8 || word.find_first_not_of("0123456789.") != std::string::npos) return "";
  if (parts.size() == 1 && word.size() >= 5) {
    parts = {word.substr(0, word.size() - 4), word.substr(word.size() - 4, 2), word.substr(word.size() - 2)};
  }
  if (parts.size() != 3 || std::stoi(parts[1]) > 15 || std::stoi(parts[2]) > 15) return "";
  return fmt::format("gfx{}{:x}{:x}", std::stoi(parts[0]), std::stoi(parts[1]), std::stoi(parts[2]));
}

std::string plain_name(const std::string& written) {
  std::string word = lower(written);
  for (const std::string& prefix : tool_prefixes) {
    if (word.starts_with(prefix)) word.erase(0, prefix.size());
  }
  // Kokkos once called gfx906, gfx908 and gfx90a by these names.
  if (glob_matches("vega90?", word)) word.replace(0, 4, "gfx");
  if (std::string numbered = processor_numbered(word); find_gpu_processor(numbered)) return numbered;
  return word == lower(written) || !find_gpu_processor(word.substr(0, word.find(':'))) ? written : word;
}

/// How many of the first words spell one product, as in `RX 7900 XTX`; at least one.
size_t words_in_product(std::span<const std::string> words) {
  // The Vega 10 in a laptop is not the chip vega10, but another processor with ten compute units.
  if (lower(words.front()) == "vega") return 1;
  for (size_t count = std::min<size_t>(words.size(), 3); count > 1; --count) {
    if (find_gpu_processor(join(words.first(count), ""))) return count;
  }
  return 1;
}

}  // namespace

Strings gpu_list_entries(std::string_view list) {
  std::string text(list);
  for (const char* mark : {"\u2122", "\u00ae", "(TM)", "(R)"}) text = replace_all(text, mark, " ");
  Strings words = split(text, ",;/ \t\r\n\"'[]");
  const Strings all = words;
  std::erase_if(
      words, [](const std::string& word) { return word == cpu_agent || any_glob_matches(filler_words, lower(word)); });
  if (words.empty()) return all.empty() ? all : Strings{join(all, " ")};

  Strings entries;
  for (std::span<const std::string> rest = words; !rest.empty();) {
    const size_t count = words_in_product(rest);
    entries.push_back(plain_name(join(rest.first(count), "")));
    rest = rest.subspan(count);
  }
  return entries;
}

std::string gpu_name_advice(std::string_view name) {
  const std::string word = lower(name);
  if (word == cpu_agent) return "that is the CPU in rocm_agent_enumerator's list; name the compute nodes' GPU";
  // The old spellings gfx90a+xnack and gfx90a-xnack+ are still about.
  if (contains(word, "xnack") || contains(word, "sramecc")) return "a feature follows a colon, as in gfx90a:xnack+";

  // Only a slip in the letters around a whole name is safe to correct.
  const auto from_number = [](const std::string& text) {
    return text.substr(std::min(text.find_first_of("0123456789"), text.size()));
  };
  Strings same_number = {"native", "upstream"};
  for (const GpuProcessor& processor : gpu_processors()) {
    const std::string number = from_number(processor.name);
    const bool has_stray_letter = glob_matches(number + "[a-z]", from_number(word));
    if (word.starts_with('g') && (from_number(word) == number || has_stray_letter))
      same_number.push_back(processor.name);
  }
  const std::string nearest = suggestion(word, same_number);
  return nearest.empty() ? "rocminfo prints the gfx name of a node's GPU, and 'cairn targets --known' lists them"
                         : nearest;
}

}  // namespace cairn
