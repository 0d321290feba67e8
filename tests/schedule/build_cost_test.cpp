#include "schedule/build_cost.hpp"

#include <gtest/gtest.h>

#include "support/workspace.hpp"

namespace cairn {
namespace {

class MeasuredDemand : public testing::Test {
 protected:
  MeasuredDemand() {
    node.instructions.build.system = BuildSystem::make;
    node.instructions.cost = {.cpu_seconds = 600, .serial_seconds = 60, .compile_mb = 400, .link_mb = 900};
  }

  BuildCost expected_after(const BuildCost& measured) const {
    remember_cost(node, site, measured);
    return expected_cost(node, site);
  }

  TemporaryDirectory root;
  Site site{.root = root.path()};
  Node node{.name = "slow", .version = Version::parse("1")};
};

TEST_F(MeasuredDemand, TakesItsTimeFromTheLatestBuild) {
  EXPECT_EQ(expected_after({900, 90}).cpu_seconds, 900);
  const BuildCost expected = expected_after({300, 30});
  EXPECT_EQ(expected.cpu_seconds, 300);
  EXPECT_EQ(expected.serial_seconds, 30);
}

TEST_F(MeasuredDemand, IsNotShortenedByACompilerCache) {
  site.ccache = root.path() / "ccache";
  EXPECT_EQ(expected_after({20, 10}).cpu_seconds, 600);
  EXPECT_EQ(expected_after({900, 90}).cpu_seconds, 900);
  const BuildCost expected = expected_after({20, 10});
  EXPECT_EQ(expected.cpu_seconds, 900);
  EXPECT_EQ(expected.serial_seconds, 90);
}

TEST_F(MeasuredDemand, KeepsTheLargestJobsEverSeen) {
  EXPECT_EQ(expected_after({600, 60, {700 * mebibyte, mebibyte}}).sizes.link, 900 * mebibyte);
  const BuildCost expected = expected_after({600, 60, {mebibyte, gibibyte}});
  EXPECT_EQ(expected.sizes.compile, 700 * mebibyte);
  EXPECT_EQ(expected.sizes.link, gibibyte);
}

}  // namespace
}  // namespace cairn
