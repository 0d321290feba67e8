#include "step/ccache.hpp"

#include <algorithm>

namespace cairn {
namespace {

/// ccache 4 refuses OpenCL, which it could treat just as it does C. So it is told C, and clang to read that as `cl`.
/// Returns whether this was such a compile.
bool pass_opencl_off_as_c(Invocation& compile) {
  const Strings language = {"-x", "cl"};
  const auto option = std::search(compile.argv.begin(), compile.argv.end(), language.begin(), language.end());
  if (option == compile.argv.end() || std::ranges::count(compile.argv, "c") > 0) return false;
  if (!contains(fs::path(compile.argv[0]).filename().string(), "clang")) return false;
  *(option + 1) = "c";
  compile.environment["CCC_OVERRIDE_OPTIONS"] = "# s/^c$/cl/";
  // Such sources are tiny, so preprocessing them first would double the work.
  if (std::ranges::count(compile.argv, "-MD") > 0) compile.environment["CCACHE_DEPEND"] = "1";
  return true;
}

}  // namespace

Invocation through_ccache(const std::string& ccache, Invocation compile, const std::map<fs::path, fs::path>& aliases) {
  const fs::path compiler = compile.argv[0];
  const bool opencl = pass_opencl_off_as_c(compile);
  for (const auto& [prefix, alias] : aliases) {
    if (!is_within(compiler, prefix) || !fs::exists(prefix / ".cairn/manifest.json")) continue;
    // ccache knows a compiler by its file's time, which differs between roots. A package's hash does not.
    compile.environment["CCACHE_COMPILERCHECK"] = "string:" + prefix.filename().string();
    if (!opencl) continue;
    // clang then names its own headers relatively too.
    compile.argv[0] = alias / compiler.lexically_relative(prefix);
    compile.argv.emplace_back("-no-canonical-prefixes");
  }
  compile.argv.insert(compile.argv.begin(), ccache);
  return compile;
}

}  // namespace cairn
