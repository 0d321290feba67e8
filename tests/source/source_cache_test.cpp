#include "source/source_cache.hpp"

#include <condition_variable>
#include <deque>
#include <future>

#include <gmock/gmock.h>

#include "base/hash.hpp"
#include "source/packing.hpp"
#include "source/tree_hash.hpp"
#include "support/http_server.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string fetch_hint =
    "\nhint: run 'cairn fetch SPEC --to DIR' on a host with network access, then pass --mirror DIR";

struct Sources : testing::Test {
  Workspace space;
  Site site{.host = {.environment = space.environment}, .root = space.path("root"), .stage = space.path("stage")};
  std::deque<Node> nodes;
  const std::string bytes = pack({{"p-1/a", "one"}});
  const std::string sum = sha256_of_text(bytes);
  const FileTexts content = {{"a", "one"}};

  const Node& add(const std::string& name, std::vector<Source> sources) {
    return nodes.emplace_back(
        Node{.name = name, .version = Version::parse("1"), .instructions = {.sources = std::move(sources)}});
  }

  Nodes all() const {
    Nodes pointers;
    for (const Node& node : nodes) pointers.push_back(&node);
    return pointers;
  }

  std::string file_url(const std::string& name, const std::string& text) const {
    return "file://" + space.write("upstream/" + name, text).string();
  }

  std::string fetch_error() const {
    return error_from([&] { SourceCache(site, {}).fetch(all()); });
  }

  FileTexts fetched(const Node& node) const {
    const SourceCache cache(site, {});
    const TemporaryDirectory stage(site.stage);
    cache.fetch({&node});
    cache.unpack(node, stage.path() / "source", stage.path() / "resources");
    return files_under(stage.path() / "source");
  }

  Strings cached() const {
    Strings names;
    for (const fs::path& file : list_directory(site.root / "sources")) names.push_back(file.filename());
    return names;
  }
};

TEST_F(Sources, TakesTheFirstAlternativeThatServesAndSaysWhich) {
  const std::string other = pack({{"q/b", "two"}});
  add("p", {{.location = "file:///absent.tar", .sha256 = std::string(64, '0')},
            {.location = file_url("p.tgz", bytes), .sha256 = sum}});
  Node& node = nodes.back();
  node.instructions.resources = {{"extra", {{.location = file_url("q.tgz", other), .sha256 = sha256_of_text(other)}}}};
  site.offline = true;
  const SourceCache cache(site, {});
  cache.fetch(all());
  const UnpackedSources served = cache.unpack(node, space.path("out/source"), space.path("out/resources"));
  EXPECT_EQ(served.main, &node.instructions.sources[1]);
  EXPECT_EQ(served.resources.at("extra"), node.instructions.resources[0].sources.data());
  EXPECT_EQ(files_under(space.path("out")), (FileTexts{{"source/a", "one"}, {"resources/extra/b", "two"}}));
}

TEST_F(Sources, ListsAllThatAreMissingAndKeepsTheRest) {
  const HttpServer server(space.path("upstream"));
  const std::string zeros(64, '0');
  add("good", {{.location = file_url("good.tgz", bytes), .sha256 = sum}});
  add("wrong", {{.location = file_url("wrong.tgz", bytes), .sha256 = zeros}});
  add("remote", {{.location = server.url("good.tgz"), .sha256 = std::string(64, '1')},
                 {.location = "file:///absent.tar", .sha256 = std::string(64, '2')}});
  site.offline = true;
  site.mirrors = {space.path("typo")};
  EXPECT_EQ(fetch_error(),
            fmt::format("error: 2 sources cannot be fetched:\n"
                        "  wrong@1\n"
                        "    file://{0}/upstream/wrong.tgz: checksum mismatch: expected sha256 {1}, got {2}\n"
                        "  remote@1\n"
                        "    {3}: not tried, since cairn is offline\n"
                        "    file:///absent.tar: not found\n"
                        "  the mirror {0}/typo is not a directory{4}",
                        space.path().string(), zeros, sum, server.url("good.tgz"), fetch_hint));
  EXPECT_THAT(cached(), ElementsAre(sum));
  EXPECT_THAT(server.requests(), IsEmpty());
}

