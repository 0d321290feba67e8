#include "build/log.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include <fcntl.h>

namespace cairn {
namespace {

constexpr size_t longest_line = 4096;
constexpr size_t longest_shown_line = 300;
constexpr size_t most_shown_lines = 25;

bool reports_error(std::string_view line) {
  constexpr std::array marks = {"error:",
                                "Error:",
                                "ERROR:",
                                "CMake Error",
                                "undefined reference",
                                ": *** ",
                                "command not found",
                                ": not found",
                                "FAILED",
                                "relocation truncated"};
  return !line.starts_with("checking ") &&
         std::ranges::any_of(marks, [&](const char* mark) { return contains(line, mark); });
}

std::string advice_for(std::string_view line) {
  if (contains(line, "relocation truncated to fit") || contains(line, "R_X86_64_PC32 out of range")) {
    return "the library has outgrown 2 GiB: build for fewer GPU targets, as a Release build without -g, or with "
           "cxxflags=--offload-compress";
  }
  if (contains(line, "No space left on device") || contains(line, "Disk quota exceeded")) {
    return "the disk or the quota is full: free some space, or put the build trees elsewhere with --stage";
  }
  if (contains(line, "Read-only file system")) return "the build tried to write outside its stage and its prefix";
  return "";
}

}  // namespace

fs::path log_path(const Node& node, const Site& site) { return site.root / "logs" / (node.directory_name() + ".log"); }

std::optional<Progress> progress_in(std::string_view line) {
  if (!line.starts_with('[')) return std::nullopt;
  const std::string_view mark = trim(line.substr(1, line.find(']') - 1));
  const Strings numbers =
      mark.ends_with('%') ? Strings{std::string(mark.substr(0, mark.size() - 1)), "100"} : split(mark, "/");
  const auto is_number = [](const std::string& text) {
    return !text.empty() && text.size() < 10 && text.find_first_not_of("0123456789") == std::string::npos;
  };
  if (numbers.size() != 2 || !std::ranges::all_of(numbers, is_number)) return std::nullopt;
  return Progress{std::stoul(numbers[0]), std::stoul(numbers[1])};
}

void Excerpt::add(std::string_view line) {
  if (advice_.empty()) advice_ = advice_for(line);
  if (trim(line).empty()) return;
  recent_.emplace_back(line.substr(0, longest_shown_line));
  if (recent_.size() > most_shown_lines) recent_.pop_front();
  if (errors_.size() >= most_shown_lines) return;

  if (reports_error(line)) {
    // make's own complaint names no cause: that is in what came just before it.
    const size_t leading = !errors_.empty() ? 0 : contains(line, ": *** ") ? 10 : 2;
    errors_.insert(errors_.end(), recent_.end() - static_cast<long>(std::min(leading + 1, recent_.size())),
                   recent_.end());
    trailing_ = contains(line, ": *** ") ? 0 : 4;
  } else if (trailing_ > 0) {
    errors_.push_back(recent_.back());
    --trailing_;
  }
}

Strings Excerpt::lines() const { return errors_.empty() ? Strings(recent_.begin(), recent_.end()) : errors_; }

BuildLog::BuildLog(fs::path path, LineListener listener) : path_(std::move(path)), listener_(std::move(listener)) {
  make_directories(path_.parent_path());
  file_ = Descriptor::open(path_, O_WRONLY | O_CREAT | O_APPEND);
}

void BuildLog::begin_command(Phase phase, const Strings& argv) {
  excerpt_ = {};
  note(name_of(phase) + ": " + shell_line(argv));
}

void BuildLog::add_output(std::string_view bytes) {
  write_all(file_, bytes, path_);
  for (const char byte : bytes) {
    if (byte != '\n') {
      if (partial_line_.size() < longest_line) partial_line_ += byte;
      continue;
    }
    excerpt_.add(partial_line_);
    listener_(partial_line_);
    partial_line_.clear();
  }
}

void BuildLog::end_command() {
  if (!partial_line_.empty()) add_output("\n");
}

void BuildLog::note(const std::string& text) { write_all(file_, "==> " + text + "\n", path_); }

}  // namespace cairn
