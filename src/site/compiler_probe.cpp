#include "site/compiler_probe.hpp"

#include "base/error.hpp"
#include "site/probe_cache.hpp"

namespace cairn {
namespace {

std::optional<Compiler> compiler_numbered(const std::string& name, std::string_view text) {
  const Strings numbers = split(text.substr(0, text.find_first_not_of("0123456789._")), "._");
  if (numbers.empty()) return std::nullopt;
  return Compiler{.name = name, .version = Version::parse(join(numbers, "."))};
}

std::string answer_of(const fs::path& cc, const std::string& option, Environment environment) {
  environment["LC_ALL"] = "C";
  const Outcome outcome = run({.argv = {cc, option}, .environment = std::move(environment)});
  return outcome.ok() ? outcome.output : "";
}

/// A distribution's clang has its resource directory, or a link to it, under its full version.
std::optional<Compiler> packaged_clang(const fs::path& program) {
  if (!is_within(program, "/usr/lib") || !program.filename().string().starts_with("clang")) return std::nullopt;
  Paths releases = list_directory(program.parent_path().parent_path() / "lib/clang");
  std::erase_if(releases, [](const fs::path& path) { return !glob_matches("[0-9]*.[0-9]*.[0-9]*", path.filename()); });
  return releases.size() == 1 ? compiler_numbered("clang", releases.front().filename().string()) : std::nullopt;
}

}  // namespace

std::optional<Compiler> read_version_banner(std::string_view banner, std::string_view kind) {
  const auto after = [&](std::string_view mark) { return banner.substr(banner.find(mark) + mark.size()); };
  if (contains(banner, "AOCC_")) return compiler_numbered("aocc", after("AOCC_"));
  if (kind == "cce" && contains(banner, "Cray clang version "))
    return compiler_numbered("cce", after("clang version "));
  // As in "AMD clang version 18.0.0git (https://github.com/RadeonOpenCompute/llvm-project roc-6.2.4 24392 1e2c9479)".
  if (kind == "rocmcc" && contains(banner, " roc-")) return compiler_numbered("rocmcc", after(" roc-"));
  if (contains(banner, "clang version ")) return compiler_numbered("clang", after("clang version "));
  // As in "gcc (GCC) 8.5.0 20210514 (Red Hat 8.5.0-4)".
  if (contains(banner, ") ")) return compiler_numbered("gcc", after(") "));
  return std::nullopt;
}

std::optional<Compiler> probe_compiler(const fs::path& cc, const Environment& environment, std::string_view kind) {
  auto compiler = read_version_banner(answer_of(cc, "--version", environment), kind);
  if (compiler && compiler->name == "gcc") {
    const fs::path libgcc = trim(answer_of(cc, "-print-libgcc-file-name", environment));
    if (libgcc.is_absolute()) compiler->gcc_install_dir = fs::weakly_canonical(libgcc.parent_path());
  }
  return compiler;
}

std::optional<Compiler> identify_compiler(const fs::path& cc, const Environment& environment,
                                          std::string_view kind) try {
  if (!find_program(cc, "")) return std::nullopt;
  const fs::path program = fs::canonical(cc);
  if (auto clang = packaged_clang(program)) return clang;

  // What a wrapper runs may depend on the loaded modules.
  if (interpreter_of(program)) return probe_compiler(cc, environment, kind);
  const Strings facts = cached_probe(program, fmt::format("compiler{}", kind), environment, [&] {
    const auto compiler = probe_compiler(cc, environment, kind);
    return compiler ? Strings{compiler->name, compiler->version.str(), compiler->gcc_install_dir} : Strings();
  });
  auto compiler = facts.size() == 3 ? compiler_numbered(facts[0], facts[1]) : std::nullopt;
  if (compiler) compiler->gcc_install_dir = facts[2];
  return compiler;
} catch (const Error&) {
  // A broken program on PATH is no compiler, and no reason to stop.
  return std::nullopt;
}

}  // namespace cairn
