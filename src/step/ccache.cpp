#include "step/ccache.hpp"

#include <algorithm>

#include "step/compiler_call.hpp"

namespace cairn {
namespace {

/// ccache 4 refuses OpenCL, which it could treat just as it does C. So it is told C, and clang to read that as `cl`.
/// Returns whether this was such a compile.
bool pass_opencl_off_as_c(Invocation& compile) {
  const Strings language = {"-x", "cl"};
  const auto option = std::search(compile.argv.begin(), compile.argv.end(), language.begin(), language.end());
  if (option == compile.argv.end() || std::ranges::count(compile.argv, "c") > 0) return false;
  if (!CompilerCall{compile.argv}.is_clang()) return false;
  *(option + 1) = "c";
  compile.environment["CCC_OVERRIDE_OPTIONS"] = "# s/^c$/cl/";
  return true;
}

/// The host side of a HIP compile holds the device code, which ccache would not know to look at.
void declare_device_code(Invocation& compile) {
  const auto option = std::ranges::find(compile.argv, "-fcuda-include-gpubinary");
  if (compile.argv.end() - option > 2) compile.environment["CCACHE_EXTRAFILES"] = *(option + 2);
}

/// ccache would hash a precompiled header, which differs between stages. Kept from seeing it, ccache judges by the
/// headers that went into it: clang lists them by their full paths in its dependency file, and GCC preprocesses them.
void look_through_precompiled_header(Invocation& compile, const fs::path& stage) {
  const CompilerCall call{compile.argv};
  if (!call.has("--include=*/precompiled/*")) return;
  compile.environment["CCACHE_IGNOREOPTIONS"] = "--include=*";
  if (!call.is_clang() || !call.has("-MD")) return;
  compile.environment["CCACHE_DEPEND"] = "1";
  compile.environment["CCACHE_BASEDIR"] = stage;
}

}  // namespace

Invocation through_ccache(const std::string& ccache, Invocation compile, const std::map<fs::path, fs::path>& aliases) {
  const fs::path compiler = compile.argv[0];
  const bool opencl = pass_opencl_off_as_c(compile);
  declare_device_code(compile);
  look_through_precompiled_header(compile, value_of(compile.environment, Control::stage_variable));
  // Preprocessing first would double the work on a tiny OpenCL source, and be repeated for each side of a HIP source.
  const CompilerCall call{compile.argv};
  if ((opencl || call.has("--offload-*-only")) && call.has("-MD")) compile.environment["CCACHE_DEPEND"] = "1";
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
