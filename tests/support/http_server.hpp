#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"

struct ssl_ctx_st;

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

/// A key and a certificate for 127.0.0.1 that signs itself, as one PEM file. Making it needs openssl.
fs::path make_certificate(const fs::path& file);

/// A web server on a free loopback port, for as long as it lives. Each connection has a thread of its own. It answers
/// CONNECT with a tunnel to that loopback port, unless the handler refuses.
class HttpServer {
 public:
  using Handler = std::function<ServedReply(const ServedRequest&)>;

  /// With a certificate, it speaks HTTPS.
  explicit HttpServer(Handler handler, const fs::path& certificate = {});
  /// Serves the files under a directory.
  explicit HttpServer(const fs::path& directory);
  ~HttpServer();

  /// `127.0.0.1:PORT`
  std::string host() const;
  std::string url(const std::string& path = "") const;
  std::vector<ServedRequest> requests() const;

 private:
  void answer(const Descriptor& socket);

  Handler handler_;
  std::shared_ptr<ssl_ctx_st> tls_;
  Descriptor listener_;
  int port_ = 0;
  mutable std::mutex mutex_;
  std::vector<ServedRequest> requests_;
  std::thread acceptor_;
};

}  // namespace cairn
