#include "site/user_paths.hpp"

#include <algorithm>
#include <regex>

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "recipe/credentials.hpp"

namespace cairn {
namespace {

fs::path home_directory(const Environment& environment) {
  if (fs::path home = value_of(environment, "HOME"); home.is_absolute()) return home;
  const passwd* user = getpwuid(geteuid());
  return user ? user->pw_dir : "/";
}

fs::path xdg_directory(const Environment& environment, const std::string& variable, const fs::path& under_home) {
  const fs::path chosen = value_of(environment, variable);
  return (chosen.is_absolute() ? chosen : home_directory(environment) / under_home) / "cairn";
}

}  // namespace

fs::path user_config_directory(const Environment& environment) {
  return xdg_directory(environment, "XDG_CONFIG_HOME", ".config");
}

fs::path user_data_directory(const Environment& environment) {
  return xdg_directory(environment, "XDG_DATA_HOME", ".local/share");
}

fs::path user_cache_directory(const Environment& environment) {
  return xdg_directory(environment, "XDG_CACHE_HOME", ".cache");
}

fs::path default_stage(const Environment& environment) {
  const std::string scratch = value_of(environment, "TMPDIR");
  const fs::path stage =
      PathResolver{environment}.path(scratch.empty() ? "/var/tmp" : scratch) / ("cairn-" + std::to_string(geteuid()));
  // Anyone can take that name first, and could then change what we compile.
  struct stat status {};
  const bool taken = lstat(stage.c_str(), &status) == 0 && status.st_uid != geteuid();
  return taken ? user_cache_directory(environment) / "stage" : stage;
}

fs::path PathResolver::path(const std::string& written) const {
  const bool from_home = written == "~" || written.starts_with("~/");
  fs::path result = from_home ? fs::path(home_directory(environment).string() + written.substr(1))
                              : fs::absolute(base / (written.empty() ? "." : written));
  // Links stay as written, since sites keep them stable; but only the file system knows where `..` leads.
  const bool climbs = std::find(result.begin(), result.end(), "..") != result.end();
  result = climbs ? fs::weakly_canonical(result) : result.lexically_normal();
  return result.has_filename() ? result : result.parent_path();
}

std::string PathResolver::with_variables(const std::string& written) const {
  std::error_code unreachable;
  if (!contains(written, "$") || fs::exists(path(written), unreachable)) return written;
  const std::regex variable(R"(\$(?:\{(\w+)\}|([A-Za-z_]\w*)))");
  std::string text;
  std::string rest = written;
  for (std::smatch match; std::regex_search(rest, match, variable); rest = match.suffix()) {
    const std::string name = match.str(1) + match.str(2);
    const std::string value = value_of(environment, name);
    if (value.empty()) {
      throw failure("the path '{}' uses ${}, which is not set", written, name)
          .with_hint("set it, or write the path out");
    }
    text += match.prefix().str() + value;
  }
  return text + rest;
}

std::string PathResolver::location(const std::string& written) const {
  return contains(written, "://") ? as_one_word(written) : path(written).string();
}

}  // namespace cairn
