#include "schedule/slots.hpp"

#include <algorithm>

namespace cairn {

bool Slots::Holder::may_want(double now) const {
  return held == 0 || (parallel && !offered_at && held < claim.limit && now >= rests_until);
}

void Slots::join(Id id, const Claim& claim) { holders_[id] = {claim}; }

void Slots::leave(Id id) { holders_.erase(id); }

void Slots::set_parallel(Id id, bool parallel) {
  Holder& holder = holders_.at(id);
  holder = {holder.claim, 1, parallel};
}

std::optional<Slots::Grant> Slots::grant(double now) {
  int capacity = count_;
  int held = 0;
  std::pair<const Id, Holder>* best = nullptr;
  for (auto& entry : holders_) {
    const Holder& holder = entry.second;
    capacity = std::min(capacity, holder.claim.pool_limit);
    held += holder.held;
    if (holder.may_want(now) && (!best || holder.claim.priority > best->second.claim.priority)) best = &entry;
  }
  if (!best || held >= capacity) return std::nullopt;
  const bool is_first = best->second.held++ == 0;
  if (!is_first) best->second.offered_at = now;
  return Grant{best->first, is_first};
}

void Slots::offer_taken(Id id) { holders_.at(id).offered_at.reset(); }

void Slots::given_back(Id id, int count) {
  Holder& holder = holders_.at(id);
  holder.held = std::max(holder.offered_at ? 2 : 1, holder.held - count);
  holder.rests_until = 0;  // A job that has ended may have made others ready.
}

bool Slots::has_offer(Id id) const { return holders_.contains(id) && holders_.at(id).offered_at; }

bool Slots::should_withdraw(Id id, double now) const {
  return has_offer(id) && now - *holders_.at(id).offered_at >= patience &&
         std::ranges::any_of(holders_, [&](const auto& entry) { return entry.second.may_want(now); });
}

void Slots::offer_withdrawn(Id id, double now) {
  Holder& holder = holders_.at(id);
  --holder.held;
  holder.offered_at.reset();
  holder.rests_until = now + rest;
}

}  // namespace cairn
