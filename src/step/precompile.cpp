#include "step/precompile.hpp"

#include <fmt/format.h>

namespace cairn {
namespace {

/// It has two lines for each rule: the globs, and the headers.
fs::path rules_file(const Control& control) { return control.precompiled() / "rules"; }

std::string source_of(const CompilerCall& call) {
  const CompilerCall operands = call.without({"-*"}, {"-o", "-MF", "-MT", "-MQ"});
  for (const std::string& word : operands.words) {
    if (any_glob_matches({"*.c", "*.cpp", "*.cc", "*.cxx", "*.hip"}, word)) return word;
  }
  return "";
}

std::string language_of(const CompilerCall& call) {
  return call.is_hip() ? "hip" : source_of(call).ends_with(".c") ? "c-header" : "c++-header";
}

/// Such a macro may be meant for the header, as _GNU_SOURCE is, and would come too late for a precompiled one.
bool defines_before_a_header(const fs::path& source) {
  bool defined = false;
  for (const std::string& line : lines_of(read_file(source))) {
    if (!trim(line).starts_with('#')) continue;
    const std::string directive(trim(trim(line).substr(1)));
    defined = defined || directive.starts_with("define") || directive.starts_with("undef");
    // Generated tables are included anew for each macro that reads them.
    if (defined && directive.starts_with("include") && !any_glob_matches({"*.inc\"*", "*.def\"*"}, directive))
      return true;
  }
  return false;
}

/// Without what is particular to one source. After -Xclang stands a HIP source's own device code; should clang miss
/// another such option in a precompiled header, it refuses the header.
CompilerCall shared_flags(const CompilerCall& call) {
  CompilerCall flags = call.without({"-c", "-MD", "-MMD", "-MP", "-cuid=*"}, {"-o", "-MF", "-MT", "-MQ", "-Xclang"});
  std::erase(flags.words, source_of(call));
  return flags;
}

/// Each directory of a project has include paths of its own. To tell those apart would leave little to share.
fs::path header_path(const std::string& includes, const CompilerCall& call, const Control& control) {
  const CompilerCall flags =
      shared_flags(call).without({"-I*", "-iquote*", "-isystem*"}, {"-I", "-iquote", "-isystem"});
  const std::string key = includes + language_of(call) + join(flags.words, " ");
  return control.precompiled() / fmt::format("{:016x}.h", std::hash<std::string>()(key));
}

/// clang refuses a precompiled header whose source has changed its time, so whoever writes one gives it the same.
void write_header(const fs::path& header, const std::string& includes, const Control& control) {
  const fs::path draft = temporary_sibling(header);
  write_file(draft, includes);
  fs::last_write_time(draft, fs::last_write_time(rules_file(control)));
  fs::rename(draft, header);
}

CompilerCall precompiling_call(const CompilerCall& call, const Control& control) {
  CompilerCall flags = shared_flags(call).with({fmt::format("-fmacro-prefix-map={}=.", control.stage.string())});
  // Then __FILE__ in the headers does not depend on which directory came first.
  for (std::string& word : flags.words) {
    for (const std::string option : {"-I", "-iquote"}) {
      if (glob_matches(option + "?*", word))
        word = option + fs::absolute(word.substr(option.size())).lexically_normal().string();
    }
  }
  // Otherwise clang instantiates the headers' templates anew for every source.
  if (call.is_clang()) flags = flags.with({"-fpch-instantiate-templates"});
  // The driver knows no HIP headers, so it is told to stop after the front end, and that what to write.
  if (call.is_hip()) flags = flags.with({"-S", "-emit-llvm", "-Xclang", "-emit-pch"});
  return flags.with({"-x", language_of(call)});
}

}  // namespace

void store_precompile_rules(const std::vector<PrecompileRule>& rules, const Control& control) {
  std::string text;
  for (const auto& [sources, headers] : rules) text += join(sources, "\t") + "\n" + join(headers, "\t") + "\n";
  write_file(rules_file(control), text);
}

Strings headers_to_precompile(const CompilerCall& call, const Control& control) {
  const std::string given = source_of(call);
  if (!fs::is_regular_file(given)) return {};
  // A build tree may hold links to the sources.
  const fs::path source =
      fs::weakly_canonical(fs::absolute(given)).lexically_relative(fs::weakly_canonical(control.source()));
  if (source.string().starts_with("../")) return {};

  const Strings lines = lines_of(read_file_if_present(rules_file(control)).value_or(""));
  Strings headers;
  for (size_t line = 0; line + 1 < lines.size(); line += 2) {
    if (!any_glob_matches(split(lines[line], "\t"), source)) continue;
    append(headers, split(lines[line + 1], "\t"));
  }
  return headers.empty() || defines_before_a_header(given) ? Strings{} : headers;
}

std::optional<fs::path> precompiled_header_for(const CompilerCall& call, const Control& control,
                                               const Environment& environment) {
  std::string includes;
  for (const std::string& name : headers_to_precompile(call, control))
    includes += fmt::format("#include \"{}\"\n", name);
  if (includes.empty() || (call.is_hip() && !call.has("--offload-*-only"))) return std::nullopt;

  const fs::path header = header_path(includes, call, control);
  // GCC and clang both look for this name beside a header that the command line includes.
  const fs::path precompiled = header.string() + ".gch";
  if (fs::exists(header) && fs::exists(precompiled)) return header;

  // All the compiles that miss it at one moment make it. That is as quick as waiting for one, and needs no lock.
  write_header(header, includes, control);
  const fs::path draft = temporary_sibling(precompiled);
  const Outcome outcome = run({precompiling_call(call, control).with({header, "-o", draft}).words, environment});
  if (!outcome.ok()) {
    // Without the compiler's words, which would be taken for the cause if the build later fails.
    fmt::print(stderr, "cairn: compiling {} without {}, which cannot be precompiled\n", call.output().string(),
               header.string());
    return std::nullopt;
  }
  fs::rename(draft, precompiled);
  return header;
}

}  // namespace cairn
