#include "source/http_request.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <exception>
#include <memory>

#include <unistd.h>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "source/libcurl.hpp"

namespace cairn {
namespace {

std::string first_set(const Environment& environment, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::string value = value_of(environment, name); !value.empty()) return value;
  }
  return {};
}

/// A libcurl that ships with cairn knows only where the machine that built it kept its certificates.
std::string certificate_bundle(const Environment& environment) {
  if (std::string chosen = first_set(environment, {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}); !chosen.empty()) return chosen;
  for (const char* usual : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                            "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem"}) {
    if (::access(usual, R_OK) == 0) return usual;
  }
  return {};
}

/// The header gives seconds or a date. libcurl reads it itself only from 7.66, which RHEL 8 lacks.
std::chrono::seconds delay_in(const std::string& retry_after) {
  std::time_t seconds = 0;
  const char* end = retry_after.data() + retry_after.size();
  if (std::from_chars(retry_after.data(), end, seconds).ptr != end) {
    seconds = libcurl().getdate(retry_after.c_str(), nullptr) - std::time(nullptr);
  }
  return std::chrono::seconds(std::clamp<std::time_t>(seconds, 0, std::numeric_limits<int>::max()));
}

bool may_pass(long status) { return status == 408 || status == 429 || status >= 500; }

class CurlTransfer {
 public:
  CurlTransfer(const HttpRequest& request, const Environment& environment) : request_(request) {
    if (!handle_) throw failure("libcurl cannot start");
    describe_request();
    follow_environment(environment);
  }

  HttpResult perform() {
    const CURLcode code = libcurl().easy_perform(handle_.get());
    if (thrown_) std::rethrow_exception(thrown_);
    if (request_.stop.stop_requested()) throw failure("the download was stopped");
    if (const long tunnel = number(CURLINFO_HTTP_CONNECTCODE); code != CURLE_OK && tunnel >= 300) {
      return {may_pass(tunnel) ? Kind::interrupted : Kind::unreachable,
              fmt::format("the proxy answers with HTTP status {}", tunnel), retry_after_};
    }
    if (code == CURLE_OK || is_refusal()) return judge_status(number(CURLINFO_RESPONSE_CODE));
    return judge_failure(code);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Kind = HttpResult::Kind;

  template <typename Value>
  void set(CURLoption option, Value value) {
    libcurl().easy_setopt(handle_.get(), option, value);
  }

  long number(CURLINFO what) const {
    long value = 0;
    libcurl().easy_getinfo(handle_.get(), what, &value);
    return value;
  }

  /// Not CURLOPT_FAILONERROR, with which libcurl before 7.75 stops ahead of the headers.
  bool is_refusal() const { return number(CURLINFO_RESPONSE_CODE) >= 400; }

  void describe_request() {
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_USERAGENT, ("cairn/" + std::string(cairn_version())).c_str());
    set(CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(request_.offset));
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(request_.connect_limit.count()));
    set(CURLOPT_ERRORBUFFER, message_.data());
    set(CURLOPT_HEADERFUNCTION, &CurlTransfer::on_header);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &CurlTransfer::on_bytes);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &CurlTransfer::on_tick);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
#if LIBCURL_VERSION_NUM >= 0x075700
    set(CURLOPT_QUICK_EXIT, 1L);  // Otherwise a timeout still waits for a name server that does not answer.
#endif
  }

  void follow_environment(const Environment& environment) {
    const std::string proxy = lower(request_.url).starts_with("https:")
                                  ? first_set(environment, {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})
                                  : first_set(environment, {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"});
    set(CURLOPT_PROXY, proxy.c_str());
    set(CURLOPT_NOPROXY, first_set(environment, {"no_proxy", "NO_PROXY"}).c_str());
    const std::string bundle = certificate_bundle(environment);
    for (const CURLoption option : {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO}) {
      if (!bundle.empty()) set(option, bundle.c_str());
    }
    const std::string directory = value_of(environment, "SSL_CERT_DIR");
    if (!directory.empty()) set(CURLOPT_CAPATH, directory.c_str());
  }

  static size_t on_header(char* bytes, size_t /*size*/, size_t count, void* context) {
    auto& self = *static_cast<CurlTransfer*>(context);
    constexpr std::string_view name = "retry-after:";
    const std::string line = lower({bytes, count});
    if (line.starts_with(name)) self.retry_after_ = delay_in(std::string(trim(line.substr(name.size()))));
    self.last_byte_ = Clock::now();
    return count;
  }

  static size_t on_bytes(char* bytes, size_t /*size*/, size_t count, void* context) {
    auto& self = *static_cast<CurlTransfer*>(context);
    if (self.is_refusal()) return 0;
    curl_off_t length = -1;
    libcurl().easy_getinfo(self.handle_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    try {
      self.request_.receive({bytes, count}, length < 0 ? 0 : self.request_.offset + static_cast<Bytes>(length));
    } catch (...) {
      self.thrown_ = std::current_exception();  // It must not unwind through C.
      return 0;
    }
    self.last_byte_ = Clock::now();
    return count;
  }

  static int on_tick(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    const auto& self = *static_cast<CurlTransfer*>(context);
    return self.request_.stop.stop_requested() || Clock::now() - self.last_byte_ > self.request_.stall_limit;
  }

  HttpResult judge_status(long status) const {
    if (status >= 200 && status < 300) return {};
    const std::string cause = fmt::format("the server answers with HTTP status {}", status);
    if (status == 404 || status == 410) return {Kind::missing, cause};
    if (status == 416) return {Kind::cannot_resume, cause};
    return {may_pass(status) ? Kind::interrupted : Kind::refused, cause, retry_after_};
  }

  HttpResult judge_failure(CURLcode code) const {
    switch (code) {
      case CURLE_ABORTED_BY_CALLBACK:
        return {Kind::stalled, "the server stalls"};
      case CURLE_RANGE_ERROR:
        return {Kind::cannot_resume, "the server cannot resume"};
      case CURLE_PARTIAL_FILE:
        return {Kind::interrupted, "the download was cut short"};
      case CURLE_COULDNT_RESOLVE_PROXY:  // Its full message may quote the proxy's password.
      case CURLE_COULDNT_RESOLVE_HOST:
      case CURLE_COULDNT_CONNECT:
      case CURLE_OPERATION_TIMEDOUT:
        return {Kind::unreachable, libcurl().easy_strerror(code)};
      case CURLE_SSL_CONNECT_ERROR:
      case CURLE_PEER_FAILED_VERIFICATION:
        return {Kind::unreachable, message_.data()};
      case CURLE_GOT_NOTHING:
      case CURLE_SEND_ERROR:
      case CURLE_RECV_ERROR:
      case CURLE_HTTP2:
      case CURLE_HTTP2_STREAM:
        return {Kind::interrupted, libcurl().easy_strerror(code)};
      default:
        return {Kind::refused, libcurl().easy_strerror(code)};
    }
  }

  const HttpRequest& request_;
  std::array<char, CURL_ERROR_SIZE> message_{};
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{libcurl().easy_init(), libcurl().easy_cleanup};
  std::exception_ptr thrown_;
  std::chrono::seconds retry_after_{0};
  Clock::time_point last_byte_ = Clock::now();
};

}  // namespace

HttpResult http_get(const HttpRequest& request, const Environment& environment) {
  return CurlTransfer(request, environment).perform();
}

}  // namespace cairn