TEST_F(Sources, NamesAnHtmlPage) {
  const std::string page = "\n<!DOCTYPE html><title>Sign in</title>";
  const HttpServer server([&](const ServedRequest&) { return ServedReply{.body = page}; });
  add("p", {{.location = "http://ann:secret@" + server.host() + "/p.tgz", .sha256 = sum}});
  EXPECT_EQ(
      fetch_error(),
      fmt::format("error: 1 source cannot be fetched:\n  p@1\n    http://***@{}/p.tgz: checksum mismatch: "
                  "expected sha256 {}, got {}, which is an HTML page; a proxy or a login page may be in the way{}",
                  server.host(), sum, sha256_of_text(page), fetch_hint));
  EXPECT_THAT(cached(), IsEmpty());
}

TEST_F(Sources, AMirrorServesOfflineAsADirectoryOrByHttp) {
  const Node& node = add("p", {{.location = file_url("p.tgz", bytes), .sha256 = sum}});
  EXPECT_THAT(SourceCache(site, {}).fill_mirror(all(), space.path("mirror")), ElementsAre(space.path("mirror") / sum));
  EXPECT_FALSE(fs::exists(site.root));
  remove_tree(space.path("upstream"));
  space.write("by-hand/p.tgz", bytes);
  space.write("damaged/" + sum, "junk");
  const HttpServer server(space.path("mirror"));
  site.offline = true;
  for (const std::string& mirror : Strings{space.path("mirror"), space.path("by-hand"), server.url()}) {
    remove_tree(site.root);
    site.mirrors = {space.path("damaged"), mirror};
    EXPECT_EQ(fetched(node), content) << mirror;
  }
}

TEST_F(Sources, ReplacesADamagedCopyAndOtherwiseAsksNobody) {
  const HttpServer server([&](const ServedRequest&) { return ServedReply{.body = bytes}; });
  const Node& node = add("p", {{.location = server.url("p.tgz"), .sha256 = sum}});
  space.write("root/sources/" + sum, "junk");
  EXPECT_EQ(fetched(node), content);
  EXPECT_EQ(fetched(node), content);
  EXPECT_EQ(server.requests().size(), 1U);
}

TEST_F(Sources, ADamagedCopyDoesNotHideAnotherAlternative) {
  const std::string first(64, '0');
  space.write("root/sources/" + first, pack({{"p-1/a", "tampered"}}));
  EXPECT_EQ(fetched(add("p", {{.location = "file:///absent.tar", .sha256 = first},
                              {.location = file_url("p.tgz", bytes), .sha256 = sum}})),
            content);
}

TEST_F(Sources, ABuildGetsOnlyWhatTheTreeHashCovers) {
  space.write("tree/a", "one");
  const std::string tree = tree_hash(space.path("tree"));
  const Node& node = add(
      "p", {{.location = "file:///absent.tar", .tree = tree}, {.location = file_url("p.tgz", bytes), .sha256 = sum}});
  for (const std::string& stored :
       {pack({{"p-1/a", "altered"}}), pack({{"p-1/a", "one"}, {"p-1/b/.git/c", "added"}})}) {
    remove_tree(site.root);
    space.write("root/sources/tree-" + tree, stored);
    EXPECT_EQ(fetched(node), content);
  }
}

TEST_F(Sources, FailedRunsLeaveOneDraft) {
  const HttpServer server([&](const ServedRequest& request) {
    return request.offset == 0 ? ServedReply{.body = bytes, .cut_after = 20} : ServedReply{403};
  });
  add("p", {{.location = server.url("p.tgz"), .sha256 = sum}});
  for (int run = 0; run < 3; ++run) EXPECT_THAT(fetch_error(), HasSubstr("HTTP status 403"));
  ASSERT_EQ(cached().size(), 1U);
  EXPECT_EQ(read_file(site.root / "sources" / cached()[0]), bytes.substr(0, 20));
}

