#include "store/lease.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include <unistd.h>

#include "base/threads.hpp"

// A lease is the directory locks/KEY with one claim in it, under a name that is never used twice. A directory can be
// renamed only onto a missing or an empty one, so one contender wins. Breaking a lease unlinks that very claim, so a
// slow contender cannot break the lease of the one that came before it.

namespace cairn {
namespace {

/// Unlinks the lapsed claims in a lease's directory.
std::optional<Holder> living_holder(const fs::path& lease, fs::file_time_type now) {
  for (const fs::path& file : list_directory(lease)) {
    if (const std::optional<Claim> claim = live_claim(file, now)) return claim->holder;
    // EBUSY: NFS keeps a file that is still open under another name for a moment.
    if (unlink(file.c_str()) != 0 && errno != ENOENT && errno != EBUSY) {
      throw system_failure("remove the lapsed lease " + file.string(), errno);
    }
  }
  return std::nullopt;
}

/// Nothing if `draft` has become `lease`.
std::optional<Holder> contend(const fs::path& draft, const fs::path& lease, const fs::path& claim) {
  const fs::file_time_type now = fs::last_write_time(draft / claim);
  for (int attempt = 0; attempt < 8; ++attempt) {
    if (std::rename(draft.c_str(), lease.c_str()) == 0) return std::nullopt;
    const int cause = errno;
    if (fs::exists(lease / claim)) return std::nullopt;  // NFS may fail a rename that it had to send twice.
    if (cause != ENOTEMPTY && cause != EEXIST) throw system_failure("take the lease " + lease.string(), cause);
    if (std::optional<Holder> holder = living_holder(lease, now)) return holder;
  }
  return Holder{};
}

}  // namespace

std::variant<Lease, Holder> Lease::try_take(const Store& store, const std::string& key) {
  const fs::path lease = store.locks() / key;
  const fs::path draft = temporary_sibling(store.locks() / "lease");
  const fs::path claim = draft.stem().string().substr(1);
  std::error_code ignored;
  try {
    write_file(draft / claim, Claim{Holder::self()}.text());
    std::optional<Holder> holder = contend(draft, lease, claim);
    if (!holder) return Lease(lease / claim);
    fs::remove_all(draft, ignored);
    return std::move(*holder);
  } catch (...) {
    fs::remove_all(draft, ignored);
    throw;
  }
}

Lease Lease::take(const Store& store, const std::string& key, const Report& report, const std::stop_token& stop) {
  using std::chrono::milliseconds;
  std::string announced;
  for (milliseconds pause(5);; pause = std::min(pause * 2, milliseconds(1000))) {
    std::variant<Lease, Holder> outcome = try_take(store, key);
    if (Lease* lease = std::get_if<Lease>(&outcome)) return std::move(*lease);
    const std::string holder = std::get<Holder>(outcome).str();
    if (pause > milliseconds(200) && holder != announced) {
      report({.text = fmt::format("waiting for {}, which holds {}", holder, (store.locks() / key).string())});
      announced = holder;
    }
    if (!pause_unless_stopped(pause, stop)) throw failure("stopped while waiting for {}", holder);
  }
}

Lease::~Lease() {
  if (!heartbeat_) return;
  const fs::path directory = heartbeat_->file().parent_path();
  heartbeat_.reset();
  rmdir(directory.c_str());  // Fails, as it should, if the next holder is in already.
}

void Lease::confirm() const {
  if (heartbeat_->beat()) return;
  throw failure("the lease {} lapsed while this process stood still", heartbeat_->file().parent_path().string())
      .with_hint("run the same command again");
}

fs::file_time_type Lease::now() const {
  confirm();
  return fs::last_write_time(heartbeat_->file());
}

void clear_lapsed_leases(const Store& store, const Lease& held) {
  const fs::file_time_type now = held.now();
  for (const fs::path& lease : list_directory(store.locks())) {
    const std::string name = lease.filename();
    const bool draft = is_temporary_name(lease);
    if (!draft && !is_hashed_name(name)) continue;  // The site's own, or one that this process holds.
    // A young draft without a claim may be about to get one.
    std::error_code gone;
    if (draft && list_directory(lease).empty() && now - fs::last_write_time(lease, gone) < lease_lifetime) continue;
    if (!living_holder(lease, now)) rmdir(lease.c_str());
  }
}

}  // namespace cairn
