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

namespace {

/// Every field ends in a zero byte, which no name or link can hold.
void add_tree_record(Sha256& hash, std::initializer_list<std::string_view> fields) {
  for (const std::string_view field : fields) hash.add(field).add({"\0", 1});
}

void add_tree_entries(Sha256& hash, const fs::path& directory, const std::string& above) {
  for (const fs::path& entry : list_directory(directory)) {
    if (entry.filename() == ".git") continue;
    const std::string name = above + entry.filename().string();
    const fs::file_status status = fs::symlink_status(entry);
    if (fs::is_directory(status)) {
      add_tree_entries(hash, entry, name + "/");
    } else if (fs::is_symlink(status)) {
      add_tree_record(hash, {"link", name, fs::read_symlink(entry).string()});
    } else if (fs::is_regular_file(status)) {
      const bool executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
      add_tree_record(hash, {executable ? "program" : "file", name, sha256_of_file(entry)});
    }
  }
}

}  // namespace

std::string tree_hash(const fs::path& directory) {
  if (!fs::is_directory(directory)) throw failure("{} is not a directory", directory.string());
  Sha256 hash;
  add_tree_entries(hash, directory, "");
  return hash.finish();
}

std::string to_hex(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(std::vector<unsigned char>(bytes.begin(), bytes.end()), ""));
}

}  // namespace cairn