TEST_F(Sources, ResumesWhatAnEarlierRunLeftUnlessThatIsWrong) {
  for (const std::string& left : {bytes.substr(0, 20), std::string(20, 'x')}) {
    const HttpServer server([&](const ServedRequest&) { return ServedReply{.body = bytes}; });
    remove_tree(site.root);
    write_file(temporary_sibling(site.root / "sources" / sum), left);
    EXPECT_EQ(fetched(add("p", {{.location = server.url("p.tgz"), .sha256 = sum}})), content);
    EXPECT_EQ(server.requests().at(0).offset, 20U);
    EXPECT_EQ(server.requests().size(), bytes.starts_with(left) ? 1U : 2U);
    EXPECT_THAT(cached(), ElementsAre(sum));
  }
}

TEST_F(Sources, DownloadsInParallelAndEachArchiveOnce) {
  std::mutex mutex;
  std::condition_variable arrival;
  int waiting = 0;
  const HttpServer server([&](const ServedRequest& request) {
    std::unique_lock lock(mutex);
    ++waiting;
    arrival.notify_all();
    const bool together = arrival.wait_for(lock, std::chrono::seconds(15), [&] { return waiting >= 3; });
    return ServedReply{together ? 200 : 403, request.target};
  });
  for (const std::string name : {"a", "b", "c", "a"})
    add(name, {{.location = server.url(name), .sha256 = sha256_of_text("/" + name)}});
  EXPECT_EQ(fetch_error(), "no error");
  EXPECT_EQ(server.requests().size(), 3U);
}

TEST_F(Sources, RacingFetchesAllSucceed) {
  const HttpServer server([&](const ServedRequest&) { return ServedReply{.body = bytes, .cut_after = 40}; });
  add("p", {{.location = server.url("p.tgz"), .sha256 = sum}});
  std::vector<std::future<std::string>> racers(8);
  for (auto& racer : racers) racer = std::async(std::launch::async, [&] { return fetch_error(); });
  for (auto& racer : racers) EXPECT_EQ(racer.get(), "no error");
  EXPECT_THAT(cached(), ElementsAre(sum));
}

TEST_F(Sources, ATreeHashAcceptsARegeneratedArchiveAndNoOther) {
  const std::string tree = tree_hash_of_archive(space.write("first.tgz", bytes), site.stage);
  add("p", {{.location = file_url("p.tgz", pack({{"p-1/a", "changed"}})), .sha256 = sum, .tree = tree}});
  EXPECT_THAT(fetch_error(), HasSubstr("checksum mismatch: expected tree " + tree + ", got "));
  file_url("p.tgz", pack({{"renamed/a", "one"}}, "ustar", {"xz"}));
  EXPECT_EQ(fetched(nodes.back()), content);
  EXPECT_THAT(cached(), ElementsAre("tree-" + tree));
}

TEST_F(Sources, PartsOfOneArchiveAreUnpackedInOnePass) {
  const std::string monorepo = pack({{"m/projects/a/f", "A"}, {"m/projects/b/f", "B"}});
  const std::string url = file_url("m.tgz", monorepo);
  for (const std::string name : {"a", "b"})
    add(name, {{.location = url, .sha256 = sha256_of_text(monorepo), .subdir = "projects/" + name}});
  {
    const SourceCache cache(site, {});
    cache.fetch(all());
    cache.expect(all());
    cache.unpack(nodes[0], space.path("out/a"), space.path("unused"));
    space.write("root/sources/" + sha256_of_text(monorepo), "a second pass would fail");
    cache.unpack(nodes[1], space.path("out/b"), space.path("unused"));
  }
  EXPECT_EQ(files_under(space.path("out")), (FileTexts{{"a/f", "A"}, {"b/f", "B"}}));
  EXPECT_THAT(list_directory(site.stage), IsEmpty());
}

