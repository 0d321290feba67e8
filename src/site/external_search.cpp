#include "site/external_search.hpp"

#include <regex>
#include <set>

namespace cairn {
namespace {

/// The command has to speak of this copy: it comes from the prefix, or is pkg-config and sees only the prefix.
std::string version_command_output(const fs::path& prefix, Strings argv, Environment environment) {
  const std::string& name = argv.front();
  std::optional<fs::path> program =
      name == "pkg-config" ? find_program(name, value_of(environment, "PATH")) : std::nullopt;
  for (const char* directory : {"", "bin", "sbin"}) {
    if (!program) program = find_program(prefix / directory / name, "");
  }
  if (!program) return "";
  argv.front() = *program;

  Strings directories;
  for (const char* pattern : {"lib*/pkgconfig", "lib/*-linux-*/pkgconfig", "share/pkgconfig"}) {
    append(directories, paths_matching(prefix, pattern));
  }
  environment["PKG_CONFIG_LIBDIR"] = directories.empty() ? prefix.string() : join(directories, ":");
  environment.erase("PKG_CONFIG_PATH");
  environment["LC_ALL"] = "C";
  const Outcome outcome = run({.argv = argv, .environment = environment, .directory = prefix});
  return outcome.ok() ? outcome.output : "";
}

std::regex version_expression(const std::string& pattern) try {
  return std::regex(pattern);
} catch (const std::regex_error& error) {
  throw malformed("the version_pattern '{}' is not a regular expression: {}", pattern, error.what());
}

std::string version_text(const fs::path& prefix, const ExternalRules& rules, const Environment& environment) {
  if (!rules.version_command.empty()) return version_command_output(prefix, rules.version_command, environment);
  const Paths files = rules.version_file.empty() ? Paths() : paths_matching(prefix, rules.version_file);
  return files.empty() ? "" : read_file(files.front());
}

}  // namespace

Strings missing_from(const fs::path& prefix, const ExternalRules& rules) {
  Strings missing = rules.expect;
  std::erase_if(missing, [&](const std::string& pattern) { return !paths_matching(prefix, pattern).empty(); });
  return missing;
}

std::optional<Version> installed_version(const fs::path& prefix, const ExternalRules& rules,
                                         const Environment& environment) {
  // std::regex recurses once per character.
  constexpr size_t longest_line = 1024;
  const std::regex expression = version_expression(rules.version_pattern);
  try {
    for (const std::string& whole_line : lines_of(version_text(prefix, rules, environment))) {
      const std::string line = whole_line.substr(0, longest_line);
      std::smatch match;
      if (std::regex_search(line, match, expression) && match.size() > 1) {
        return Version::parse(join(split(match.str(1), "."), "."));
      }
    }
  } catch (const Error&) {
    // A copy whose program does not start, or that says something else, has no version that we could know.
  }
  return std::nullopt;
}

Paths prefixes_in_use(const Environment& environment) {
  Paths prefixes;
  for (const std::string& directory : split(value_of(environment, "PATH"), ":")) {
    prefixes.push_back(fs::path(directory + "/..").lexically_normal().parent_path());
  }
  for (const std::string& prefix : split(value_of(environment, "CMAKE_PREFIX_PATH") + ":/usr/local:/usr", ":")) {
    prefixes.emplace_back(prefix);
  }
  std::erase_if(prefixes, [](const fs::path& prefix) { return !prefix.is_absolute() || !prefix.has_relative_path(); });
  return prefixes;
}

Paths usual_prefixes(const ExternalRules& rules) {
  Paths prefixes;
  for (const std::string& pattern : rules.prefixes) {
    append(prefixes, paths_matching("/", pattern));
  }
  return prefixes;
}

std::vector<External> find_externals(const std::string& name, const ExternalRules& rules, const Paths& prefixes,
                                     const Environment& environment) {
  std::vector<External> externals;
  std::set<fs::path> seen;
  for (const fs::path& candidate : prefixes) {
    // A link such as /opt/rocm moves on with the next upgrade, so the declaration names what it leads to.
    std::error_code missing;
    const fs::path prefix = fs::canonical(candidate, missing);
    if (missing || !seen.insert(prefix).second || !missing_from(prefix, rules).empty()) continue;
    if (const auto version = installed_version(prefix, rules, environment)) {
      externals.push_back({parse_spec(name + "@" + version->str(), {prefix}), prefix});
    }
  }
  return externals;
}

}  // namespace cairn
