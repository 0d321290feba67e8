#include "store/holder.hpp"

#include <array>
#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/threads.hpp"

namespace cairn {
namespace {

constexpr auto heartbeat_period = lease_lifetime / 12;

/// The fields of /proc/PID/stat from the state on; none if the process is gone or hidden.
Strings process_fields(int pid) {
  try {
    const std::string text = read_file(fmt::format("/proc/{}/stat", pid));
    return split(text.substr(text.rfind(')') + 1), " ");
  } catch (const Error&) {
    return {};
  }
}

constexpr size_t start_time_field = 19;

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string user_name() {
  std::array<char, 4096> buffer{};
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return found ? entry.pw_name : fmt::format("user {}", geteuid());
}

std::string kernel_identity() {
  std::error_code ignored;
  const std::string boot = read_file_if_present("/proc/sys/kernel/random/boot_id").value_or("");
  return fmt::format("{} {}", trim(boot), fs::read_symlink("/proc/self/ns/pid", ignored).string());
}

bool is_running_here(const Holder& holder) {
  if (kill(holder.pid, 0) != 0 && errno == ESRCH) return false;
  const Strings fields = process_fields(holder.pid);
  if (fields.size() <= start_time_field) return true;  // hidepid conceals other users' processes.
  return fields[0] != "Z" && fields[start_time_field] == holder.started;
}

/// NFS answers ESTALE for a file that another host has just removed.
std::optional<std::string> read_unless_gone(const fs::path& file) {
  try {
    return read_file(file);
  } catch (const Error&) {
    if (access(file.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ESTALE)) return std::nullopt;
    throw;
  }
}

/// A claim that a loss of power has emptied names nobody, and so lapses by age.
Claim claim_from(const std::string& text, const fs::path& file) {
  if (!Json::accept(text)) return {};
  return decode_document(text, file.string(), [](const Json& json) {
    return Claim{{json.at("user"), json.at("host"), json.at("pid"), json.at("kernel"), json.at("started")},
                 json.at("hashes").get<Strings>(),
                 std::chrono::seconds(json.at("seconds").get<long>()),
                 json.at("outlives_holder")};
  });
}

}  // namespace

Holder Holder::self() {
  const Strings fields = process_fields(getpid());
  return {user_name(), host_name(), getpid(), kernel_identity(),
          fields.size() > start_time_field ? fields[start_time_field] : ""};
}

std::string Holder::str() const {
  return pid == 0 ? "an unknown process" : fmt::format("process {} of {} on {}", pid, user, host);
}

std::string Claim::text() const {
  return json_text({{"format", 1},
                    {"user", holder.user},
                    {"host", holder.host},
                    {"pid", holder.pid},
                    {"kernel", holder.kernel},
                    {"started", holder.started},
                    {"seconds", lifetime.count()},
                    {"outlives_holder", outlives_holder},
                    {"hashes", hashes}});
}

std::optional<Claim> live_claim(const fs::path& file, fs::file_time_type now) {
  // Opening the file makes NFS fetch its attributes afresh, so the time is read after the text.
  const std::optional<std::string> text = read_unless_gone(file);
  std::error_code gone;
  const fs::file_time_type renewed = fs::last_write_time(file, gone);
  if (!text || gone) return std::nullopt;
  Claim claim = claim_from(*text, file);
  const bool local =
      !claim.outlives_holder && claim.holder.host == host_name() && claim.holder.kernel == kernel_identity();
  if (local ? is_running_here(claim.holder) : now - renewed < claim.lifetime) return claim;
  return std::nullopt;
}

Heartbeat::Heartbeat(fs::path file)
    : file_(std::move(file)), thread_([this](const std::stop_token& stop) {
        while (pause_unless_stopped(heartbeat_period, stop)) beat();
      }) {}

Heartbeat::~Heartbeat() { unlink(file_.c_str()); }

bool Heartbeat::beat() const { return utimensat(AT_FDCWD, file_.c_str(), nullptr, 0) == 0 || errno != ENOENT; }

}  // namespace cairn
