#pragma once

#include <atomic>
#include <stop_token>
#include <thread>

namespace cairn {

/// While it lives, SIGINT, SIGTERM and SIGHUP become a stop request; a second SIGINT ends the process at once.
/// It must be made before any other thread, so that all inherit its signal mask.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  std::stop_token token() const { return source_.get_token(); }
  bool happened() const { return source_.stop_requested(); }
  /// The status of a process that the signal had ended.
  int exit_status() const { return 128 + signal_; }

 private:
  std::stop_source source_;
  std::atomic<int> signal_ = 0;
  std::jthread listener_;
};

}  // namespace cairn
