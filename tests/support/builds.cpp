#include "support/builds.hpp"

namespace cairn {

bool host_has_sandbox() {
  return host_has("bwrap") && Workspace().run({"bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"}).status == 0;
}

std::string no_sandbox_config(const Workspace& workspace) {
  return workspace.write("unsealed.toml", "sandbox = false\n");
}

fs::path location_of(const Workspace& workspace, const std::string& spec) {
  const Result result = workspace.cairn({"location", spec});
  if (result.status != 0) throw failure("{}", result.err);
  return trim(result.out);
}

size_t occurrences(const std::string& text, const std::string& part) {
  return (text.size() - replace_all(text, part, "").size()) / part.size();
}

}  // namespace cairn