TEST_F(Sources, AFaultyPartStopsOnlyItsOwnPackage) {
  const std::string monorepo = pack({{"m/a/f", "A"}});
  for (const char* name : {"a", "b"})
    add(name, {{.location = file_url("m.tgz", monorepo), .sha256 = sha256_of_text(monorepo), .subdir = name}});
  const SourceCache cache(site, {});
  cache.fetch(all());
  cache.expect(all());
  cache.unpack(nodes[0], space.path("out/a"), space.path("unused"));
  EXPECT_EQ(read_file(space.path("out/a/f")), "A");
  EXPECT_EQ(error_from([&] { cache.unpack(nodes[1], space.path("out/b"), space.path("unused")); }),
            "error: unpacking the source of b@1: the archive has no directory 'b'");
}

TEST_F(Sources, ACheckoutIsCopiedAsItWasPlanned) {
  const fs::path checkout = space.write("checkout/a", "one").parent_path();
  space.write("checkout/.git/HEAD", "");
  const Node& node = add("p", {{.kind = Source::Kind::directory, .location = checkout, .tree = tree_hash(checkout)}});
  EXPECT_EQ(fetched(node), content);
  space.write("checkout/a", "edited");
  EXPECT_EQ(error_from([&] { fetched(node); }),
            "error: unpacking the source of p@1: " + checkout.string() +
                " has changed since the plan was made\nhint: run the same command again");
}

TEST_F(Sources, AGitCommitIsMirroredAndVerified) {
  if (!host_has("git")) GTEST_SKIP() << "needs git";
  const auto commit = [&](const std::string& text) {
    space.write("git/a", text);
    return std::string(trim(space
                                .run({"sh", "-c",
                                      "cd git && git init -q && git add a && "
                                      "git -c user.name=n -c user.email=e commit -qm m && git rev-parse HEAD"})
                                .out));
  };
  const std::string first = commit("zero");
  const std::string wanted = commit("one");
  commit("two");
  const Node& node = add("p", {{.kind = Source::Kind::git, .location = space.path("git"), .commit = wanted}});
  SourceCache(site, {}).fill_mirror(all(), space.path("mirror"));
  remove_tree(space.path("git"));
  site.mirrors = {space.path("mirror")};
  EXPECT_EQ(fetched(node), content);

  fs::copy_file(space.path("mirror/git-" + wanted), space.path("mirror/git-" + first));
  add("q", {{.kind = Source::Kind::git, .location = space.path("git"), .commit = first}});
  EXPECT_THAT(fetch_error(),
              HasSubstr("1 source cannot be fetched:\n  q@1\n    " + space.path("mirror").string() + ": "));
  EXPECT_THAT(cached(), ElementsAre("git-" + wanted));
}

/// A Debian archive on the loopback interface, which apt is configured to use in place of the machine's.
struct AptSources : Sources {
  HttpServer server{space.path("www")};

  void SetUp() override {
    if (!host_has("apt-get")) GTEST_SKIP() << "needs apt";
    space.write("etc/sources.list", "deb " + server.url("debian-security") + " old-security main\ndeb " +
                                        server.url("debian") + " old main\n");
    make_directories(space.path("etc/apt.conf.d"));
    site.host.environment["APT_CONFIG"] = space.write(
        "apt.conf", fmt::format("Dir::Etc \"{}\";\nAPT::Architecture \"amd64\";\n", space.path("etc").string()));
    site.offline = true;
  }

  void publish(const std::string& suite, const std::string& index, const std::string& text) const {
    space.write("www/debian/dists/" + suite + "/" + index, text);
    space.write("www/debian/dists/" + suite + "/Release",
                fmt::format("Codename: {}\nDate: Sat, 01 Jan 2022 00:00:00 UTC\nSHA256:\n {} {} {}\n", suite,
                            sha256_of_text(text), text.size(), index));
  }

  size_t times_asked(const std::string& target) const {
    return std::ranges::count(server.requests(), target, &ServedRequest::target);
  }
};

