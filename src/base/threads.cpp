#include "base/threads.hpp"

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <vector>

namespace cairn {

void for_each_overlapping(size_t count, size_t threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> helpers;
  // With both policies, a helper for which a ulimit leaves no thread finds the work done when it is waited for.
  const auto policy = std::launch::async | std::launch::deferred;
  while (helpers.size() + 1 < std::min(count, threads)) helpers.push_back(std::async(policy, take_turns));
  take_turns();
  for (std::future<void>& helper : helpers) helper.get();
}

bool pause_unless_stopped(std::chrono::milliseconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace cairn
