#include <gtest/gtest.h>

#include "support/builds.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

/// tests/fixtures/format-1 is what the first release wrote for `app`, which needs and loads `base`. It is never
/// regenerated: every later release has to open it as it stands, with no recipes and no sources.
class FormatOne : public testing::Test {
 protected:
  FormatOne() {
    fs::copy(source_directory() / "tests/fixtures/format-1", workspace_.path(),
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }

  std::string refusal_once_newer(const fs::path& file, const Strings& arguments) const {
    const std::string text = read_file(file);
    write_file(file, replace_all(text, "\"format\": 1", "\"format\": 9"));
    const Result result = workspace_.cairn(arguments);
    write_file(file, text);
    EXPECT_EQ(result.status, 1);
    return result.err;
  }

  Workspace workspace_;
};

TEST_F(FormatOne, ItsRootCanBeUsedAndChanged) {
  EXPECT_EQ(listed(workspace_), (Strings{"app@1.0", "base@1.0"}));
  EXPECT_EQ(flaws_of_root(workspace_.path("root")), Strings{});
  EXPECT_EQ(cairn_says(workspace_, {"run", "app", "^base+fast", "--", "printenv", "APP_TARGETS"}), "gfx90a");
  EXPECT_EQ(workspace_.run({"root/stacks/app/bin/app"}).out, "app 1.0\n");
  EXPECT_EQ(cairn_says(workspace_, {"gc"}), "nothing to remove");
  cairn_says(workspace_, {"uninstall", "app"});
  EXPECT_EQ(listed(workspace_, "stacks"), Strings{"base@1.0"});
}

TEST_F(FormatOne, ItsLockFileInstallsFromItsSignedCache) {
  const std::string module = module_of(workspace_, "app");
  remove_tree(workspace_.path("root"));
  cairn_says(workspace_, {"key", "trust", "site.key.pub"});
  cairn_says(workspace_, {"install", "--lock", "app.lock", "--cache", "cache"});
  EXPECT_EQ(module_of(workspace_, "app"), module);
  EXPECT_EQ(cairn_says(workspace_, {"test", "app"}),
            "passed   app/greeting\n  | app 1.0\n1 passed, 0 skipped for lack of a GPU, 0 failed");
}

TEST_F(FormatOne, ANewerFormatIsRefusedByName) {
  const fs::path stack = cairn_says(workspace_, {"location", "--stack", "app"});
  const std::map<fs::path, Strings> readers = {
      {workspace_.path("root/format.json"), {"list"}},
      {location_of(workspace_, "app") / ".cairn/manifest.json", {"gc"}},
      {stack / ".cairn/stack.json", {"gc"}},
      {workspace_.path("app.lock"), {"plan", "--lock", workspace_.path("app.lock")}}};
  for (const auto& [file, arguments] : readers) {
    EXPECT_EQ(refusal_once_newer(file, arguments),
              fmt::format("error: {}: format 9 is newer than this cairn, which reads up to format {}\n"
                          "hint: use the release of cairn that wrote it, or a later one\n",
                          file.string(), file.extension() == ".lock" ? 3 : 1));
  }
  EXPECT_EQ(listed(workspace_), (Strings{"app@1.0", "base@1.0"}));
}

}  // namespace
}  // namespace cairn
