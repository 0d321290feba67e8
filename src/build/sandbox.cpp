#include "build/sandbox.hpp"

#include <algorithm>
#include <array>

namespace cairn {
namespace {

constexpr std::array base_system = {"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc"};

/// bubblewrap cannot mount onto a link, as a path within another mount may be.
Paths outermost(Paths paths) {
  std::erase_if(paths, [](const fs::path& path) { return is_in_base_system(path) || path == "/"; });
  std::ranges::sort(paths);
  Paths kept;
  for (const fs::path& path : paths) {
    if (kept.empty() || !is_within(path, kept.back())) kept.push_back(path);
  }
  return kept;
}

}  // namespace

bool is_in_base_system(const fs::path& path) {
  return !is_within(path, site_software) &&
         std::ranges::any_of(base_system, [&](const char* directory) { return is_within(path, directory); });
}

Sandbox::Sandbox(const Site& site) {
  const auto found = find_program("bwrap", value_of(site.host.environment, "PATH") + ":/usr/bin");
  if (!site.sandbox) {
    obstacle_ = "the configuration turns the sandbox off";
  } else if (!found) {
    obstacle_ = "bubblewrap is not installed";
  } else {
    program_ = fs::absolute(*found);
    const auto attempt = [&] {
      Strings trial = prefix({});
      trial.emplace_back("/bin/true");
      return run({trial});
    };
    if (attempt().ok()) return;
    // Hardened hosts set user.max_net_namespaces to 0, and allow the other kinds.
    shares_network_ = true;
    if (const Outcome outcome = attempt(); !outcome.ok()) {
      obstacle_ = fmt::format("bubblewrap cannot make a user namespace here ({})", trim(outcome.output));
    }
  }
}

Strings Sandbox::prefix(const Mounts& mounts) const {
  if (!is_active()) return {};
  Strings words = {program_, "--unshare-all", "--as-pid-1", "--cap-drop", "ALL"};
  const auto add = [&](const Strings& more) { append(words, more); };
  if (shares_network_) add({"--share-net"});
  for (const char* directory : base_system) {
    add(fs::is_symlink(directory) ? Strings{"--symlink", fs::read_symlink(directory), directory}
                                  : Strings{"--ro-bind-try", directory, directory});
  }
  add({"--proc", "/proc", "--dev", "/dev", "--ro-bind-try", "/sys", "/sys", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp"});
  const bool hides_site_software = fs::is_directory(fs::symlink_status(site_software));
  if (hides_site_software) add({"--tmpfs", site_software});
  for (const fs::path& path : outermost(mounts.readable)) add({"--ro-bind-try", path, path});
  for (const fs::path& path : mounts.writable) add({"--bind", path, path});
  // An install rule that writes outside its prefix must fail, not succeed into a directory that is thrown away.
  if (hides_site_software) add({"--remount-ro", site_software});
  add({"--remount-ro", "/", "--"});
  return words;
}

}  // namespace cairn
