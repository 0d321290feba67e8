#include "source/downloader.hpp"

#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "source/http_request.hpp"
#include "source/url.hpp"

namespace cairn {
namespace {

/// Not `fs::copy_file`, which would hand a read-only mirror's mode on to the copy.
bool copy_local_file(const fs::path& from, const fs::path& to, const DownloadProgress& progress) {
  std::error_code error;
  const Bytes total = fs::file_size(from, error);
  if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory) return false;
  if (error) throw system_failure("read " + from.string(), error.value());
  const Descriptor input = Descriptor::open(from, O_RDONLY);
  const Descriptor output = Descriptor::open(to, O_WRONLY | O_CREAT | O_TRUNC);
  Bytes done = 0;
  read_in_pieces(input, from, [&](std::string_view bytes) {
    write_all(output, bytes, to);
    done += bytes.size();
    if (progress) progress(done, total);
  });
  return true;
}

}  // namespace

/// Where a download goes.
struct Downloader::Sink {
  Bytes size = 0;
  std::function<void(std::string_view bytes, Bytes total)> append;
  std::function<void()> clear;
};

Downloader::Downloader(Environment environment, DownloadTimeouts patience, std::stop_token stop)
    : environment_(std::move(environment)), patience_(patience), stop_(std::move(stop)) {}

bool Downloader::download(const std::string& location, const fs::path& file, const DownloadProgress& progress) {
  make_directories(file.parent_path());
  if (const auto path = local_path(location)) return copy_local_file(*path, file, progress);
  const Descriptor output = Descriptor::open(file, O_WRONLY | O_CREAT | O_APPEND);
  Sink sink{.size = static_cast<Bytes>(::lseek(output.number(), 0, SEEK_END))};
  sink.append = [&](std::string_view bytes, Bytes total) {
    write_all(output, bytes, file);
    if (progress) progress(sink.size + bytes.size(), total);
  };
  sink.clear = [&] {
    if (::ftruncate(output.number(), 0) != 0) throw system_failure("write " + file.string(), errno);
  };
  return transfer(location, sink);
}

std::optional<std::string> Downloader::read(const std::string& location, Bytes limit) {
  const auto refuse_above_limit = [&](Bytes size) {
    if (size > limit) throw failure("{} is larger than {}", redact_urls(location), format_size(limit));
  };
  if (const auto path = local_path(location)) {
    std::error_code missing;
    if (const Bytes size = fs::file_size(*path, missing); !missing) refuse_above_limit(size);
    return read_file_if_present(*path);
  }
  std::string text;
  Sink sink;
  sink.append = [&](std::string_view bytes, Bytes) { refuse_above_limit(text.append(bytes).size()); };
  sink.clear = [&] { text.clear(); };
  if (!transfer(location, sink)) return std::nullopt;
  return text;
}

bool Downloader::transfer(const std::string& url, Sink& sink) {
  using Kind = HttpResult::Kind;
  const auto receive = [&](std::string_view bytes, Bytes total) {
    sink.append(bytes, total);
    sink.size += bytes.size();
  };
  Bytes furthest = sink.size;
  for (int failures = 0;;) {
    refuse_if_unreachable(url);
    const HttpResult result =
        http_get({url, sink.size, patience_.connect, patience_.stall, stop_, receive}, environment_);
    if (result.kind == Kind::complete || result.kind == Kind::missing) return result.kind == Kind::complete;
    if (result.kind == Kind::cannot_resume && sink.size > 0) {
      sink.clear();
      sink.size = 0;
      continue;
    }
    const bool advanced = sink.size > furthest;
    furthest = std::max(furthest, sink.size);
    if (result.kind == Kind::unreachable || (result.kind == Kind::stalled && !advanced)) {
      const std::lock_guard lock(mutex_);
      unreachable_.emplace(host_of(url), result.cause);
      continue;
    }
    failures = advanced ? 0 : failures + 1;
    if (result.kind == Kind::refused || failures >= patience_.attempts) {
      throw failure("{}", redact_urls(result.cause)).at({redact_urls(url)});
    }
    if (result.retry_after > patience_.longest_pause) {
      throw failure("{}, and asks to wait {}", result.cause,
                    format_duration(static_cast<double>(result.retry_after.count())))
          .at({redact_urls(url)});
    }
    if (failures == 0) continue;
    pause_unless_stopped(
        std::max<std::chrono::milliseconds>(patience_.pause * (1 << (failures - 1)), result.retry_after), stop_);
  }
}

void Downloader::refuse_if_unreachable(const std::string& url) {
  const std::lock_guard lock(mutex_);
  const auto known = unreachable_.find(host_of(url));
  if (known == unreachable_.end()) return;
  throw failure("cannot reach {}: {}", known->first, redact_urls(known->second)).at({redact_urls(url)});
}

}  // namespace cairn
