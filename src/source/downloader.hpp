#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/units.hpp"

namespace cairn {

/// A centre's proxy may scan a whole file before it passes on the first byte, and a forge takes minutes to pack LLVM.
struct DownloadTimeouts {
  std::chrono::milliseconds connect = std::chrono::minutes(1);
  std::chrono::milliseconds stall = std::chrono::minutes(10);          ///< The longest time without a byte.
  std::chrono::milliseconds pause = std::chrono::seconds(1);           ///< Before the first retry; it doubles.
  std::chrono::milliseconds longest_pause = std::chrono::minutes(10);  ///< That a server may ask for.
  int attempts = 5;                                                    ///< In a row without progress.
};

/// `total` is zero if the server does not tell.
using DownloadProgress = std::function<void(Bytes done, Bytes total)>;

/// Gets files from `http://`, `https://` and `file://` URLs and from plain paths. May be used by several threads at
/// once. A host that could not be reached is not tried again. No error shows a credential.
class Downloader {
 public:
  /// `environment` names the proxies and the certificates, in curl's variables.
  explicit Downloader(Environment environment, DownloadTimeouts patience = {}, std::stop_token stop = {});

  /// False if there is no such file; any other failure is an error. Goes on from what `file` already holds, and leaves
  /// what arrived there even if it fails. The caller verifies the content.
  bool download(const std::string& location, const fs::path& file, const DownloadProgress& progress = {});
  /// The same for a small document. One above `limit` is an error.
  std::optional<std::string> read(const std::string& location, Bytes limit = 64 * mebibyte);

 private:
  struct Sink;
  bool transfer(const std::string& url, Sink& sink);
  void refuse_if_unreachable(const std::string& url);

  Environment environment_;
  DownloadTimeouts patience_;
  std::stop_token stop_;
  std::mutex mutex_;
  std::map<std::string, std::string> unreachable_;  ///< From a host and port to the cause.
};

}  // namespace cairn
