#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json.hpp"
#include "store/contents.hpp"
#include "store/manifest.hpp"
#include "support/builds.hpp"
#include "support/http_server.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

/// `greeter` is a program over a shared library, with text that names both. `reader` has its prefix compiled in.
class CachedPackages : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_has("cc") || !host_has("make")) GTEST_SKIP() << "needs cc and make";
    work.package("words", built_by_make,
                 {{"words.c", "const char* word(void) { return \"hello\"; }\n"},
                  {"Makefile",
                   "all:\n\t$(CC) -shared -fPIC words.c -o libwords.so $(LDFLAGS)\n"
                   "install:\n\tinstall -D libwords.so $(PREFIX)/lib/libwords.so\n"}});
    work.package("greeter", std::string("depends = [\"words\"]\n") + built_by_make,
                 {{"main.c", "int puts(const char*); const char* word(void); int main(void) { puts(word()); }\n"},
                  {"Makefile",
                   "all:\n\t$(CC) main.c -o greeter $(LDFLAGS) -lwords\n"
                   "install:\n\tinstall -D greeter $(PREFIX)/bin/greeter\n"
                   "\tprintf '#!/bin/sh\\nexec %s/bin/greeter\\n' $(PREFIX) >$(PREFIX)/bin/greet\n"
                   "\tchmod +x $(PREFIX)/bin/greet\n"}});
    work.package(
        "reader", built_by_make,
        {{"main.c", "#include <stdio.h>\nint main(void) { putchar(getc(fopen(PREFIX \"/share/letter\", \"r\"))); }\n"},
         {"Makefile",
          "all:\ninstall:\n\tmkdir -p $(PREFIX)/bin $(PREFIX)/share\n\techo x >$(PREFIX)/share/letter\n"
          "\t$(CC) -DPREFIX='\"$(PREFIX)\"' main.c -o $(PREFIX)/bin/reader\n"}});
  }

  Result at(const std::string& root, Strings arguments) const {
    arguments.insert(arguments.begin(), {cairn_program(), "--root", root, "--stage", "stage", "--repo", "repo"});
    return work.run(arguments);
  }

  /// Leaves `spec` in the cache and nowhere else.
  void produce(const std::string& spec, Strings signing = {"--unsigned"}, const std::string& config = "") const {
    const Result built = at("producer", {"install", spec, "--config", work.write("producer.toml", config)});
    ASSERT_EQ(built.status, 0) << built.err;
    signing.insert(signing.begin(), {"push", spec, "--to", "cache"});
    const Result pushed = at("producer", signing);
    ASSERT_EQ(pushed.status, 0) << pushed.err;
    fs::rename(work.path("producer"), work.path("moved-away"));
  }

  std::string actions(const std::string& root, Strings arguments) const {
    arguments.insert(arguments.begin(), {"plan", "--json", "--cache", "cache"});
    const Json plan = Json::parse(at(root, arguments).out);
    Strings words;
    for (const Json& node : plan.at("nodes")) words.push_back(node.at("action"));
    return join(words, " ");
  }

  std::string says(const std::string& root, const std::string& spec, const std::string& program) const {
    return work.run({fs::path(trim(at(root, {"location", spec}).out)) / "bin" / program}).out;
  }

  fs::path in_cache(const std::string& pattern) const {
    for (const fs::path& file : list_directory(work.path("cache"))) {
      if (glob_matches(pattern, file.filename())) return file;
    }
    throw failure("the cache has no {}", pattern);
  }

  /// Why installing `words` passed the cache over.
  std::string refusal(const Strings& more = {}) const {
    Strings arguments = {"install", "words", "--cache", "cache"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    remove_tree(work.path("consumer/store"));
    const std::string said = at("consumer", arguments).err;
    const size_t start = said.find("is refused: ");
    return start == std::string::npos ? said : said.substr(start + 12, said.find('\n', start) - start - 12);
  }

  Workspace work;
};

