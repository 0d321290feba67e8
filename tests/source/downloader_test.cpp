#include "source/downloader.hpp"

#include <atomic>
#include <future>

#include <fmt/chrono.h>
#include <gmock/gmock.h>

#include "source/url.hpp"
#include "support/http_server.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string served_digits = "0123456789";

HttpServer::Handler always_reply(const ServedReply& reply) {
  return [reply](const ServedRequest&) { return reply; };
}

std::vector<size_t> offsets_asked_of(const HttpServer& server) {
  std::vector<size_t> offsets;
  for (const ServedRequest& request : server.requests()) offsets.push_back(request.offset);
  return offsets;
}

struct Download : testing::Test {
  Workspace space;
  fs::path file = space.path("download");
  Downloader downloader{{}, {.pause = 1ms}};
};

TEST_F(Download, FollowsARedirectAndReportsProgress) {
  const HttpServer server([](const ServedRequest& request) {
    return request.target == "/old" ? ServedReply{302, "moved", {"Location: /new"}}
                                    : ServedReply{.body = served_digits};
  });
  std::pair<Bytes, Bytes> last;
  ASSERT_TRUE(downloader.download(server.url("old"), file, [&](Bytes done, Bytes total) { last = {done, total}; }));
  EXPECT_EQ(read_file(file), served_digits);
  EXPECT_EQ(last, std::pair(Bytes{10}, Bytes{10}));
}

TEST_F(Download, AMissingFileIsFinal) {
  const HttpServer server(always_reply({404, "<html>no</html>"}));
  EXPECT_FALSE(downloader.download(server.url("a"), file));
  EXPECT_EQ(read_file(file), "");
  EXPECT_EQ(server.requests().size(), 1U);
}

TEST_F(Download, ResumesForAsLongAsItAdvances) {
  const HttpServer server(always_reply({.body = served_digits, .cut_after = 2}));
  ASSERT_TRUE(downloader.download(server.url("a"), file));
  EXPECT_EQ(read_file(file), served_digits);
  EXPECT_THAT(offsets_asked_of(server), ElementsAre(0, 2, 4, 6, 8));
}

TEST_F(Download, StartsOverIfTheServerCannotResume) {
  for (const bool ranges : {false, true}) {
    const HttpServer server(always_reply({.body = served_digits, .ranges = ranges}));
    write_file(file, ranges ? "longer than the real file" : "xyz");
    ASSERT_TRUE(downloader.download(server.url("a"), file));
    EXPECT_EQ(read_file(file), served_digits);
  }
}

TEST_F(Download, GivesUpOnAServerThatAlwaysCutsAtTheSamePlace) {
  const HttpServer server(always_reply({.body = served_digits, .ranges = false, .cut_after = 4}));
  EXPECT_EQ(error_from([&] { downloader.download(server.url("a"), file); }),
            "error: " + server.url("a") + ": the download was cut short");
}

TEST_F(Download, RetriesABusyServer) {
  std::atomic<int> asked = 0;
  const HttpServer server([&](const ServedRequest&) { return ServedReply{++asked < 3 ? 503 : 200, served_digits}; });
  EXPECT_EQ(downloader.read(server.url("a")), served_digits);
}

TEST_F(Download, WaitsAsLongAsTheServerAsks) {
  // It refuses whoever comes back early, and the client's own pauses add up to a few milliseconds.
  const std::time_t opens = std::time(nullptr) + 2;
  const auto answer = [&](const std::string& header) {
    const HttpServer server([&](const ServedRequest&) {
      return std::time(nullptr) < opens ? ServedReply{429, "busy", {header}} : ServedReply{.body = served_digits};
    });
    return Downloader({}, {.pause = 1ms}).read(server.url("a"));
  };
  auto by_date =
      std::async(std::launch::async, answer, fmt::format("Retry-After: {:%a, %d %b %Y %T} GMT", fmt::gmtime(opens)));
  EXPECT_EQ(answer("retry-after: 2"), served_digits);
  EXPECT_EQ(by_date.get(), served_digits);
}

TEST_F(Download, DoesNotWaitForHours) {
  const HttpServer server(always_reply({503, "", {"Retry-After: 7200"}}));
  EXPECT_EQ(error_from([&] { downloader.read(server.url("a")); }),
            "error: " + server.url("a") + ": the server answers with HTTP status 503, and asks to wait " +
                format_duration(7200));
  EXPECT_EQ(server.requests().size(), 1U);
}

struct SecureDownload : Download {
  void SetUp() override {
    if (!host_has("openssl")) GTEST_SKIP() << "needs openssl";
    certificate = make_certificate(space.path("certificate.pem"));
  }

  fs::path certificate;
};

TEST_F(SecureDownload, FollowsARedirectThroughAProxyAndResumes) {
  const HttpServer storage(always_reply({.body = served_digits, .cut_after = 4}), certificate);
  const HttpServer forge(always_reply({302, "moved", {"Location: " + storage.url("a")}}), certificate);
  std::atomic<int> asked = 0;
  const HttpServer proxy([&](const ServedRequest&) { return ServedReply{++asked == 1 ? 503 : 200}; });
  Downloader proxied({{"https_proxy", proxy.url()}, {"SSL_CERT_FILE", certificate}}, {.pause = 1ms});

  ASSERT_TRUE(proxied.download(forge.url("old"), file));
  EXPECT_EQ(read_file(file), served_digits);
  EXPECT_THAT(offsets_asked_of(storage), ElementsAre(0, 4, 8));
  EXPECT_EQ(proxy.requests().size(), 1 + forge.requests().size() + storage.requests().size());
}

