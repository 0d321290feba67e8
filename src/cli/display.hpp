#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/events.hpp"
#include "cli/context.hpp"

namespace cairn {

/// Shows events on standard error: on a terminal, with a live line for each running package; elsewhere, as plain lines.
class Display {
 public:
  explicit Display(const GlobalOptions& options);
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display();

  void show(const Event& event);

 private:
  struct Activity {
    double start = 0;
    std::string phase;
    std::uint64_t done = 0;
    std::uint64_t total = 0;
  };

  /// Takes the event in, and returns the line that it leaves for good, if any.
  std::string absorb(const Event& event);
  Strings live_lines() const;
  void redraw(const std::string& lasting_line);

  bool verbose_;
  bool debug_;
  bool live_;
  std::mutex mutex_;
  std::map<std::string, Activity> activities_;
  std::optional<double> expected_end_;
  size_t drawn_ = 0;
  std::jthread ticker_;
};

}  // namespace cairn
