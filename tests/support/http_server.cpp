#include "support/http_server.hpp"

#include <array>
#include <cerrno>

#include <netinet/in.h>
#include <sys/socket.h>

#include "base/error.hpp"

namespace cairn {
namespace {

std::string receive_some(const Descriptor& connection) {
  std::array<char, 4096> buffer;
  const ssize_t count = ::recv(connection.number(), buffer.data(), buffer.size(), 0);
  return {buffer.data(), count > 0 ? static_cast<size_t>(count) : 0};
}

std::optional<ServedRequest> receive_request(const Descriptor& connection) {
  ServedRequest request;
  while (!contains(request.head, "\r\n\r\n")) {
    const std::string more = receive_some(connection);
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

HttpServer::HttpServer(Handler handler)
    : handler_(std::move(handler)), listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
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

void HttpServer::answer(const Descriptor& connection) {
  const std::optional<ServedRequest> request = receive_request(connection);
  if (!request) return;
  {
    const std::lock_guard lock(mutex_);
    requests_.push_back(*request);
  }
  const ServedReply reply = handler_(*request);
  const std::string text = reply_text(reply, request->offset);
  for (size_t sent = 0; sent < text.size();) {
    const ssize_t count = ::send(connection.number(), text.data() + sent, text.size() - sent, MSG_NOSIGNAL);
    if (count <= 0) return;
    sent += count;
  }
  if (reply.stall) receive_some(connection);
}

std::string HttpServer::host() const { return fmt::format("127.0.0.1:{}", port_); }

std::string HttpServer::url(const std::string& path) const { return "http://" + host() + "/" + path; }

std::vector<ServedRequest> HttpServer::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

}  // namespace cairn
