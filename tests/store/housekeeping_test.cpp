#include <gmock/gmock.h>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "plan/lock_file.hpp"
#include "store/pin.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// `app` is installed, and was built with `tool`. `old` has been uninstalled.
class Housekeeping : public testing::Test, protected Workspace {
 protected:
  Housekeeping() {
    greeting_package(*this, "tool");
    greeting_package(*this, "app", "depends = [{ spec = 'tool', kind = 'build' }]");
    greeting_package(*this, "old");
    cairn_says(*this, {"install", "app", "old"});
    cairn_says(*this, {"uninstall", "old"});
  }

  fs::path source_of(const std::string& name) const {
    return path("root/sources") / sha256_of_file(path("upstream") / (name + "-1.0.tar"));
  }

  Paths logs_of(const std::string& name) const { return paths_matching(path("root/logs"), "*-" + name + "-1.0.log"); }
};

TEST_F(Housekeeping, NothingButPackagesGoesUnasked) {
  cairn_says(*this, {"gc"});
  EXPECT_TRUE(fs::exists(source_of("old")));
  EXPECT_EQ(logs_of("old").size(), 1U);
}

TEST_F(Housekeeping, WhatStaysRebuildsEverythingWithoutItsUpstream) {
  const fs::path unneeded = source_of("old");
  const fs::path draft = write(temporary_sibling(unneeded), "half");
  const fs::path own = write("root/sources/old-1.0.tar", "saved by hand");
  EXPECT_THAT(cairn_says(*this, {"gc", "--sources"}), HasSubstr("removed 2 sources (10 KiB)\n"));
  EXPECT_FALSE(fs::exists(unneeded) || fs::exists(draft));
  EXPECT_TRUE(fs::exists(own));
  EXPECT_THAT(listed(*this), ElementsAre("app@1.0"));

  remove_tree(path("upstream"));
  cairn_says(*this, {"uninstall", "app"});
  EXPECT_THAT(cairn_says(*this, {"install", "app"}), HasSubstr("app@1.0 is installed"));
}

TEST_F(Housekeeping, ADryRunForetellsExactlyWhatGoes) {
  write("root/logs/slurm/cairn-0123abcd/old.out", "job 1\n");
  const fs::path own = write("root/logs/notes.log", "the site's");
  Json foretold = Json::parse(cairn_says(*this, {"gc", "--sources", "--logs", "--dry-run", "--json"}));
  EXPECT_EQ(foretold["sources"]["paths"], Json({source_of("old").string()}));
  EXPECT_EQ(foretold["sources"]["bytes"], fs::file_size(source_of("old")));
  EXPECT_GT(foretold["bytes"], foretold["sources"]["bytes"].get<Bytes>() + foretold["logs"]["bytes"].get<Bytes>());
  EXPECT_EQ(logs_of("tool").size(), 1U);

  foretold["dry_run"] = false;
  EXPECT_EQ(Json::parse(cairn_says(*this, {"gc", "--sources", "--logs", "--json"})), foretold);
  EXPECT_THAT(followed_by(logs_of("tool"), logs_of("old")), IsEmpty());
  EXPECT_THAT(list_directory(path("root/logs/slurm")), IsEmpty());
  EXPECT_EQ(logs_of("app").size(), 1U);
  EXPECT_TRUE(fs::exists(own));
  EXPECT_EQ(cairn_says(*this, {"gc", "--sources", "--logs"}), "nothing to remove");
}

TEST_F(Housekeeping, AQueuedInstallKeepsItsSourcesAndLogs) {
  cairn_says(*this, {"plan", "old", "--lock", "old.lock"});
  const fs::path lock = write("root/logs/slurm/cairn-0123abcd/plan.lock", read_file(path("old.lock")));
  pin_for(std::chrono::hours(1), Store({.root = path("root")}), parse_lock(read_file(lock), lock), "cairn-0123abcd");
  EXPECT_THAT(cairn({"gc", "--sources", "--logs"}).err,
              HasSubstr("no source is removed, since an install is running or queued"));
  EXPECT_TRUE(fs::exists(source_of("old")) && fs::exists(lock));
  EXPECT_EQ(logs_of("old").size(), 1U);
}

TEST_F(Housekeeping, AnUnreadablePlanKeepsEverySource) {
  const fs::path plan = plan_file_of(location_of(*this, "app"));
  fs::remove(plan);
  EXPECT_THAT(cairn({"gc", "--sources"}).err, HasSubstr("no source is removed, since the plan of app@1.0"));
  EXPECT_TRUE(fs::exists(source_of("app")) && fs::exists(source_of("old")));
}

}  // namespace
}  // namespace cairn