TEST_F(CachedPackages, MoveToALongerAndAShorterRootWithoutSources) {
  work.cairn({"key", "create", "site.key"});
  produce("greeter", {"--key", "site.key"});
  remove_tree(work.path("upstream"));
  for (const std::string root : {"a/much/longer/root/than/before", "r"}) {
    EXPECT_EQ(at(root, {"key", "trust", "site.key.pub"}).status, 0);
    EXPECT_EQ(actions(root, {"greeter"}), "cache cache");
    const Result result = at(root, {"install", "greeter", "--cache", "cache"});
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(says(root, "greeter", "greet"), "hello\n");
    EXPECT_EQ(at(root, {"audit", "greeter"}).status, 0);
  }
}

TEST_F(CachedPackages, ComeFromAWebServerWithoutShowingItsPassword) {
  produce("greeter");
  remove_tree(work.path("upstream"));
  const HttpServer server(work.path("cache"));
  const std::string url = "http://ada:secret@" + server.host();
  EXPECT_THAT(at("consumer", {"install", "greeter", "--cache", url}).err,
              testing::AllOf(HasSubstr("is refused: it is unsigned"), testing::Not(HasSubstr("secret"))));
  const Result result = at("consumer", {"install", "greeter", "--cache", url, "--unsigned"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(says("consumer", "greeter", "greet"), "hello\n");
  EXPECT_EQ(work.run({"grep", "-rl", "secret", "consumer"}).out, "");
}

TEST_F(CachedPackages, WhatIsNotThereIsBuilt) {
  produce("words");
  EXPECT_EQ(actions("consumer", {"greeter", "--unsigned"}), "cache build");
  EXPECT_EQ(at("consumer", {"install", "greeter", "--cache", "cache", "--unsigned"}).status, 0);
  EXPECT_EQ(says("consumer", "greeter", "greet"), "hello\n");
}

TEST_F(CachedPackages, ACompiledPathShrinksOrIsNamedAndRebuilt) {
  produce("reader");
  EXPECT_EQ(actions("r", {"reader", "--unsigned"}), "cache");
  at("r", {"install", "reader", "--cache", "cache", "--unsigned"});
  EXPECT_EQ(says("r", "reader", "reader"), "x");

  EXPECT_EQ(actions("producer-2", {"reader", "--unsigned"}), "build");
  EXPECT_THAT(at("producer-2", {"install", "reader", "--cache", "cache", "--unsigned"}).err,
              HasSubstr("is refused: a path that is compiled into bin/reader would have to grow by 2;"));
  EXPECT_EQ(says("producer-2", "reader", "reader"), "x");
}

TEST_F(CachedPackages, APaddedProducerServesLongerRoots) {
  produce("reader", {"--unsigned"}, fmt::format("padding = {}\n", work.path().string().size() + 60));
  remove_tree(work.path("upstream"));
  const Result result = at("a/much/longer/root", {"install", "reader", "--cache", "cache", "--unsigned"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(says("a/much/longer/root", "reader", "reader"), "x");
}

TEST_F(CachedPackages, OnlyATrustedSignatureOverThisVeryEntryWillDo) {
  produce("greeter");
  remove_tree(work.path("upstream"));
  EXPECT_EQ(refusal(), "it is unsigned; --unsigned takes it all the same");

  fs::rename(work.path("moved-away"), work.path("producer"));
  const std::string id = work.cairn({"key", "create", "site.key"}).out.substr(0, 16);
  at("producer", {"push", "greeter", "--to", "cache", "--key", "site.key"});
  EXPECT_EQ(refusal(), "its key " + id + " is not trusted; see 'cairn key trust'");

  at("consumer", {"key", "trust", "site.key.pub"});
  const fs::path entry = in_cache("*-words-1.0.json");
  write_file(entry, replace_all(read_file(entry), "\"size\": ", "\"size\": 1"));
  EXPECT_EQ(refusal(), "its signature does not match its content");

  write_file(entry, read_file(in_cache("*-greeter-1.0.json")));
  EXPECT_EQ(refusal(), "the entry is that of " + in_cache("*-greeter-1.0.json").stem().string());
  EXPECT_EQ(Json::parse(at("consumer", {"list", "--json"}).out).at("packages").size(), 0U);
}

TEST_F(CachedPackages, ADamagedArchiveIsRefusedUntilItIsPushedAgain) {
  produce("words");
  remove_tree(work.path("upstream"));
  const fs::path archive = in_cache("*.tar.zst");
  fs::resize_file(archive, fs::file_size(archive) - 1);
  EXPECT_EQ(refusal({"--unsigned"}), archive.filename().string() + " is damaged: its checksum is wrong");
  EXPECT_EQ(at("consumer", {"location", "words"}).status, 1);

  fs::rename(work.path("moved-away"), work.path("producer"));
  EXPECT_THAT(at("producer", {"push", "words", "--to", "cache", "--unsigned"}).out, HasSubstr("pushed"));
  EXPECT_THAT(at("producer", {"push", "words", "--to", "cache", "--unsigned"}).out, HasSubstr("already there"));
  EXPECT_EQ(at("consumer", {"install", "words", "--cache", "cache", "--unsigned"}).status, 0);
}

TEST_F(CachedPackages, EveryHitIsAudited) {
  at("producer", {"install", "greeter"});
  const fs::path words(trim(at("producer", {"location", "words"}).out));
  fs::remove(words / "lib/libwords.so");
  write_file(words / "lib/README", "The library is gone.\n");
  write_file(contents_file_of(words), json_text(Contents(words).fingerprints()));
  at("producer", {"push", "greeter", "--to", "cache", "--unsigned"});

  const Result result = at("consumer", {"install", "greeter", "--cache", "cache", "--unsigned"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("libwords.so"));
  EXPECT_EQ(at("consumer", {"location", "greeter"}).status, 1);
}

TEST_F(CachedPackages, PushNeedsAKeyOrAWord) {
  EXPECT_EQ(work.cairn({"push", "words", "--to", "cache"}).err,
            "error: there is no key to sign with\n"
            "hint: make one with 'cairn key create FILE' and give --key FILE, or give --unsigned\n");
}

TEST_F(CachedPackages, APackageThatHasChangedIsNotPushed) {
  ASSERT_EQ(work.cairn({"install", "reader"}).status, 0);
  work.write(location_of(work, "reader") / "share/letter", "y");
  const Result result = work.cairn({"push", "reader", "--to", "cache", "--unsigned"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("reader@1.0 has changed since it was installed, and is not pushed\nshare/letter"));
  EXPECT_EQ(list_directory(work.path("cache")), Paths());
}

TEST_F(CachedPackages, ASignedEntryIsReplacedOnlyOnRequest) {
  for (const char* key : {"site.key", "other.key"}) work.cairn({"key", "create", key});
  ASSERT_EQ(work.cairn({"install", "words"}).status, 0);
  const auto push = [&](const std::string& signing, const std::string& more = "-j1") {
    return work.cairn({"push", "words", "--to", "cache", signing, more}).status;
  };
  EXPECT_EQ(push("--key=site.key"), 0);
  const std::string entry = read_file(in_cache("*.json"));
  EXPECT_EQ(push("--unsigned"), 0);
  EXPECT_EQ(push("--key=other.key"), 1);
  EXPECT_EQ(read_file(in_cache("*.json")), entry);
  EXPECT_EQ(push("--key=other.key", "--replace"), 0);
  EXPECT_NE(read_file(in_cache("*.json")), entry);
}

TEST_F(CachedPackages, APackageThatPacksVeryWellIsRestored) {
  work.package("zeros", built_by_make, {{"Makefile", "all:\ninstall:\n\ttruncate -s 260M $(PREFIX)/table\n"}});
  produce("zeros");
  remove_tree(work.path("upstream"));
  const Result result = at("consumer", {"install", "zeros", "--cache", "cache", "--unsigned"});
  EXPECT_EQ(result.status, 0) << result.err;
}

}  // namespace
}  // namespace cairn
