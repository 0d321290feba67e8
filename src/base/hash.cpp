#include "base/hash.hpp"

#include <array>

#include <fcntl.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include "base/error.hpp"

namespace cairn {

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!context_ || EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) != 1) {
    throw failure("OpenSSL offers no SHA-256");
  }
}

Sha256& Sha256::add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
  return *this;
}

std::string Sha256::finish() {
  std::array<unsigned char, 32> digest{};
  EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr);
  return to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

std::string sha256_of_text(std::string_view bytes) { return Sha256().add(bytes).finish(); }

std::string sha256_of_file(const fs::path& path) {
  Sha256 hash;
  read_in_pieces(Descriptor::open(path, O_RDONLY), path, [&](std::string_view bytes) { hash.add(bytes); });
  return hash.finish();
}

std::string to_hex(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(std::vector<unsigned char>(bytes.begin(), bytes.end()), ""));
}

}  // namespace cairn
