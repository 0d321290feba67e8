#include "binary/exports.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "binary/elf_file.hpp"

namespace cairn {
namespace {

constexpr std::string_view any_symbol_version = "*";

std::uint64_t symbol_key(std::string_view name, std::string_view version) {
  const std::hash<std::string_view> hash;
  return hash(name) * 31 + hash(version);
}

}  // namespace

std::vector<Import> imports_of(const fs::path& file) {
  std::vector<Import> imports;
  if (const auto elf = ElfFile::open(file)) {
    elf->for_each_symbol([&](const DynamicSymbol& symbol) {
      if (!symbol.defined && !symbol.weak) imports.push_back({std::string(symbol.name), std::string(symbol.version)});
    });
  }
  std::ranges::sort(imports, {}, &Import::name);
  return imports;
}

Exports::Exports(const fs::path& file) {
  try {
    const auto elf = ElfFile::open(file);
    known_ = !elf || elf->for_each_symbol([&](const DynamicSymbol& symbol) {
      if (!symbol.defined) return;
      keys_.push_back(symbol_key(symbol.name, symbol.version));
      keys_.push_back(symbol_key(symbol.name, any_symbol_version));
    });
  } catch (const Error&) {
    keys_.clear();
  }
  std::sort(keys_.begin(), keys_.end());
}

bool Exports::satisfy(const Import& import) const {
  const auto has = [&](std::string_view version) {
    return std::binary_search(keys_.begin(), keys_.end(), symbol_key(import.name, version));
  };
  return import.version.empty() ? has(any_symbol_version) : has(import.version) || has({});
}

}  // namespace cairn
