#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "site/site.hpp"

struct evp_pkey_st;

namespace cairn {

/// The half of an Ed25519 key that checks signatures. Keys are stored as PEM, so `openssl pkey` reads and makes them.
class PublicKey {
 public:
  static PublicKey read(const fs::path& file);

  /// 16 hexadecimal digits that name the key.
  std::string id() const;
  std::string pem() const;
  bool verifies(std::string_view message, const std::string& signature) const;

 private:
  friend class SigningKey;
  explicit PublicKey(std::shared_ptr<evp_pkey_st> key) : key_(std::move(key)) {}

  std::shared_ptr<evp_pkey_st> key_;
};

class SigningKey {
 public:
  /// Writes a new key to `file`, for its owner's eyes only, and the public half to `file`.pub. Replaces neither.
  static SigningKey create(const fs::path& file);
  static SigningKey read(const fs::path& file);

  PublicKey public_key() const { return PublicKey(key_); }
  /// In base 64.
  std::string sign(std::string_view message) const;

 private:
  explicit SigningKey(std::shared_ptr<evp_pkey_st> key) : key_(std::move(key)) {}

  std::shared_ptr<evp_pkey_st> key_;
};

/// Where `cairn key trust` puts a key.
fs::path trusted_key_file(const fs::path& root, const PublicKey& key);

/// The keys that the configuration names, and those that the root and its upstreams trust.
Paths trusted_key_files(const Site& site);

}  // namespace cairn
