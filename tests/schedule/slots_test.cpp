#include "schedule/slots.hpp"

#include <gtest/gtest.h>

namespace cairn {
namespace {

/// Each grant that is due, as `seat 1` or `offer 1`.
std::string grants_at(Slots& slots, double now) {
  std::string text;
  while (const auto grant = slots.grant(now)) {
    text += (text.empty() ? "" : ", ") + std::string(grant->is_first ? "seat " : "offer ") + std::to_string(grant->id);
  }
  return text;
}

}  // namespace

TEST(Slots, SeatsGoToTheLongestPathsFirst) {
  Slots slots(2);
  for (const int id : {1, 2, 3}) slots.join(id, {.priority = id == 2 ? 0.0 : id});
  EXPECT_EQ(grants_at(slots, 0), "seat 3, seat 1");
  slots.leave(3);
  EXPECT_EQ(grants_at(slots, 0), "seat 2");
}

TEST(Slots, AnOfferThatLiesUnusedGoesToAnotherPackage) {
  Slots slots(2);
  slots.join(1, {.priority = 9});
  EXPECT_EQ(grants_at(slots, 0), "seat 1");
  slots.set_parallel(1, true);
  EXPECT_EQ(grants_at(slots, 0), "offer 1");
  EXPECT_FALSE(slots.should_withdraw(1, 5));

  slots.join(2, {.priority = 1});
  ASSERT_TRUE(slots.should_withdraw(1, 5));
  slots.offer_withdrawn(1, 5);
  EXPECT_EQ(grants_at(slots, 5), "seat 2");
}

TEST(Slots, AReturnedSlotGoesToTheLongerPath) {
  Slots slots(3);
  slots.join(1, {.priority = 9});
  slots.join(2, {.priority = 1});
  grants_at(slots, 0);
  slots.set_parallel(2, true);
  EXPECT_EQ(grants_at(slots, 0), "offer 2");
  slots.offer_taken(2);
  slots.set_parallel(1, true);
  slots.given_back(2, 1);
  EXPECT_EQ(grants_at(slots, 1), "offer 1");
}

TEST(Slots, SlotsLostWithKilledJobsComeBack) {
  Slots slots(2);
  slots.join(1, {});
  grants_at(slots, 0);
  slots.set_parallel(1, true);
  grants_at(slots, 0);
  slots.offer_taken(1);
  slots.join(2, {});
  EXPECT_EQ(grants_at(slots, 0), "");
  slots.set_parallel(1, false);
  EXPECT_EQ(grants_at(slots, 0), "seat 2");
}

TEST(Slots, ARetryWaitsUntilItsNeighboursAreFew) {
  Slots slots(4);
  slots.join(1, {});
  grants_at(slots, 0);
  slots.join(2, {.pool_limit = 1});
  EXPECT_EQ(grants_at(slots, 0), "");
  slots.leave(1);
  slots.join(3, {});
  EXPECT_EQ(grants_at(slots, 0), "seat 2");
}

}  // namespace cairn
