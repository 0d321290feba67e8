#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/process.hpp"
#include "base/units.hpp"

namespace cairn {

/// One GET, which follows redirects.
struct HttpRequest {
  std::string url;
  Bytes offset = 0;  ///< The first byte wanted.
  std::chrono::milliseconds connect_limit;
  std::chrono::milliseconds stall_limit;
  std::stop_token stop;
  /// Gets the body of a successful answer in pieces, and the whole file's size or zero. May throw.
  std::function<void(std::string_view bytes, Bytes total)> receive;
};

struct HttpResult {
  enum class Kind {
    complete,
    missing,        ///< There is no such file.
    cannot_resume,  ///< The server does not serve from `offset`.
    unreachable,    ///< No other request to this host would fare better.
    stalled,
    interrupted,  ///< Another try may work.
    refused,      ///< Another try would not.
  };

  Kind kind = Kind::complete;
  std::string cause;
  std::chrono::seconds retry_after{0};  ///< What the server asks for.
};

/// `environment` names the proxies and the certificates.
HttpResult http_get(const HttpRequest& request, const Environment& environment);

}  // namespace cairn
