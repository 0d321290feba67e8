#include <regex>

#include <gtest/gtest.h>

#include "cli/command.hpp"
#include "support/workspace.hpp"

namespace cairn {
namespace {

Paths manual_pages() {
  Paths pages = list_directory(source_directory() / "docs");
  pages.push_back(source_directory() / "README.md");
  return pages;
}

/// The `$ ` lines of a page's console blocks.
Strings console_examples(const fs::path& page) {
  Strings commands;
  bool in_console = false;
  for (const std::string& line : lines_of(read_file(page))) {
    if (line.starts_with("```")) in_console = line == "```console";
    if (in_console && line.starts_with("$ ")) commands.push_back(line.substr(2));
  }
  return commands;
}

}  // namespace

TEST(Manual, ConsoleExamplesSucceed) {
  size_t count = 0;
  for (const fs::path& page : manual_pages()) {
    Workspace workspace;
    workspace.environment["PATH"].insert(0, cairn_program().parent_path().string() + ":");
    for (const std::string& command : console_examples(page)) {
      const Result result = workspace.run({"sh", "-c", command});
      EXPECT_EQ(result.status, 0) << page << ": " << command << "\n" << result.err;
      ++count;
    }
  }
  EXPECT_GT(count, 0);
}

TEST(Manual, LinksLeadToFiles) {
  const std::regex link(R"(\]\(([^):#]+)(#[^)]*)?\))");
  for (const fs::path& page : manual_pages()) {
    const std::string text = read_file(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link); match != std::sregex_iterator(); ++match) {
      EXPECT_TRUE(fs::exists(page.parent_path() / match->str(1))) << page << " links to " << match->str(1);
    }
  }
}

TEST(Manual, EveryCommandHasAnExampleAndAnEntry) {
  const std::string page = read_file(source_directory() / "docs/commands.md");
  const Workspace workspace;
  const std::string overview = workspace.cairn({"--help"}).out;
  for (const auto& command : all_commands()) {
    const std::string name = command->about().name;
    if (!contains(overview, "\n  " + name + " ")) continue;
    const std::string help = workspace.cairn({name, "--help"}).out;
    EXPECT_TRUE(contains(help.substr(help.find("Example:")), "cairn " + name)) << name;
    EXPECT_TRUE(contains(page, "| `" + name)) << name;
  }
}

}  // namespace cairn
