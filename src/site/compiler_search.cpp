#include "site/compiler_search.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <set>

#include <dirent.h>

#include "site/compiler_probe.hpp"

namespace cairn {
namespace {

/// A compiler that its vendor installs under names of its own.
struct VendorCompiler {
  std::string_view kind;
  std::string_view cc;
  const char* cxx;
  const char* fc;
};

constexpr std::array vendor_compilers = {VendorCompiler{"rocmcc", "amdclang", "amdclang++", "amdflang"},
                                         VendorCompiler{"cce", "craycc", "crayCC", "crayftn"}};

const VendorCompiler* vendor_of(std::string_view cc) {
  const auto found = std::ranges::find(vendor_compilers, cc, &VendorCompiler::cc);
  return found == vendor_compilers.end() ? nullptr : &*found;
}

/// A vendor's, or `gcc` or `clang`, perhaps with a suffix such as `-12`.
bool is_c_compiler_name(std::string_view name) {
  if (vendor_of(name)) return true;
  const std::string_view stem = name.substr(0, name.find('-'));
  return (stem == "gcc" || stem == "clang") &&
         name.find_first_not_of("-.0123456789", stem.size()) == std::string_view::npos;
}

/// Plain names come before those with a suffix. Reads names only, since a directory on PATH may hold thousands.
Paths c_compilers_in(const fs::path& directory) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(directory.c_str()), closedir);
  Paths programs;
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    if (is_c_compiler_name(entry->d_name)) programs.push_back(directory / entry->d_name);
  }
  std::ranges::sort(programs);
  return programs;
}

fs::path program_beside(const fs::path& cc, const std::string& stem) {
  const std::string name = cc.filename();
  const std::string suffix = name.substr(std::min(name.find('-'), name.size()));
  return find_program(cc.parent_path() / (stem + suffix), "").value_or("");
}

void add_other_languages(Compiler& compiler) {
  if (const VendorCompiler* vendor = vendor_of(compiler.cc.filename().native())) {
    compiler.cxx = program_beside(compiler.cc, vendor->cxx);
    compiler.fc = program_beside(compiler.cc, vendor->fc);
    return;
  }
  compiler.cxx = program_beside(compiler.cc, compiler.name == "gcc" ? "g++" : "clang++");
  if (compiler.name != "clang")
    compiler.fc = program_beside(compiler.cc, compiler.name == "gcc" ? "gfortran" : "flang");
}

/// Such links stand for whichever compiler comes later on PATH.
bool is_compiler_launcher(const fs::path& program) {
  return any_glob_matches({"ccache", "sccache", "distcc", "icecc"}, program.filename());
}

Paths c_compilers_on(std::string_view search_path) {
  Paths programs;
  std::set<fs::path> seen;
  for (const std::string& entry : split(search_path, ":")) {
    std::error_code missing;
    const fs::path directory = fs::canonical(entry, missing);
    if (missing || !entry.starts_with('/') || !seen.insert(directory).second) continue;
    append(programs, c_compilers_in(directory));
  }
  std::stable_partition(programs.begin(), programs.end(), [](const fs::path& cc) { return cc.filename() == "gcc"; });
  std::erase_if(programs, [&](const fs::path& cc) {
    std::error_code dangling;
    const fs::path program = fs::canonical(cc, dangling);
    if (vendor_of(cc.filename().native())) return bool{dangling};
    return dangling || is_compiler_launcher(program) || !seen.insert(program).second;
  });
  return programs;
}

const Compiler* same_release(const std::vector<Compiler>& compilers, const Compiler& wanted) {
  const auto found = std::ranges::find_if(compilers, [&](const Compiler& compiler) {
    return compiler.name == wanted.name && compiler.version == wanted.version;
  });
  return found == compilers.end() ? nullptr : &*found;
}

}  // namespace

std::vector<Compiler> find_compilers(std::string_view search_path, const Environment& environment) {
  std::vector<Compiler> compilers;
  for (const fs::path& cc : c_compilers_on(search_path)) {
    const VendorCompiler* vendor = vendor_of(cc.filename().native());
    auto compiler = identify_compiler(cc, environment, vendor ? vendor->kind : "");
    // A stack of cairn's has an amdclang too, which is no rocmcc.
    if (!compiler || (vendor && compiler->name != vendor->kind) || same_release(compilers, *compiler)) continue;
    compiler->cc = cc;
    add_other_languages(*compiler);
    compilers.push_back(std::move(*compiler));
  }
  const auto gcc = std::ranges::find(compilers, "gcc", &Compiler::name);
  for (Compiler& compiler : compilers) {
    if (compiler.name == "clang" && gcc != compilers.end()) compiler.fc = gcc->fc;
  }
  return compilers;
}

std::vector<Compiler> available_compilers(const std::vector<Compiler>& declared, const Environment& environment) {
  const std::vector<Compiler> found = find_compilers(value_of(environment, "PATH"), environment);
  std::vector<Compiler> compilers;
  const auto add = [&](const Compiler& compiler) {
    const Compiler* declaration = same_release(declared, compiler);
    if (!same_release(compilers, compiler)) compilers.push_back(declaration ? *declaration : compiler);
  };
  if (!found.empty() && found.front().cc.filename() == "gcc") add(found.front());
  std::ranges::for_each(declared, add);
  std::ranges::for_each(found, add);

  for (Compiler& compiler : compilers) {
    // One that needs modules is asked once they are loaded.
    if (compiler.name != "gcc" || !compiler.gcc_install_dir.empty() || !compiler.modules.empty()) continue;
    compiler.gcc_install_dir = identify_compiler(compiler.cc, environment).value_or(Compiler()).gcc_install_dir;
  }
  const auto gcc = std::ranges::find(compilers, "gcc", &Compiler::name);
  for (Compiler& compiler : compilers) {
    if (compiler.name != "gcc" && compiler.gcc_install_dir.empty() && gcc != compilers.end()) {
      compiler.gcc_install_dir = gcc->gcc_install_dir;
    }
  }
  return compilers;
}

}  // namespace cairn
