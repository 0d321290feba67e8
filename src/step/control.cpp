#include "step/control.hpp"

#include <cerrno>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/error.hpp"

namespace cairn {
namespace {

constexpr const char* gate_name = "gate";

/// A socket's path may have 107 bytes, and a stage's is often longer, so it is reached through an open directory.
Descriptor gate_socket(const fs::path& directory, int (*attach)(int, const sockaddr*, socklen_t)) {
  const Descriptor handle = Descriptor::open(directory, O_PATH | O_DIRECTORY);
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", handle.number(), gate_name).copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor socket(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  if (!socket || attach(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw system_failure("use the socket " + (directory / gate_name).string(), errno);
  }
  return socket;
}

}  // namespace

Descriptor Control::listen_at_gate() const {
  remove_tree(directory() / gate_name);
  Descriptor socket = gate_socket(directory(), ::bind);
  if (listen(socket.number(), SOMAXCONN) != 0) throw system_failure("listen in " + directory().string(), errno);
  return socket;
}

Descriptor Control::connect_to_gate() const { return gate_socket(directory(), ::connect); }

std::string StepRequest::encode() const {
  std::string message = (pooled ? "+" : "-") + directory.string() + '\0';
  for (const std::string& word : argv) message += word.substr(0, word.find('\0')) + '\0';
  return message;
}

StepRequest StepRequest::decode(std::string_view message) {
  Strings words;
  for (size_t end = 0; (end = message.find('\0')) != std::string_view::npos; message.remove_prefix(end + 1)) {
    words.emplace_back(message.substr(0, end));
  }
  return {words.at(0).substr(1), words[0].starts_with('+'), {words.begin() + 1, words.end()}};
}

}  // namespace cairn