TEST_F(AptSources, FindsTarballsByChecksumWithOneListForTheSuite) {
  const std::string lost(64, '1');
  space.write("www/debian/pool/p/p_1+ds.orig.tar.gz", bytes);
  publish("next", "main/source/Sources",
          fmt::format("Package: p\nChecksums-Sha256:\n {} 9 p_1.dsc\n {} 9 p_1+ds.orig.tar.gz\nDirectory: pool/p\n",
                      lost, sum));
  fs::copy_file(space.path("www/debian/pool/p/p_1+ds.orig.tar.gz"),
                space.path("www/debian/pool/p/p_1%2bds.orig.tar.gz"));
  add("p", {{.kind = Source::Kind::apt, .location = "p", .sha256 = sum, .suite = "next"}});
  add("q", {{.kind = Source::Kind::apt, .location = "q", .sha256 = lost, .suite = "next"}});
  add("r", {{.kind = Source::Kind::apt, .location = "r", .sha256 = std::string(64, '2'), .suite = "next"}});
  const std::string error = fetch_error();
  EXPECT_THAT(error, HasSubstr("2 sources cannot be fetched:\n  q@1\n    apt q: E: Failed to fetch " +
                               server.url("debian/pool/p/p_1.dsc 404")));
  EXPECT_THAT(error, HasSubstr("  r@1\n    apt r: no file in next has the sha256 " + std::string(64, '2')));
  EXPECT_EQ(times_asked("/debian/dists/next/main/source/Sources"), 1U);
  EXPECT_EQ(fetched(nodes[0]), content);
}

TEST_F(AptSources, FindsABinaryPackageThatLeftItsSuite) {
  const std::string deb = pack_deb({{"./usr/a", "one"}});
  space.write("www/debian/pool/p.deb", deb);
  publish("old", "main/binary-amd64/Packages",
          "Package: p\nFilename: pool/p.deb\nSHA256: " + sha256_of_text(deb) + "\n");
  EXPECT_EQ(
      fetched(add("p", {{.kind = Source::Kind::deb, .location = "p", .sha256 = sha256_of_text(deb), .suite = "gone"}})),
      (FileTexts{{"usr/a", "one"}}));
}

TEST_F(Sources, APackageWithAnAddressNeedsNoClient) {
  const HttpServer server([&](const ServedRequest&) { return ServedReply{.body = bytes}; });
  site.host.environment["PATH"] = space.path("nothing");
  const Node& node =
      add("p", {{.kind = Source::Kind::apt, .location = "p", .address = server.url("file/1"), .sha256 = sum}});
  site.offline = true;
  EXPECT_THAT(fetch_error(), HasSubstr(server.url("file/1") +
                                       ": not tried, since cairn is offline\n    apt p: this machine has no apt"));
  site.offline = false;
  EXPECT_EQ(fetched(node), content);
}

TEST_F(Sources, SaysWhichClientIsLacking) {
  site.host.environment["PATH"] = space.path("home");
  add("p", {{.kind = Source::Kind::apt, .location = "p", .sha256 = sum},
            {.kind = Source::Kind::conda, .location = "p=1=0", .sha256 = sum}});
  EXPECT_EQ(fetch_error(),
            "error: 1 source cannot be fetched:\n  p@1\n    apt p: this machine has no apt\n"
            "    conda p=1=0: none of micromamba, mamba and conda is on PATH" +
                fetch_hint);
}

TEST_F(Sources, ACondaPackageComesFromTheClientsDownloads) {
  const std::string package = pack({{"info/index.json", "{}"}, {"lib/a", "one"}}, "paxr", {"bzip2"});
  space.write("p-1-0.tar.bz2", package);
  space.write(
      "bin/micromamba",
      "#!/bin/sh\nmkdir \"$CONDA_PKGS_DIRS/channel\" && cp \"$HOME/../p-1-0.tar.bz2\" \"$CONDA_PKGS_DIRS/channel\"\n",
      0755);
  site.host.environment["PATH"].insert(0, space.path("bin").string() + ":");
  EXPECT_EQ(fetched(add("p", {{.kind = Source::Kind::conda, .location = "p=1=0", .sha256 = sha256_of_text(package)}})),
            (FileTexts{{"lib/a", "one"}}));
}

}  // namespace
}  // namespace cairn
