#pragma once

#include <limits>
#include <map>
#include <optional>

namespace cairn {

/// Decides who gets each of the `-j` slots. It does no I/O and reads no clock, so a simulation can drive it.
///
/// A package needs one slot to run at all. make never says that it could use another, so further slots are
/// offered, one at a time, and an offer that lies unused is withdrawn when someone else may want it.
class Slots {
 public:
  using Id = int;

  struct Claim {
    double priority = 0;
    int limit = std::numeric_limits<int>::max();       ///< The most slots that it may hold.
    int pool_limit = std::numeric_limits<int>::max();  ///< The most slots that all together may hold while it is here.
  };

  struct Grant {
    Id id = 0;
    bool is_first = false;
  };

  /// How long an offer stands at least, and how long one who let it lie is passed over, in seconds.
  static constexpr double patience = 0.004;
  static constexpr double rest = 0.040;

  explicit Slots(int count) : count_(count) {}

  void join(Id id, const Claim& claim);
  void leave(Id id);
  /// While serial, a package holds only its first slot; that also recovers the slots of jobs that were killed.
  void set_parallel(Id id, bool parallel);

  /// Hands out one free slot, to the highest priority that may want it.
  std::optional<Grant> grant(double now);
  void offer_taken(Id id);
  void given_back(Id id, int count);

  bool has_offer(Id id) const;
  /// Whether the offer has lain long enough, and another package could have the slot.
  bool should_withdraw(Id id, double now) const;
  void offer_withdrawn(Id id, double now);

 private:
  struct Holder {
    Claim claim;
    int held = 0;
    bool parallel = false;
    std::optional<double> offered_at;
    double rests_until = 0;

    bool may_want(double now) const;
  };

  int count_;
  std::map<Id, Holder> holders_;
};

}  // namespace cairn
