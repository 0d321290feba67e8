#include <algorithm>
#include <cerrno>
#include <csignal>
#include <future>
#include <random>

#include <gtest/gtest.h>
#include <unistd.h>

#include "base/json.hpp"
#include "site/site.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

/// Two versions of `app` over `base`, which needs `maker` to build. tests/support/faults.c strikes at cairn.
class Faults : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_has("cc")) GTEST_SKIP() << "needs a C compiler";
    const fs::path source = source_directory() / "tests/support/faults.c";
    const Result built = workspace_.run({"cc", "-shared", "-fPIC", source, "-o", "faults.so", "-ldl"});
    ASSERT_EQ(built.status, 0) << built.err;
    greeting_package(workspace_, "maker");
    greeting_package(workspace_, "base", R"(depends = [{ spec = "maker", kind = "build" }])");
    greeting_package(workspace_, "app", R"(depends = ["base"])", "2.0");
    const std::string recipe = read_file(workspace_.path("repo/app/recipe.toml"));
    greeting_package(workspace_, "app", R"(depends = ["base"])", "1.0");
    workspace_.write("repo/app/recipe.toml",
                     read_file(workspace_.path("repo/app/recipe.toml")) + recipe.substr(recipe.find("[[versions]]")));
    config_ = no_sandbox_config(workspace_);
  }

  Result struck(const Strings& faults, const Strings& arguments) const {
    Strings argv = {"env", "LD_PRELOAD=" + workspace_.path("faults.so").string(),
                    "ASAN_OPTIONS=verify_asan_link_order=0"};
    argv.insert(argv.end(), faults.begin(), faults.end());
    argv.insert(argv.end(),
                {cairn_program(), "--root", root_, "--stage", "stage", "--repo", "repo", "--config", config_});
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    return workspace_.run(argv);
  }

  /// Runs a command that has to succeed, and gives its calls.
  Strings calls_of(const Strings& arguments) const {
    const Result result = struck({"FAULT_LOG=calls"}, arguments);
    if (result.status != 0) throw failure("cairn {}: {}", join(arguments, " "), result.err);
    return split(read_file(workspace_.path("calls")), "\n");
  }

  bool holds(const std::string& part) const {
    return std::ranges::any_of(list_directory(root_ / "store"), [&](const fs::path& prefix) {
      return prefix.native().ends_with(part) && fs::exists(prefix / ".cairn/manifest.json");
    });
  }

  /// A draft that names nobody yet may be a living process's, so gc spares it while it is young.
  bool age_drafts() const {
    const Result aged = workspace_.run({"find", "root/locks", "root/pins", "-path", "root/*/.*", "-print", "-exec",
                                        "touch", "-d", "1 hour ago", "{}", "+"});
    return !aged.out.empty();
  }

  /// Drafts, leases and prefixes without a manifest.
  Strings litter() const {
    Strings found;
    for (const char* directory : {"store", "stacks", "modules", "locks", "pins"}) {
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_ / directory)) {
        const fs::path parent = entry.path().parent_path().filename();
        const bool unfinished = parent == "store" && !fs::exists(entry.path() / ".cairn/manifest.json");
        if (unfinished || parent == "pins" || entry.path().extension() == ".tmp" ||
            (parent == "locks" && !fs::is_empty(entry))) {
          found.push_back(entry.path());
        }
      }
    }
    return found;
  }

  Workspace workspace_;
  fs::path root_ = workspace_.path("root");
  std::string config_;
};

