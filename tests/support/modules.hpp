#pragma once

#include <string>

#include "site/site.hpp"

namespace cairn {

/// Lines for bash that define `module`: Lmod for "lua", and Environment Modules for "tcl". Empty if the tool is
/// missing.
inline std::string module_function(const std::string& language) {
  const Environment environment = current_environment();
  const std::string lmod =
      environment.contains("LMOD_CMD") ? environment.at("LMOD_CMD") : "/usr/share/lmod/lmod/libexec/lmod";
  const std::string program = language == "lua" ? lmod : value_of(environment, "CAIRN_TEST_MODULECMD");
  if (!fs::exists(program)) return "";
  return fmt::format("export LMOD_IGNORE_CACHE=1\nmodule() {{ eval \"$({}{} bash \"$@\")\"; }}\n",
                     language == "lua" ? "" : "tclsh ", shell_quote(program));
}

}  // namespace cairn
