#include "schedule/job_pool.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"

namespace cairn {
namespace {

Descriptor fresh_fifo(const fs::path& path) {
  fs::remove(path);
  if (mkfifo(path.c_str(), 0600) != 0) throw system_failure("create the FIFO " + path.string(), errno);
  return Descriptor::open(path, O_RDWR | O_NONBLOCK);
}

int take_tokens(const Descriptor& fifo) {
  std::array<char, 512> tokens;
  return static_cast<int>(std::max<ssize_t>(0, ::read(fifo.number(), tokens.data(), tokens.size())));
}

bool holds_tokens(const Descriptor& fifo) {
  int count = 0;
  return ioctl(fifo.number(), FIONREAD, &count) == 0 && count > 0;
}

}  // namespace

double monotonic_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

JobPool::Member::Member(JobPool& pool, Slots::Claim claim, JobSizes sizes,
                        std::function<void(const FinishedJob&)> on_job)
    : pool_(pool), claim_(claim), sizes_(sizes), on_job_(std::move(on_job)) {
  const std::scoped_lock lock(pool_.mutex_);
  id_ = pool_.next_id_++;
  pool_.members_[id_] = this;
  queue(claim_.pool_limit);
}

JobPool::Member::~Member() {
  const std::scoped_lock lock(pool_.mutex_);
  release_slot();
  pool_.members_.erase(id_);
}

bool JobPool::Member::wait_for_slot(const std::stop_token& stop) {
  std::unique_lock lock(pool_.mutex_);
  return slot_granted_.wait(lock, stop, [&] { return has_slot_; }) && !stop.stop_requested();
}

void JobPool::Member::release_slot() {
  const std::scoped_lock lock(pool_.mutex_);
  has_slot_ = false;
  pool_.slots_.leave(id_);
  pool_.wake();
}

void JobPool::Member::queue(int pool_limit) {
  const std::scoped_lock lock(pool_.mutex_);
  release_slot();
  claim_.pool_limit = pool_limit;
  pool_.slots_.join(id_, claim_);
}

void JobPool::Member::serve(const Control& control, const std::function<void()>& work) {
  try {
    std::unique_lock lock(pool_.mutex_);
    offers_ = fresh_fifo(control.offered_slots());
    returns_ = fresh_fifo(control.returned_slots());
    gate_ = control.listen_at_gate();
    fcntl(gate_.number(), F_SETFL, O_NONBLOCK);
    pool_.slots_.set_parallel(id_, true);
    pool_.wake();
    lock.unlock();
    work();
  } catch (...) {
    stop_serving();
    throw;
  }
  stop_serving();
}

void JobPool::Member::stop_serving() {
  const std::scoped_lock lock(pool_.mutex_);
  for (Job& job : pool_.jobs_) {
    if (job.member == this) receive(job, monotonic_seconds());
  }
  pool_.jobs_.remove_if([&](const Job& job) { return job.member == this; });
  offers_ = {};
  returns_ = {};
  gate_ = {};
  pool_.slots_.set_parallel(id_, false);
  pool_.wake();
}

JobPool::JobPool(int slots, Bytes memory)
    : slots_(slots),
      memory_(memory),
      wakeup_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      thread_([this](const std::stop_token& stop) { keep(stop); }) {}

JobPool::~JobPool() {
  thread_.request_stop();
  wake();
}

void JobPool::wake() const { eventfd_write(wakeup_.number(), 1); }

void JobPool::keep(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  double last_grant = 0;
  while (!stop.stop_requested()) {
    const double now = monotonic_seconds();
    bool serving = false;
    for (const auto& [id, member] : members_) {
      if (!member->gate_) continue;
      serving = true;
      receive(*member, now);
    }
    jobs_.remove_if([&](Job& job) { return !receive(job, now); });
    admit_jobs(now);
    if (grant_slots(now)) last_grant = now;
    // Nothing signals that an offer was taken, so it is looked for: eagerly while it is fresh.
    wait_for_events(lock, !serving ? -1 : now - last_grant < 2 * Slots::patience ? 1 : 20);
  }
}

void JobPool::wait_for_events(std::unique_lock<std::recursive_mutex>& lock, int timeout_ms) const {
  std::vector<pollfd> watched = {{wakeup_.number(), POLLIN, 0}};
  for (const auto& [id, member] : members_) {
    if (member->gate_)
      watched.insert(watched.end(), {{member->returns_.number(), POLLIN, 0}, {member->gate_.number(), POLLIN, 0}});
  }
  for (const Job& job : jobs_) watched.push_back({job.connection.number(), POLLIN, 0});
  lock.unlock();
  poll(watched.data(), watched.size(), timeout_ms);
  eventfd_t rings = 0;
  eventfd_read(wakeup_.number(), &rings);
  lock.lock();
}

void JobPool::receive(Member& member, double now) {
  // Returns are read first: the offer that a returned slot came from has then been seen to be taken.
  const int returned = take_tokens(member.returns_);
  if (slots_.has_offer(member.id_) && !holds_tokens(member.offers_)) slots_.offer_taken(member.id_);
  if (returned > 0) slots_.given_back(member.id_, returned);
  if (slots_.should_withdraw(member.id_, now) && take_tokens(member.offers_) > 0)
    slots_.offer_withdrawn(member.id_, now);
  while (Descriptor connection{accept4(member.gate_.number(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
    jobs_.push_back({&member, std::move(connection)});
  }
}

bool JobPool::receive(Job& job, double now) {
  JobKind kind{};
  JobUsage usage;
  const ssize_t size = job.kind ? recv(job.connection.number(), &usage, sizeof usage, 0)
                                : recv(job.connection.number(), &kind, sizeof kind, 0);
  if (size <= 0) return size < 0 && errno == EAGAIN;
  if (!job.kind) {
    job.kind = kind;
    return true;
  }
  Bytes& expected = job.member->sizes_.of(*job.kind);
  expected = std::max(expected, usage.peak_memory);
  job.member->on_job_({*job.kind, job.start, now, usage});
  return false;
}

void JobPool::admit_jobs(double now) {
  Bytes reserved = 0;
  for (const Job& job : jobs_) reserved += job.reserved.value_or(0);
  for (Job& job : jobs_) {
    if (!job.kind || job.reserved) continue;
    // Strictly in turn, or small compiles would starve a large link. A job alone always runs.
    const Bytes need = std::max<Bytes>(1, job.member->sizes_.of(*job.kind));
    if (reserved > 0 && reserved + need > memory_) return;
    reserved += need;
    job.reserved = need;
    job.start = now;
    send(job.connection.number(), "+", 1, MSG_NOSIGNAL);
  }
}

bool JobPool::grant_slots(double now) {
  bool granted = false;
  while (const std::optional<Slots::Grant> grant = slots_.grant(now)) {
    Member& member = *members_.at(grant->id);
    if (grant->is_first) {
      member.has_slot_ = true;
      member.slot_granted_.notify_all();
    } else {
      granted |= ::write(member.offers_.number(), "+", 1) == 1;
    }
  }
  return granted;
}

}  // namespace cairn
