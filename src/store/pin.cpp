#include "store/pin.hpp"

#include <csignal>

#include <sys/wait.h>
#include <unistd.h>

namespace cairn {
namespace {

fs::path pins_of(const Store& store) { return store.root() / "pins"; }

fs::path write_pin(const fs::path& file, const Plan& plan, Claim claim) {
  for (const Node& node : plan.nodes) claim.hashes.push_back(node.hash);
  publish_file(file, claim.text());
  return file;
}

fs::path unused_pin_name(const Store& store) {
  return pins_of(store) / temporary_sibling("install").stem().string().substr(1);
}

/// Those of processes, of Slurm runs, and drafts of either. The site's own files beside them are left alone.
bool has_name_of_pin(const fs::path& file) {
  const std::string name = file.filename();
  return is_temporary_name(file) || is_temporary_name("." + name + ".tmp") || glob_matches("cairn-????????", name);
}

/// Renews a pin for as long as `command` runs. It is no child of the command, which may wait for all of its own.
void fork_keeper(const fs::path& pin, pid_t command) {
  const pid_t child = fork();
  if (child > 0) waitpid(child, nullptr, 0);
  if (child != 0) return;
  if (setsid() < 0 || fork() != 0) _exit(0);
  // Whoever reads the command's output waits until every copy of the pipe is closed.
  for (const std::string& descriptor : names_in("/proc/self/fd")) close(std::stoi(descriptor));
  fs::current_path("/");
  {
    const Heartbeat heartbeat(pin);
    while (kill(command, 0) == 0) sleep(1);
  }
  _exit(0);
}

}  // namespace

Pin::Pin(const Store& store, const Plan& plan, const Report& report, const std::stop_token& stop)
    : heartbeat_(write_pin(unused_pin_name(store), plan, {Holder::self()})) {
  take_removal_lease(store, report, stop);
}

void pin_until_exit(const Store& store, const Strings& hashes) {
  const fs::path pin = unused_pin_name(store);
  try {
    write_file(pin, Claim{Holder::self(), hashes}.text());
  } catch (const Error&) {
    return;
  }
  fork_keeper(pin, getpid());
}

void pin_for(std::chrono::seconds lifetime, const Store& store, const Plan& plan, const std::string& name) {
  write_pin(pins_of(store) / name, plan, {.holder = Holder::self(), .lifetime = lifetime, .outlives_holder = true});
  take_removal_lease(store, [](const Event&) {});
}

void unpin(const Store& store, const std::string& name) { remove_tree(pins_of(store) / name); }

Lease take_removal_lease(const Store& store, const Report& report, const std::stop_token& stop) {
  return Lease::take(store, "removal", report, stop);
}

std::map<std::string, Holder> pinned_hashes(const Store& store, const Lease& removal) {
  const fs::file_time_type now = removal.now();
  std::map<std::string, Holder> holders;
  for (const fs::path& file : list_directory(pins_of(store))) {
    if (!has_name_of_pin(file)) continue;
    if (const std::optional<Claim> claim = live_claim(file, now)) {
      for (const std::string& hash : claim->hashes) holders.emplace(hash, claim->holder);
    } else {
      remove_tree(file);
    }
  }
  return holders;
}

}  // namespace cairn
