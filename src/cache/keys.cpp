#include "cache/keys.hpp"

#include <array>

#include <openssl/evp.h>
#include <openssl/pem.h>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace cairn {
namespace {

using KeyBuffer = std::unique_ptr<BIO, decltype(&BIO_free)>;
using SignatureContext = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;
using PemReader = EVP_PKEY* (*)(BIO*, EVP_PKEY**, pem_password_cb*, void*);

constexpr size_t signature_size = 64;
constexpr size_t encoded_signature_size = 88;

const unsigned char* octets(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

/// Null unless `text` holds an Ed25519 key of the kind that `reader` takes.
std::shared_ptr<EVP_PKEY> parse_pem(const std::string& text, PemReader reader) {
  const KeyBuffer buffer(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
  const auto never_prompt = [](char*, int, int, void*) { return -1; };
  const std::shared_ptr<EVP_PKEY> key(reader(buffer.get(), nullptr, never_prompt, nullptr), EVP_PKEY_free);
  return key && EVP_PKEY_id(key.get()) == EVP_PKEY_ED25519 ? key : nullptr;
}

template <typename Write>
std::string pem_text(Write write) {
  const KeyBuffer buffer(BIO_new(BIO_s_mem()), BIO_free);
  if (write(buffer.get()) != 1) throw failure("OpenSSL cannot encode the key");
  char* data = nullptr;
  const long size = BIO_get_mem_data(buffer.get(), &data);
  return {data, static_cast<size_t>(size)};
}

}  // namespace

PublicKey PublicKey::read(const fs::path& file) {
  const std::string text = read_file(file);
  if (auto key = parse_pem(text, PEM_read_bio_PUBKEY)) return PublicKey(std::move(key));
  throw malformed("this is not an Ed25519 public key in PEM form")
      .at({file.string()})
      .with_hint(contains(text, "PRIVATE KEY") ? "it is a secret key: keep it to yourself, and give its .pub file"
                                               : "give the .pub file that 'cairn key create' wrote");
}

std::string PublicKey::id() const {
  std::array<char, 32> raw{};
  size_t size = raw.size();
  EVP_PKEY_get_raw_public_key(key_.get(), reinterpret_cast<unsigned char*>(raw.data()), &size);
  return sha256_of_text({raw.data(), size}).substr(0, 16);
}

std::string PublicKey::pem() const {
  return pem_text([&](BIO* buffer) { return PEM_write_bio_PUBKEY(buffer, key_.get()); });
}

bool PublicKey::verifies(std::string_view message, const std::string& signature) const {
  std::array<unsigned char, encoded_signature_size> raw{};
  if (signature.size() != encoded_signature_size) return false;
  if (EVP_DecodeBlock(raw.data(), octets(signature), encoded_signature_size) < 0) return false;
  const SignatureContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key_.get()) == 1 &&
         EVP_DigestVerify(context.get(), raw.data(), signature_size, octets(message), message.size()) == 1;
}

SigningKey SigningKey::create(const fs::path& file) {
  const fs::path public_file = file.string() + ".pub";
  for (const fs::path& taken : {file, public_file}) {
    if (fs::exists(fs::symlink_status(taken))) {
      throw failure("{} already exists", taken.string()).with_hint("choose another name for the new key");
    }
  }
  SigningKey key({EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free});
  if (!key.key_) throw failure("OpenSSL cannot make an Ed25519 key");
  const std::string secret = pem_text([&](BIO* buffer) {
    return PEM_write_bio_PrivateKey(buffer, key.key_.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
  publish_file(file, secret, 0600);
  publish_file(public_file, key.public_key().pem());
  return key;
}

SigningKey SigningKey::read(const fs::path& file) {
  if (auto key = parse_pem(read_file(file), PEM_read_bio_PrivateKey)) return SigningKey(std::move(key));
  throw malformed("this is not an Ed25519 secret key in PEM form, without a passphrase")
      .at({file.string()})
      .with_hint("give the file that 'cairn key create' wrote, not its .pub file");
}

std::string SigningKey::sign(std::string_view message) const {
  std::array<unsigned char, signature_size> raw{};
  size_t size = raw.size();
  const SignatureContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key_.get()) != 1 ||
      EVP_DigestSign(context.get(), raw.data(), &size, octets(message), message.size()) != 1) {
    throw failure("OpenSSL cannot sign with the key {}", public_key().id());
  }
  std::array<unsigned char, encoded_signature_size + 1> encoded{};
  EVP_EncodeBlock(encoded.data(), raw.data(), signature_size);
  return {encoded.begin(), encoded.end() - 1};
}

fs::path trusted_key_file(const fs::path& root, const PublicKey& key) { return root / "keys" / (key.id() + ".pub"); }

Paths trusted_key_files(const Site& site) {
  Paths files = site.trusted_keys;
  Paths roots = site.upstreams;
  roots.insert(roots.begin(), site.root);
  for (const fs::path& root : roots) {
    for (const fs::path& file : list_directory(root / "keys")) {
      if (file.extension() == ".pub") files.push_back(file);
    }
  }
  return files;
}

}  // namespace cairn
