#include <cstdint>

#include "site/compiler_probe.hpp"
#include "site/limits.hpp"
#include "site/spack_config.hpp"
#include "site/toml_config.hpp"

/// Each reader of the site's text gives a result or an Error.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace cairn;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  Site site{.host = {.environment = {{"HOME", "/home"}}, .cpu_target = "zen3"}};
  const std::initializer_list<std::function<void()>> readers = {
      [&] { apply_spack_config(text, "/packages.yaml", site); },
      [&] { TomlConfig(text, "/config.toml", site.host.environment).apply_to(site); },
      [&] { read_version_banner(text); },
      [&] { cgroup_directories("/sys", "memory", text); },
  };
  for (const auto& read : readers) {
    try {
      read();
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