TEST_F(SecureDownload, RefusesAnUnknownCertificate) {
  const HttpServer server(always_reply({.body = served_digits}), certificate);
  Downloader wary(Environment{{"SSL_CERT_FILE", make_certificate(space.path("other.pem"))}});
  EXPECT_THAT(error_from([&] { wary.read(server.url("a")); }), HasSubstr("certificate"));
  EXPECT_TRUE(server.requests().empty());
}

TEST_F(Download, SendsCredentialsButNeverShowsThem) {
  const HttpServer server(always_reply({403}));
  EXPECT_EQ(error_from([&] { downloader.read("http://ann:secret@" + server.host() + "/a?token=hush"); }),
            "error: http://***@" + server.host() + "/a?***: the server answers with HTTP status 403");
  ASSERT_EQ(server.requests().size(), 1U);
  EXPECT_THAT(server.requests()[0].head, HasSubstr("Authorization: Basic YW5uOnNlY3JldA=="));
}

TEST_F(Download, WaitsForAStalledHostOnce) {
  const HttpServer server(always_reply({.body = served_digits, .cut_after = 0, .stall = true}));
  Downloader impatient({}, {.stall = 200ms});
  for (const char* name : {"a", "b"}) {
    EXPECT_EQ(error_from([&] { impatient.read(server.url(name)); }),
              "error: " + server.url(name) + ": cannot reach " + server.host() + ": the server stalls");
  }
  EXPECT_LE(server.requests().size(), 1U);
}

TEST_F(Download, StopsWhenAsked) {
  std::stop_source stop;
  const HttpServer server(always_reply({.body = served_digits, .cut_after = 3, .stall = true}));
  Downloader stoppable({}, {}, stop.get_token());
  EXPECT_EQ(error_from([&] { stoppable.download(server.url("a"), file, [&](Bytes, Bytes) { stop.request_stop(); }); }),
            "error: the download was stopped");
  EXPECT_EQ(read_file(file), "012");
}

TEST_F(Download, HonoursProxyVariables) {
  const HttpServer origin(always_reply({.body = "direct"}));
  const HttpServer proxy(always_reply({.body = "by proxy"}));
  EXPECT_EQ(Downloader({{"http_proxy", proxy.url()}}).read(origin.url("a")), "by proxy");
  EXPECT_EQ(proxy.requests().at(0).target, origin.url("a"));
  EXPECT_EQ(Downloader({{"http_proxy", proxy.url()}, {"no_proxy", "127.0.0.1"}}).read(origin.url("a")), "direct");
}

TEST_F(Download, NamesAProxyThatRefusesWithoutItsPassword) {
  const HttpServer origin(always_reply({}));
  const HttpServer proxy(always_reply({407}));
  Downloader proxied(Environment{{"HTTPS_PROXY", "http://ann:secret@" + proxy.host()}});
  EXPECT_EQ(
      error_from([&] { proxied.read("https://" + origin.host() + "/a"); }),
      fmt::format("error: https://{0}/a: cannot reach {0}: the proxy answers with HTTP status 407", origin.host()));
}

TEST_F(Download, RefusesADocumentAboveItsLimit) {
  const HttpServer server(always_reply({.body = served_digits}));
  EXPECT_EQ(error_from([&] { downloader.read(server.url("a"), 9); }),
            "error: " + server.url("a") + " is larger than " + format_size(9));
}

TEST_F(Download, AFullDiskIsNamedAndNotRetried) {
  const HttpServer server(always_reply({.body = served_digits}));
  EXPECT_EQ(error_from([&] { downloader.download(server.url("a"), "/dev/full"); }),
            "error: cannot write /dev/full: No space left on device\n"
            "hint: free some space or raise the quota, then run the same command again");
  EXPECT_EQ(server.requests().size(), 1U);
}

TEST_F(Download, ReadsLocalFiles) {
  space.write("a b", served_digits, 0444);
  ASSERT_TRUE(downloader.download("file://" + space.path("a%20b").string(), file));
  EXPECT_EQ(read_file(file), served_digits);
  EXPECT_EQ(downloader.read(space.path("a b")), served_digits);
  EXPECT_FALSE(downloader.download(space.path("absent"), file));
}

TEST(Url, RedactsCredentialsWhereverTheyStand) {
  EXPECT_EQ(redact_urls("see https://token@example.org/a and ftp://u:p@ss@example.org:21/b?sig=1 too"),
            "see https://***@example.org/a and ftp://***@example.org:21/b?*** too");
  EXPECT_EQ(redact_urls("https://ann:pass/word@example.org/a"), "https://***@example.org/a");
  EXPECT_EQ(redact_urls("https://example.org:8080/pkg@1.0.tar"), "https://example.org:8080/pkg@1.0.tar");
  EXPECT_EQ(host_of("https://ann:secret@Example.org:8080/a"), "example.org:8080");
}

TEST(Url, PutsANameAheadOfTheQuery) {
  EXPECT_EQ(location_under("https://example.org/m?sig=1", "a"), "https://example.org/m/a?sig=1");
  EXPECT_EQ(location_under("/odd?dir/", "a"), "/odd?dir/a");
}

}  // namespace
}  // namespace cairn
