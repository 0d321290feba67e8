#include "spec/version_set.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cairn {
namespace {

constexpr const char* key_past_every_version = "\x7f";

}  // namespace

VersionSet::Interval VersionSet::parse_interval(std::string_view text) {
  if (text.starts_with('=')) return exactly(Version::parse(text.substr(1))).intervals_.front();

  const size_t colon = text.find(':');
  const bool is_range = colon != std::string_view::npos;
  const std::string_view first = text.substr(0, colon);
  const std::string_view last = is_range ? text.substr(colon + 1) : first;
  Interval interval{{}, {key_past_every_version, {}}};
  if (!is_range || !first.empty()) {
    const Version version = Version::parse(first);
    interval.low = {version.key_, version};
  }
  if (!last.empty()) {
    const Version version = Version::parse(last);
    interval.high = {version.key_past_series(), version};
  }
  if (interval.low.key >= interval.high.key) {
    throw malformed("the range {} is empty", text).with_hint(fmt::format("did you mean {}:{}?", last, first));
  }
  return interval;
}

VersionSet VersionSet::parse(std::string_view text) {
  std::vector<Interval> intervals;
  for (const std::string& piece : split(text, ",")) intervals.push_back(parse_interval(trim(piece)));
  if (intervals.empty()) throw malformed("'{}' names no version", text);
  std::ranges::stable_sort(intervals, {}, [](const Interval& interval) { return interval.low.key; });

  VersionSet set;
  for (Interval& next : intervals) {
    if (set.intervals_.empty() || set.intervals_.back().high.key < next.low.key) {
      set.intervals_.push_back(std::move(next));
    } else if (set.intervals_.back().high.key < next.high.key) {
      set.intervals_.back().high = std::move(next.high);
    }
  }
  const Interval& first = set.intervals_.front();
  return first.low.key.empty() && first.high.key == key_past_every_version ? VersionSet() : set;
}

VersionSet VersionSet::exactly(const Version& version) {
  VersionSet set;
  set.intervals_.push_back({{version.key_, version}, {version.key_ + '\0', version}});
  return set;
}

bool VersionSet::contains(const Version& version) const {
  return is_any() || std::ranges::any_of(intervals_, [&](const Interval& interval) {
           return interval.low.key <= version.key_ && version.key_ < interval.high.key;
         });
}

bool VersionSet::intersects(const VersionSet& other) const {
  for (const Interval& ours : intervals_) {
    for (const Interval& theirs : other.intervals_) {
      if (ours.low.key < theirs.high.key && theirs.low.key < ours.high.key) return true;
    }
  }
  return is_any() || other.is_any();
}

std::optional<Version> VersionSet::single() const {
  if (intervals_.size() != 1 || intervals_.front().low.version != intervals_.front().high.version) return std::nullopt;
  return intervals_.front().low.version;
}

std::string VersionSet::Interval::str() const {
  if (high.key == low.key + '\0') return "=" + low.version.str();
  return low.version == high.version ? low.version.str() : low.version.str() + ":" + high.version.str();
}

std::string VersionSet::str() const { return is_any() ? ":" : join(texts_of(intervals_, &Interval::str), ","); }

}  // namespace cairn