TEST_F(Faults, AKillAtAnyPointLeavesAWholeRootThatTheNextRunFinishes) {
  const std::string asked = value_of(current_environment(), "CAIRN_TEST_KILLS");
  const int wanted = asked.empty() ? 500 : std::stoi(asked);
  greeting_package(workspace_, "loaded", R"(depends = ["base"])");
  calls_of({"install", "app@1.0", "loaded"});
  const fs::path loaded = root_ / "stacks" / fs::read_symlink(root_ / "stacks/loaded");

  // Each command of the round has work to do in the state that the one before leaves.
  const std::vector<Strings> round = {{"install", "app@2.0", "maker"},
                                      {"push", "app@2.0", "--to", "cache", "--unsigned"},
                                      {"switch", "app@1.0"},
                                      {"switch", "app@2.0"},
                                      {"uninstall", "app@2.0"},
                                      {"uninstall", "STACK"},
                                      {"gc"}};
  std::mt19937 random(1);  // NOLINT: a fixed seed is the point.
  std::vector<size_t> lengths(round.size());
  for (int kills = 0, step = 0; kills < wanted; ++step) {
    Strings command = round[step % round.size()];
    size_t& length = lengths[step % round.size()];
    if (command[0] == "push") remove_tree(workspace_.path("cache"));
    if (command.back() == "STACK")
      command.back() = "/" + fs::read_symlink(root_ / "stacks/maker").string().substr(0, 20);
    const auto is_done = [&](const Result& result) {
      return result.status == 0 || (command[0] == "uninstall" && contains(result.err, "nothing installed"));
    };
    if (length == 0) {
      length = calls_of(command).size();
      continue;
    }

    // A run that is itself recovering is killed too, until one gets through.
    for (int attempt = 0;; ++attempt) {
      const size_t point = attempt < 3 ? 1 + random() % length : 0;
      SCOPED_TRACE(fmt::format("step {}: {}, killed at call {}", step, join(command, " "), point));
      const Result result = struck({fmt::format("FAULT_KILL_AT={}", point)}, command);
      ASSERT_EQ(flaws_of_root(root_), Strings{});
      ASSERT_EQ(read_file(loaded / "bin/base"), "#!/bin/sh\necho base 1.0\n");
      ASSERT_TRUE(fs::exists(root_ / "stacks/app/bin/app"));
      if (is_done(result)) break;
      ASSERT_EQ(result.status, 128 + SIGKILL) << result.err;
      ++kills;
    }
    if (command[0] == "install") {
      ASSERT_TRUE(holds("app-2.0") && holds("maker-1.0"));
    }
    if (command[0] == "switch") {
      ASSERT_EQ(read_file(root_ / "stacks/app/bin/app"), "#!/bin/sh\necho " + replace_all(command[1], "@", " ") + "\n");
    }
    if (command[0] == "gc") {
      ASSERT_FALSE(holds("app-2.0") || holds("maker-1.0"));
      if (age_drafts()) calls_of({"gc"});
      ASSERT_EQ(litter(), Strings{});
    }
    if (command[0] == "push" && step % 4 == 0) {
      const Result restored =
          workspace_.run({cairn_program(), "--root", "other", "--repo", "repo", "--stage", "stage", "--config", config_,
                          "--cache", "cache", "install", "--unsigned", "app@2.0"});
      ASSERT_EQ(occurrences(restored.err, "restored from a cache"), 2U) << restored.err;
      remove_tree(workspace_.path("other"));
    }
  }
}

TEST_F(Faults, DataIsSyncedBeforeTheRenameThatPublishesIt) {
  const Strings calls = calls_of({"install", "maker"});
  const auto when = [&](const std::string& pattern) {
    const auto call = std::ranges::find_if(calls, [&](const std::string& line) { return glob_matches(pattern, line); });
    EXPECT_NE(call, calls.end()) << pattern;
    return call - calls.begin();
  };
  const auto commit = when("rename */manifest.json");
  for (const char* part :
       {"", "/bin", "/bin/maker", "/.cairn", "/.cairn/plan.json", "/.cairn/files.json", "/.cairn/.manifest*"}) {
    EXPECT_LT(when(std::string("sync */store/*-maker-1.0") + part), commit) << part;
  }
  const auto publication = when("rename */stacks/*-maker-1.0");
  for (const char* part : {"", "/bin", "/.cairn/stack.json"}) {
    EXPECT_LT(when(std::string("sync */stacks/.*-maker-1.0.*.tmp") + part), publication) << part;
  }
  EXPECT_LT(publication, when("rename */modules/lua/maker/1.0-*"));
  EXPECT_LT(when("sync */modules/lua/maker/.1.0-*"), when("rename */modules/lua/maker/1.0-*"));
}

