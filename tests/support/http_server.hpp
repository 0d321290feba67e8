#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"

namespace cairn {

struct ServedRequest {
  std::string target;  ///< `/path?query`, or a whole URL when the server acts as a proxy.
  std::string head;    ///< All lines, as sent.
  size_t offset = 0;   ///< From a Range header.
};

struct ServedReply {
  int status = 200;
  std::string body;  ///< The whole file; the server sends the range that was asked for.
  Strings headers;
  bool ranges = true;               ///< False to ignore a Range header.
  std::optional<size_t> cut_after;  ///< Sends only this many bytes of what it announced.
  bool stall = false;               ///< Then keeps the connection open until the client gives up.
};

/// A web server on a free loopback port, for as long as it lives. Each connection has a thread of its own.
class HttpServer {
 public:
  using Handler = std::function<ServedReply(const ServedRequest&)>;

  explicit HttpServer(Handler handler);
  /// Serves the files under a directory.
  explicit HttpServer(const fs::path& directory);
  ~HttpServer();

  /// `127.0.0.1:PORT`
  std::string host() const;
  std::string url(const std::string& path = "") const;
  std::vector<ServedRequest> requests() const;

 private:
  void answer(const Descriptor& connection);

  Handler handler_;
  Descriptor listener_;
  int port_ = 0;
  mutable std::mutex mutex_;
  std::vector<ServedRequest> requests_;
  std::thread acceptor_;
};

}  // namespace cairn
