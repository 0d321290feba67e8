#include "spec/version.hpp"

#include <gtest/gtest.h>

#include "spec/version_set.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

const Strings rising_versions = split(
    "alpha xyz 0 0.9 1 1.0 1.2alpha 1.2beta2 1.2rc1 1.2rc9 1.2rc10 1.2 1.2a 1.2ab 1.2.0 1.2.9 1.2.10 1.2.develop "
    "1.9 1.10 2.6.5 2.6.5-36 2.6.6 10 20240101000000000000000 stable trunk head master main develop",
    " ");

std::string versions_in(std::string_view set) {
  Strings members = rising_versions;
  std::erase_if(members, [&](const auto& text) { return !VersionSet::parse(set).contains(Version::parse(text)); });
  return join(members, " ");
}

TEST(Version, OrdersAsSpackDoes) {
  for (size_t i = 0; i < rising_versions.size(); ++i) {
    for (size_t j = 0; j < rising_versions.size(); ++j) {
      EXPECT_TRUE((Version::parse(rising_versions[i]) <=> Version::parse(rising_versions[j])) == (i <=> j))
          << rising_versions[i] << " and " << rising_versions[j];
    }
  }
}

TEST(Version, IgnoresTheKindOfSeparatorAndLeadingZeros) {
  EXPECT_TRUE(Version::parse("1.02-3") == Version::parse("1_2.3"));
  EXPECT_EQ(Version::parse("1.02-3").str(), "1.02-3");
}

TEST(Version, RefusesWhatIsNotOne) {
  for (const std::string text : {"", "1.", ".1", "1..2", "1 2", "1+dfsg"}) {
    EXPECT_EQ(error_from([&] { Version::parse(text); }),
              "error: '" + text +
                  "' is not a version\n"
                  "hint: a version is numbers and words joined by '.', '-' or '_', such as 1.13.1 or 2.6.5-36");
  }
}

TEST(VersionSet, AVersionStandsForItsSeries) {
  EXPECT_EQ(versions_in("1.2"), "1.2 1.2a 1.2ab 1.2.0 1.2.9 1.2.10 1.2.develop");
  EXPECT_EQ(versions_in("2.6.5"), "2.6.5 2.6.5-36");
  EXPECT_EQ(versions_in("1.2rc9"), "1.2rc9");
  EXPECT_EQ(versions_in("=2.6.5"), "2.6.5");
}

TEST(VersionSet, RangesIncludeBothEnds) {
  EXPECT_EQ(versions_in("1.2.9:1.9,10"), "1.2.9 1.2.10 1.2.develop 1.9 10");
  EXPECT_EQ(versions_in(":0"), "alpha xyz 0 0.9");
  EXPECT_EQ(versions_in("master:"), "master main develop");
  EXPECT_EQ(versions_in("1.9:1"), "1.9 1.10");
}

TEST(VersionSet, SortsAndMerges) {
  EXPECT_EQ(VersionSet::parse("1.6,1.3:1.5,1.2:1.4,=1.2,=2").str(), "1.2:1.5,1.6,=2");
  EXPECT_TRUE(VersionSet::parse(":2,1:").is_any());
}

TEST(VersionSet, AgreesWithItsMembersOnEveryPairOfRanges) {
  Strings ranges = {"=1.2", "=1.2.9", "1", "1.2", "1.2.9", "2.6.5-36", "1.0:1.2.0", "1.2.10:2", "1.2rc1:1.2rc9"};
  for (const char* end : {"1", "1.2", "1.2.9", "2.6.5"}) {
    ranges.push_back(std::string(":") + end);
    ranges.push_back(end + std::string(":"));
  }
  for (const std::string& first : ranges) {
    for (const std::string& second : ranges) {
      const auto a = VersionSet::parse(first);
      const auto b = VersionSet::parse(second);
      const auto either = VersionSet::parse(VersionSet::parse(join(Strings{first, second}, ",")).str());
      bool shared = false;
      for (const std::string& text : rising_versions) {
        const Version version = Version::parse(text);
        shared = shared || (a.contains(version) && b.contains(version));
        EXPECT_EQ(either.contains(version), a.contains(version) || b.contains(version)) << first << "," << second;
      }
      EXPECT_EQ(a.intersects(b), shared) << first << " and " << second;
    }
  }
}

TEST(VersionSet, KnowsWhenItNamesOneVersion) {
  EXPECT_EQ(VersionSet::parse("4.7").single().value_or(Version()).str(), "4.7");
  EXPECT_EQ(VersionSet::parse("=4.7").single().value_or(Version()).str(), "4.7");
  for (const char* text : {":", "4:", ":4", "4:5", "4,5"}) EXPECT_FALSE(VersionSet::parse(text).single()) << text;
}

}  // namespace
}  // namespace cairn
