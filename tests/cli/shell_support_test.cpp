#include <gmock/gmock.h>

#include "support/builds.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

/// What bash would offer for the last of `words`.
std::string bash_offers(const Workspace& workspace, const Strings& words) {
  Strings argv = {"bash", "-c",
                  R"(. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _cairn "$1"; echo -n "${COMPREPLY[*]}")",
                  source_directory() / "packaging/completion.bash", cairn_program()};
  argv.insert(argv.end(), words.begin(), words.end());
  return workspace.run(argv).out;
}

TEST(Completion, OffersCommandsOptionsAndSpecs) {
  if (!host_has("bash")) GTEST_SKIP() << "needs bash";
  const Workspace workspace;
  workspace.write("home/.config/cairn/config.toml", "repositories = ['~/../repo']\n");
  workspace.package("quux", std::string("[variants.fast]\ndefault = true\n") + built_by_make, {{"Makefile", ""}});
  EXPECT_EQ(bash_offers(workspace, {"--json", "doc"}), "doctor");
  EXPECT_EQ(bash_offers(workspace, {"targets", "--kn"}), "--known");
  EXPECT_EQ(bash_offers(workspace, {"plan", "rocm", "^quu"}), "^quux");
  EXPECT_EQ(bash_offers(workspace, {"plan", "quux~"}), "quux~fast");
  EXPECT_EQ(bash_offers(workspace, {"plan", "--root", ""}), "");
}

TEST(ManPage, DescribesEveryCommandWithoutWarnings) {
  if (!host_has("groff")) GTEST_SKIP() << "needs groff";
  const Workspace workspace;
  const std::string page = workspace.cairn({"manual"}).out;
  const Strings commands = lines_of(workspace.cairn({"complete"}).out);
  ASSERT_THAT(commands, testing::Contains("install"));
  for (const std::string& command : commands) EXPECT_THAT(page, testing::HasSubstr(".SS \\&" + command + "\n"));
  EXPECT_EQ(workspace.run({"groff", "-man", "-Tutf8", "-ww", "-z", workspace.write("cairn.1", page)}).err, "");
}

}  // namespace
}  // namespace cairn
