#include "cli/display.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>

#include <sys/ioctl.h>
#include <unistd.h>

#include "schedule/job_pool.hpp"

namespace cairn {
namespace {

std::string steps_text(std::uint64_t done, std::uint64_t total) {
  if (total == 0) return done == 0 ? "" : fmt::format("{} steps", done);
  return total == 100 || total > 100'000 ? fmt::format("{}%", done * 100 / total) : fmt::format("{}/{}", done, total);
}

winsize terminal_size() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row < 3) return {24, 80};
  return size;
}

}  // namespace

Display::Display(const GlobalOptions& options)
    : verbose_(options.verbose),
      debug_(options.debug),
      live_(isatty(STDERR_FILENO) && value_of(current_environment(), "TERM") != "dumb") {}

Display::~Display() {
  ticker_ = {};
  activities_.clear();
  redraw("");
}

void Display::show(const Event& event) {
  const std::scoped_lock lock(mutex_);
  if (const std::string line = absorb(event); !line.empty()) redraw(line + "\n");
  if (!live_ || activities_.empty() || ticker_.joinable()) return;
  ticker_ = std::jthread([this](const std::stop_token& stop) {
    std::condition_variable_any timer;
    std::unique_lock held(mutex_);
    while (!timer.wait_for(held, stop, std::chrono::milliseconds(200), [&] { return stop.stop_requested(); }))
      redraw("");
  });
}

std::string Display::absorb(const Event& event) {
  std::string line = event.subject.empty() ? event.text : event.subject + ": " + event.text;
  const double now = monotonic_seconds();
  switch (event.kind) {
    case Event::Kind::phase: {
      Activity& activity = activities_.try_emplace(event.subject, Activity{now}).first->second;
      activity = {activity.start, event.text};
      if (live_) return "";
      // Not on a package's last line, when the forecast still counts whatever it was expected to need beyond that.
      if (event.text != "build" || !expected_end_ || *expected_end_ < now + 60) return line;
      return fmt::format("{} (about {} to go)", line, format_duration(*expected_end_ - now));
    }
    case Event::Kind::progress:
      if (const auto found = activities_.find(event.subject); found != activities_.end()) {
        found->second.done = event.done;
        found->second.total = event.total;
      }
      return "";
    case Event::Kind::finished:
    case Event::Kind::failed:
      if (activities_.erase(event.subject) == 0 && event.text == "stopped") return "";
      return line;
    case Event::Kind::forecast:
      expected_end_ = now + static_cast<double>(event.total);
      return "";
    case Event::Kind::command:
      return debug_ ? event.subject + ": $ " + event.text : "";
    case Event::Kind::output:
      return verbose_ ? event.subject + " | " + event.text : "";
    case Event::Kind::warning:
      return "warning: " + line;
    case Event::Kind::note:
      break;
  }
  return line;
}

Strings Display::live_lines() const {
  const double now = monotonic_seconds();
  Strings lines;
  for (const auto& [subject, activity] : activities_) {
    lines.push_back(fmt::format("  {:<32} {:<10} {:>10} {:>7}", subject, activity.phase,
                                steps_text(activity.done, activity.total), format_duration(now - activity.start)));
  }
  if (!lines.empty() && expected_end_ && *expected_end_ > now + 10) {
    lines.push_back("  about " + format_duration(*expected_end_ - now) + " to go");
  }
  return lines;
}

void Display::redraw(const std::string& lasting_line) {
  std::string text = drawn_ > 0 ? fmt::format("\x1b[{}F\x1b[J", drawn_) : "";
  text += lasting_line;
  drawn_ = 0;
  if (live_) {
    // A line that wrapped or scrolled away could not be erased.
    const winsize size = terminal_size();
    const Strings lines = live_lines();
    drawn_ = std::min<size_t>(lines.size(), size.ws_row - 2);
    for (size_t i = 0; i < drawn_; ++i) text += lines[i].substr(0, size.ws_col - 1) + "\n";
  }
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace cairn
