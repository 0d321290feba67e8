#include <gmock/gmock.h>

#include "store/manifest.hpp"
#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

/// `app` needs `base`, and `other` stands alone.
class Damage : public testing::Test, protected Workspace {
 protected:
  Damage() {
    greeting_package(*this, "base");
    greeting_package(*this, "app", "depends = ['base']");
    greeting_package(*this, "other");
    cairn_says(*this, {"install", "app", "other"});
  }

  std::string greetings() const { return run({"sh", "-c", "root/stacks/app/bin/app; root/stacks/app/bin/base"}).out; }
  fs::path stack_record() const { return path("root/stacks/app/.cairn/stack.json"); }

  const std::string both = "app 1.0\nbase 1.0\n";
};

TEST_F(Damage, AnEmptyManifestCostsOnlyItsOwnPackageAndInstallMendsIt) {
  write_file(manifest_of(location_of(*this, "base")), "");
  EXPECT_THAT(cairn_says(*this, {"list"}), HasSubstr("(damaged: install or uninstall it)"));
  cairn_says(*this, {"uninstall", "other"});
  cairn_says(*this, {"gc"});
  EXPECT_EQ(greetings(), both);

  remove_tree(path("upstream"));
  cairn_says(*this, {"install", "app"});
  EXPECT_EQ(flaws_of_root(path("root")), Strings());
  EXPECT_THAT(cairn_says(*this, {"list"}), testing::Not(HasSubstr("damaged")));
}

TEST_F(Damage, APackageWithoutAnyReadableRecordCanBeUninstalled) {
  const fs::path prefix = location_of(*this, "other");
  for (const fs::path& record : {manifest_of(prefix), plan_file_of(prefix)}) write_file(record, "{");
  cairn_says(*this, {"uninstall", "other"});
  EXPECT_FALSE(fs::exists(prefix));
  EXPECT_EQ(flaws_of_root(path("root")), Strings());
}

TEST_F(Damage, APurgedPackageIsKeptForItsStackAndBuiltAgainIfFilesAreGone) {
  const fs::path prefix = location_of(*this, "base");
  fs::remove(manifest_of(prefix));
  cairn_says(*this, {"gc"});
  EXPECT_EQ(greetings(), both);

  fs::remove(prefix / "bin/base");
  cairn_says(*this, {"install", "app"});
  EXPECT_EQ(greetings(), both);
}

TEST_F(Damage, AStackWithoutItsRecordKeepsItsPackages) {
  for (const bool gone : {false, true}) {
    write_file(stack_record(), "");
    if (gone) fs::remove(stack_record());
    cairn_says(*this, {"gc"});
    EXPECT_EQ(greetings(), both);
    EXPECT_THAT(cairn({"env", "app"}).err, HasSubstr("is damaged or gone"));
    cairn_says(*this, {"install", "app"});
    EXPECT_EQ(flaws_of_root(path("root")), Strings());
  }
}

TEST_F(Damage, NothingIsCollectedWhileAStacksNeedsAreUnknown) {
  fs::remove(stack_record());
  fs::remove(plan_file_of(path("root/stacks/app")));
  EXPECT_THAT(cairn({"gc"}).err, HasSubstr("no package is removed"));
  EXPECT_EQ(greetings(), both);
}

TEST_F(Damage, EmptiedSmallFilesAreWrittenAgain) {
  for (const char* file : {"root/format.json", "root/stacks/.app.history.json", "root/modules/tcl/app/.version"})
    write(file, "");
  greeting_package(*this, "app", "", "2.0");
  cairn_says(*this, {"install", "app"});
  EXPECT_EQ(cairn_says(*this, {"run", "app", "--", "app"}), "app 2.0");
  EXPECT_EQ(flaws_of_root(path("root")), Strings());
}

}  // namespace
}  // namespace cairn
