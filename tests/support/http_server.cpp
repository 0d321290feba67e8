#include "support/http_server.hpp"

#include <array>
#include <cerrno>
#include <csignal>

#include <netinet/in.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/error.hpp"
#include "base/process.hpp"

namespace cairn {
namespace {

/// A socket, with TLS on it if there is a context.
class Connection {
 public:
  Connection(const Descriptor& socket, SSL_CTX* tls)
      : socket_(socket.number()), session_(tls ? SSL_new(tls) : nullptr, SSL_free) {
    if (!session_) return;
    SSL_set_fd(session_.get(), socket_);
    SSL_accept(session_.get());
  }

  std::string receive() const {
    std::array<char, 4096> buffer;
    const ssize_t count = session_ ? SSL_read(session_.get(), buffer.data(), buffer.size())
                                   : ::recv(socket_, buffer.data(), buffer.size(), 0);
    return {buffer.data(), count > 0 ? static_cast<size_t>(count) : 0};
  }

  bool send(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t count = session_ ? SSL_write(session_.get(), text.data(), static_cast<int>(text.size()))
                                     : ::send(socket_, text.data(), text.size(), MSG_NOSIGNAL);
      if (count <= 0) return false;
      text.remove_prefix(count);
    }
    return true;
  }

 private:
  int socket_;
  std::unique_ptr<SSL, void (*)(SSL*)> session_;
};

void tunnel(const Descriptor& client, const std::string& target) {
  const Descriptor server(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(std::stoi(split(target, ":").at(1))),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (::connect(server.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return;
  const std::array<Connection, 2> ends = {{{client, nullptr}, {server, nullptr}}};
  ends[0].send("HTTP/1.1 200 -\r\n\r\n");
  std::array<pollfd, 2> watched = {{{client.number(), POLLIN, 0}, {server.number(), POLLIN, 0}}};
  while (::poll(watched.data(), watched.size(), -1) > 0) {
    const size_t from = watched[0].revents ? 0 : 1;
    const std::string bytes = ends.at(from).receive();
    if (bytes.empty() || !ends.at(1 - from).send(bytes)) return;
  }
}

std::optional<ServedRequest> receive_request(const Connection& connection) {
  ServedRequest request;
  while (!contains(request.head, "\r\n\r\n")) {
    const std::string more = connection.receive();
    if (more.empty()) return std::nullopt;
    request.head += more;
  }
  request.target = split(request.head, " ").at(1);
  constexpr std::string_view range = "Range: bytes=";
  if (const size_t at = request.head.find(range); at != std::string::npos) {
    request.offset = std::stoul(request.head.substr(at + range.size()));
  }
  return request;
}

std::string reply_text(ServedReply reply, size_t offset) {
  if (reply.status == 200 && reply.ranges && offset >= reply.body.size() && offset > 0) {
    reply = {.status = 416};
  } else if (reply.status == 200 && reply.ranges && offset > 0) {
    reply.status = 206;
    reply.headers.push_back(
        fmt::format("Content-Range: bytes {}-{}/{}", offset, reply.body.size() - 1, reply.body.size()));
    reply.body.erase(0, offset);
  }
  reply.headers.push_back(fmt::format("Content-Length: {}", reply.body.size()));
  return fmt::format("HTTP/1.1 {} -\r\nConnection: close\r\n{}\r\n\r\n{}", reply.status, join(reply.headers, "\r\n"),
                     reply.body.substr(0, reply.cut_after.value_or(std::string::npos)));
}

}  // namespace

fs::path make_certificate(const fs::path& file) {
  output_of({{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
              "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", file, "-out", file},
             {{"PATH", "/usr/bin:/bin"}}});
  return file;
}

HttpServer::HttpServer(Handler handler, const fs::path& certificate)
    : handler_(std::move(handler)), listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  if (!certificate.empty()) {
    std::signal(SIGPIPE, SIG_IGN);  // OpenSSL writes without MSG_NOSIGNAL.
    tls_.reset(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
    SSL_CTX_use_certificate_chain_file(tls_.get(), certificate.c_str());
    SSL_CTX_use_PrivateKey_file(tls_.get(), certificate.c_str(), SSL_FILETYPE_PEM);
  }
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(listener_.number(), generic, size) != 0 || ::listen(listener_.number(), 64) != 0 ||
      ::getsockname(listener_.number(), generic, &size) != 0) {
    throw system_failure("listen on the loopback interface", errno);
  }
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread([this] {
    std::vector<std::jthread> answering;
    while (Descriptor connection{::accept4(listener_.number(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      answering.emplace_back([this](const Descriptor& own) { answer(own); }, std::move(connection));
    }
  });
}

HttpServer::HttpServer(const fs::path& directory)
    : HttpServer([directory](const ServedRequest& request) {
        const fs::path file = directory.string() + request.target.substr(0, request.target.find('?'));
        return fs::is_regular_file(file) ? ServedReply{.body = read_file(file)} : ServedReply{.status = 404};
      }) {}

HttpServer::~HttpServer() {
  ::shutdown(listener_.number(), SHUT_RDWR);
  acceptor_.join();
}

void HttpServer::answer(const Descriptor& socket) {
  const Connection connection(socket, tls_.get());
  const std::optional<ServedRequest> request = receive_request(connection);
  if (!request) return;
  {
    const std::lock_guard lock(mutex_);
    requests_.push_back(*request);
  }
  const ServedReply reply = handler_(*request);
  if (request->head.starts_with("CONNECT") && reply.status == 200) return tunnel(socket, request->target);
  if (connection.send(reply_text(reply, request->offset)) && reply.stall) connection.receive();
}

std::string HttpServer::host() const { return fmt::format("127.0.0.1:{}", port_); }

std::string HttpServer::url(const std::string& path) const {
  return (tls_ ? "https://" : "http://") + host() + "/" + path;
}

std::vector<ServedRequest> HttpServer::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

}  // namespace cairn
