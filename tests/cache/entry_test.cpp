#include "cache/entry.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/hash.hpp"
#include "cache/relocation.hpp"
#include "source/archive.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

PackageEntry sample_entry() {
  return {"h1-app-1",
          "/r/store/h1-app-1",
          std::string(64, 'a'),
          1234,
          {{{"dep", "/r/store/h2-dep-1", {"bin/app"}}}, {"bin/app"}, {"dep"}}};
}

TEST(CacheEntries, TheSignatureCoversEveryField) {
  const Workspace work;
  const SigningKey key = SigningKey::create(work.path("site.key"));
  const PublicKey signer = PublicKey::read(work.path("site.key.pub"));
  const std::string text = entry_text(sample_entry(), key);
  EXPECT_TRUE(parse_entry(text, "entry").is_signed_by(signer));
  EXPECT_TRUE(parse_entry(replace_all(text, "\n", "\r\n"), "entry").is_signed_by(signer));
  for (const std::string word : {"\"h1-app-1", "/h1-app-1", "aaaa", "1234", "h2-dep-1", "bin/app", "\"dep"}) {
    const std::string altered = replace_all(text, word, word.substr(0, word.size() - 1) + "0");
    EXPECT_FALSE(parse_entry(altered, "entry").is_signed_by(signer)) << word;
  }
  EXPECT_FALSE(parse_entry(text, "entry").is_signed_by(SigningKey::create(work.path("other.key")).public_key()));
  EXPECT_FALSE(parse_entry(entry_text(sample_entry(), std::nullopt), "entry").is_signed_by(signer));
}

TEST(CacheEntries, AChecksumCannotNameAnotherFile) {
  PackageEntry entry = sample_entry();
  entry.sha256 = "/../../x";
  EXPECT_EQ(error_from([&] { parse_entry(entry_text(entry, std::nullopt), "entry"); }),
            "error: entry: the file is damaged: '/../../x' is no checksum");
}

// The files are never regenerated: sites keep caches for longer than they keep a release of cairn.
TEST(CacheEntries, ACacheOfFormat1OpensAndANewerOneIsRefused) {
  const fs::path cache = source_directory() / "tests/cache/format-1";
  const std::string text = read_file(cache / "dwmqkpbrxiyq5eww6vfv-a-1.json");
  const SignedEntry found = parse_entry(text, "entry");
  EXPECT_TRUE(found.is_signed_by(PublicKey::read(cache / "site.key.pub")));
  EXPECT_EQ(sha256_of_file(cache / found.entry.archive_name()), found.entry.sha256);

  const Workspace work;
  unpack_archive(cache / found.entry.archive_name(), work.path("prefix"));
  relocate(work.path("prefix"), found.entry.references, {{"a", work.path("prefix")}});
  EXPECT_EQ(read_file(work.path("prefix/bin/x")), work.path("prefix").string() + "\n");

  EXPECT_THAT(error_from([&] { parse_entry(replace_all(text, "\"format\": 1", "\"format\": 2"), "entry"); }),
              testing::HasSubstr("format 2"));
}

TEST(Keys, ASecretKeyIsPrivateAndNeverReplaced) {
  const Workspace work;
  const std::string file = work.path("site.key");
  const std::string id = SigningKey::create(file).public_key().id();
  EXPECT_EQ(fs::status(file).permissions(), fs::perms(0600));
  EXPECT_EQ(error_from([&] { SigningKey::create(file); }),
            "error: " + file + " already exists\nhint: choose another name for the new key");
  EXPECT_EQ(SigningKey::read(file).public_key().id(), id);
  EXPECT_EQ(error_from([&] { PublicKey::read(file); }),
            "error: " + file +
                ": this is not an Ed25519 public key in PEM form\n"
                "hint: it is a secret key: keep it to yourself, and give its .pub file");
}

TEST(Keys, OpensslMakesKeysThatWork) {
  if (!host_has("openssl")) GTEST_SKIP() << "needs openssl";
  const Workspace work;
  work.run({"openssl", "genpkey", "-algorithm", "ed25519", "-out", "k"});
  work.write("k.pub", replace_all(work.run({"openssl", "pkey", "-in", "k", "-pubout"}).out, "\n", "\r\n"));
  EXPECT_TRUE(PublicKey::read(work.path("k.pub")).verifies("text", SigningKey::read(work.path("k")).sign("text")));
}

}  // namespace
}  // namespace cairn
