#include "store/pin.hpp"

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

}  // namespace

Pin::Pin(const Store& store, const Plan& plan, const Report& report, const std::stop_token& stop)
    : heartbeat_(write_pin(unused_pin_name(store), plan, {Holder::self()})) {
  take_removal_lease(store, report, stop);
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
    if (const std::optional<Claim> claim = live_claim(file, now)) {
      for (const std::string& hash : claim->hashes) holders.emplace(hash, claim->holder);
    } else {
      remove_tree(file);
    }
  }
  return holders;
}

}  // namespace cairn