TEST_F(Faults, EightInstallsAndAGcRaceWithoutLocks) {
  std::vector<std::future<Result>> installs;
  while (installs.size() < 8) {
    const std::string spec = installs.size() % 2 ? "app@1.0" : "app@2.0";
    installs.push_back(std::async(std::launch::async, [this, spec] { return struck({}, {"install", spec, "maker"}); }));
  }
  std::string log;
  for (std::future<Result>& install : installs) {
    do {
      const Result collected = struck({}, {"gc"});
      EXPECT_EQ(collected.status, 0) << collected.err;
      EXPECT_EQ(collected.out, "nothing to remove\n");
    } while (install.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready);
    const Result result = install.get();
    EXPECT_EQ(result.status, 0) << result.err;
    log += result.err;
  }
  EXPECT_EQ(occurrences(log, "built in"), 4U) << log;
  EXPECT_EQ(listed(workspace_), (Strings{"app@1.0", "app@2.0", "base@1.0", "maker@1.0"}));
  EXPECT_EQ(listed(workspace_, "stacks"), (Strings{"app@1.0", "app@2.0", "maker@1.0"}));
  EXPECT_EQ(flaws_of_root(root_), Strings{});
  EXPECT_EQ(litter(), Strings{});
}

TEST_F(Faults, AFullDiskOrQuotaGivesAClearErrorAndLosesNothing) {
  calls_of({"install", "app@1.0"});
  const size_t length = calls_of({"install", "app@2.0"}).size();
  std::mt19937 random(1);  // NOLINT: a fixed seed is the point.
  int failures = 0;
  for (size_t point = 1; point < length; point += 1 + random() % 12) {
    if (holds("app-2.0")) calls_of({"uninstall", "app@2.0"});
    const int cause = failures % 2 ? EDQUOT : ENOSPC;
    const Result result = struck(
        {fmt::format("FAULT_FULL_AT={}", point), fmt::format("FAULT_ERRNO={}", cause), "FAULT_UNDER=" + root_.string()},
        {"install", "app@2.0"});
    SCOPED_TRACE(fmt::format("full from call {}: {}", point, result.err));
    ASSERT_EQ(flaws_of_root(root_), Strings{});
    ASSERT_TRUE(holds("app-1.0"));
    if (result.status == 0) continue;
    ++failures;
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(contains(result.err, std::generic_category().message(cause)));
    EXPECT_TRUE(result.err.ends_with("hint: free some space or raise the quota, then run the same command again\n"));
  }
  EXPECT_GT(failures, 10);
  calls_of({"install", "app@2.0"});
  EXPECT_EQ(cairn_says(workspace_, {"run", "app", "--", "app"}), "app 2.0");
}

TEST_F(Faults, AFullRootCanStillBeEmptied) {
  if (!host_has_sandbox()) GTEST_SKIP() << "needs bubblewrap for a small file system";
  const std::string script = fmt::format(R"(
    cairn() {{ {} --root root --stage stage --repo repo --config unsealed.toml "$@"; }}
    cairn install app@1.0 >/dev/null && cairn install app@2.0 >/dev/null || exit
    cat /dev/zero >root/filler
    cairn uninstall app@2.0 >/dev/null && cairn run app -- app)",
                                         shell_quote(cairn_program().string()));
  make_directories(root_);
  const Result result =
      workspace_.run({"bwrap", "--dev-bind", "/", "/", "--size", "4000000", "--tmpfs", root_, "sh", "-c", script});
  if (contains(result.err, "Unknown option --size")) GTEST_SKIP() << "needs bubblewrap 0.7";
  EXPECT_TRUE(contains(result.err, "No space left on device")) << result.err;
  EXPECT_EQ(result.out, "app 1.0\n") << result.err;
}

TEST_F(Faults, AReadOnlyRootCanBeUsedAndRefusesChanges) {
  if (!host_has_sandbox()) GTEST_SKIP() << "needs bubblewrap for a read-only mount";
  calls_of({"install", "app@1.0"});
  const auto read_only = [&](const std::string& words) {
    Strings argv = {"bwrap", "--dev-bind",    "/",      "/",   "--ro-bind", root_,
                    root_,   cairn_program(), "--root", root_, "--repo",    "repo"};
    std::ranges::move(split(words, " "), back_inserter(argv));
    return workspace_.run(argv);
  };
  EXPECT_EQ(read_only("run app -- app").out, "app 1.0\n");
  for (const char* words : {"install app@2.0", "uninstall app", "gc", "switch app"}) {
    const Result result = read_only(words);
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.err,
              "error: cannot write to the root " + root_.string() +
                  ": Read-only file system\nhint: choose a root of your own with --root; 'upstreams' in its "
                  "configuration reuses this one's packages\n");
  }
}

}  // namespace
}  // namespace cairn
