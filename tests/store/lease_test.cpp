#include <atomic>
#include <csignal>
#include <thread>

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/pin.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

class Leases : public testing::Test {
 protected:
  Leases() { store_.open_for_writing(); }

  /// Who holds `key`, or "nobody".
  std::string holder_of(const std::string& key) const {
    const auto outcome = Lease::try_take(store_, key);
    return std::holds_alternative<Holder>(outcome) ? std::get<Holder>(outcome).str() : "nobody";
  }

  static void age(const fs::path& file, std::chrono::seconds by) {
    fs::last_write_time(file, fs::last_write_time(file) - by);
  }

  const Holder remote_{"ada", "login2", 4711, "another boot", "1"};
  const Report ignore_ = [](const Event&) {};
  Workspace workspace_;
  Store store_{{.root = workspace_.path("root")}};
};

TEST_F(Leases, ExcludeUntilDroppedAndLeaveNothing) {
  {
    const Lease lease = Lease::take(store_, "a", ignore_);
    EXPECT_EQ(holder_of("a"), Holder::self().str());
    EXPECT_EQ(holder_of("b"), "nobody");
  }
  EXPECT_EQ(holder_of("a"), "nobody");
  EXPECT_EQ(list_directory(store_.locks()), Paths{});
}

TEST_F(Leases, AKilledHolderIsRecoveredAtOnceEvenAsAZombie) {
  const pid_t child = fork();
  if (child == 0) {
    write_file(store_.locks() / "a/claim", Claim{Holder::self()}.text());
    raise(SIGKILL);
  }
  siginfo_t info{};
  ASSERT_EQ(waitid(P_PID, child, &info, WEXITED | WNOWAIT), 0);
  ASSERT_TRUE(fs::exists(store_.locks() / "a/claim"));
  EXPECT_EQ(holder_of("a"), "nobody");
  waitpid(child, nullptr, 0);
}

TEST_F(Leases, AReusedProcessNumberHoldsNothing) {
  Holder earlier = Holder::self();
  earlier.started += "0";
  earlier.started.insert(0, "1");
  write_file(store_.locks() / "a/claim", Claim{earlier}.text());
  EXPECT_EQ(holder_of("a"), "nobody");
}

TEST_F(Leases, AnotherHostsLeaseLapsesByAge) {
  const fs::path claim = workspace_.write("root/locks/a/claim", Claim{remote_}.text());
  age(claim, lease_lifetime / 2);
  EXPECT_EQ(holder_of("a"), "process 4711 of ada on login2");
  age(claim, lease_lifetime);
  EXPECT_EQ(holder_of("a"), "nobody");
}

TEST_F(Leases, AClaimThatAPowerCutEmptiedLapsesByAge) {
  const fs::path claim = workspace_.write("root/locks/a/claim", "");
  EXPECT_EQ(holder_of("a"), "an unknown process");
  age(claim, 2 * lease_lifetime);
  EXPECT_EQ(holder_of("a"), "nobody");
}

TEST_F(Leases, AWaiterNamesTheHolderAndCanBeStopped) {
  workspace_.write("root/locks/a/claim", Claim{remote_}.text());
  std::stop_source stop;
  std::string heard;
  const Report report = [&](const Event& event) {
    heard = event.text;
    stop.request_stop();
  };
  EXPECT_EQ(error_from([&] { Lease::take(store_, "a", report, stop.get_token()); }),
            "error: stopped while waiting for process 4711 of ada on login2");
  EXPECT_EQ(heard, "waiting for process 4711 of ada on login2, which holds " + (store_.locks() / "a").string());
}

TEST_F(Leases, AHolderLearnsThatItsLeaseWasBroken) {
  const Lease lease = Lease::take(store_, "a", ignore_);
  lease.confirm();
  remove_tree(store_.locks() / "a");
  EXPECT_EQ(error_from([&] { lease.confirm(); }),
            fmt::format("error: the lease {}/a lapsed while this process stood still\nhint: run the same command again",
                        store_.locks().string()));
}

TEST_F(Leases, ContendersForALapsedLeaseNeverHoldItTogether) {
  std::atomic<int> inside = 0;
  std::atomic<int> overlaps = 0;
  std::atomic<int> entries = 0;
  for (int round = 0; round < 10; ++round) {
    age(workspace_.write("root/locks/a/claim", Claim{remote_}.text()), 2 * lease_lifetime);
    std::vector<std::jthread> contenders;
    while (contenders.size() < 8) {
      contenders.emplace_back([&] {
        const auto outcome = Lease::try_take(store_, "a");
        if (!std::holds_alternative<Lease>(outcome)) return;
        ++entries;
        if (++inside > 1) ++overlaps;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        --inside;
      });
    }
  }
  EXPECT_GE(entries, 10);
  EXPECT_EQ(overlaps, 0);
}

TEST_F(Leases, APinLastsAsLongAsItsOwnerOrItsTerm) {
  const auto pinned = [&] { return pinned_hashes(store_, take_removal_lease(store_, ignore_)).size(); };
  const Plan plan{.nodes = {{.hash = "aaa"}, {.hash = "bbb"}}};
  {
    const Pin pin(store_, plan, ignore_);
    EXPECT_EQ(pinned(), 2U);
  }
  EXPECT_EQ(pinned(), 0U);
  pin_for(std::chrono::hours(1), store_, plan, "cairn-0123abcd");
  age(workspace_.path("root/pins/cairn-0123abcd"), std::chrono::minutes(30));
  EXPECT_EQ(pinned(), 2U);
  age(workspace_.path("root/pins/cairn-0123abcd"), std::chrono::minutes(31));
  EXPECT_EQ(pinned(), 0U);
}

TEST_F(Leases, ANewPinWaitsForARemoval) {
  const Lease removal = take_removal_lease(store_, ignore_);
  std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(error_from([&] { Pin(store_, {}, ignore_, stop.get_token()); }),
            "error: stopped while waiting for " + Holder::self().str());
}

}  // namespace
}  // namespace cairn
