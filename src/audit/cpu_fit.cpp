#include "audit/cpu_fit.hpp"

#include <map>
#include <set>

#include <elf.h>

#include "base/error.hpp"
#include "binary/elf_file.hpp"

namespace cairn {
namespace {

void add_march_values(const FileSpan& strings, std::set<std::string>& values) {
  constexpr std::string_view option = "-march=";
  constexpr Bytes overlap = 64;
  for (Bytes start = 0; start < strings.size(); start += mebibyte) {
    const std::string text = strings.read(start, mebibyte + overlap);
    for (size_t at = text.find(option); at < mebibyte; at = text.find(option, at + 1)) {
      const size_t value = at + option.size();
      values.insert(text.substr(value, text.find_first_of(std::string_view(" +\0", 3), value) - value));
    }
  }
}

const CpuTarget* known_cpu_target(const std::string& name) try {
  return &cpu_target_named(name);
} catch (const Error&) {
  return nullptr;
}

}  // namespace

std::vector<const CpuTarget*> recorded_cpu_targets(const fs::path& file) try {
  const std::optional<ElfFile> elf = ElfFile::open(file);
  if (!elf) return {};
  const std::map<int, std::string> families = {{EM_X86_64, "x86_64"}, {EM_AARCH64, "aarch64"}, {EM_PPC64, "ppc64le"}};
  std::set<std::string> names;
  if (const auto family = families.find(elf->machine().architecture); family != families.end())
    names.insert(family->second);
  for (const Section& section : elf->sections()) {
    if (section.content && (section.name == ".debug_str" || section.name == ".GCC.command.line"))
      add_march_values(*section.content, names);
  }
  std::vector<const CpuTarget*> targets;
  for (const std::string& name : names) {
    if (const CpuTarget* target = known_cpu_target(name)) targets.push_back(target);
  }
  return targets;
} catch (const Error&) {
  return {};
}

}  // namespace cairn
