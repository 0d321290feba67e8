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

Strings blocks_in(const fs::path& page, const std::string& language) {
  if (page.filename() == "administration.md") return {};  // administration_test.cpp follows it as a whole.
  Strings blocks;
  bool inside = false;
  for (const std::string& indented : lines_of(read_file(page))) {
    const std::string line(trim(indented));
    if (line.starts_with("```")) {
      inside = line == "```" + language;
      if (inside) blocks.emplace_back();
    } else if (inside) {
      blocks.back() += (language == "yaml" ? indented : line) + "\n";
    }
  }
  return blocks;
}

/// The lines of a page's blocks that start with one of `starts`, each with its continuations.
Strings examples_in(const fs::path& page, const std::string& language, const Strings& starts) {
  Strings commands = lines_of(replace_all(join(blocks_in(page, language), ""), "\\\n", " "));
  std::erase_if(commands, [&](const std::string& line) { return !any_glob_matches(starts, line); });
  return commands;
}

/// A workspace with cairn on its PATH.
class ExampleSite : public Workspace {
 public:
  ExampleSite() { environment["PATH"].insert(0, cairn_program().parent_path().string() + ":"); }

  void expect_success(const fs::path& page, const std::string& command) const {
    const Result result = run({"sh", "-c", command});
    EXPECT_EQ(result.status, 0) << page << ": " << command << "\n" << result.err;
  }
};

}  // namespace

TEST(Manual, ConsoleExamplesSucceed) {
  size_t count = 0;
  for (const fs::path& page : manual_pages()) {
    const ExampleSite site;
    for (const std::string& line : examples_in(page, "console", {"$ *"})) {
      site.expect_success(page, line.substr(2));
      ++count;
    }
  }
  EXPECT_GT(count, 0);
}

// These would build ROCm, which tests/real does. Here a request must plan, and any other command must be well formed.
TEST(Manual, ShellExamplesAreUnderstood) {
  const std::regex building(R"(^(\./)?cairn (install|fetch) )");
  const std::regex building_option(R"( --slurm| --no-default| --(to|root|stage|mirror|cache) \S+)");
  size_t planned = 0;
  for (const fs::path& page : manual_pages()) {
    const ExampleSite site;
    site.write("cuda.toml", "");
    site.write("stack.toml", "specs = ['zlib']");
    site.expect_success(page, "cairn plan zlib --lock site.lock");
    for (const std::string& line : examples_in(page, "sh", {"cairn *", "./cairn *"})) {
      if (std::regex_search(line, building)) {
        site.expect_success(page,
                            std::regex_replace(std::regex_replace(line, building_option, ""), building, "cairn plan "));
        ++planned;
      } else {
        const Result result = site.run({"sh", "-c", line.substr(line.find("cairn"))});
        EXPECT_LE(result.status, 1) << page << ": " << line << "\n" << result.err;
      }
    }
  }
  EXPECT_GT(planned, 0);
}

TEST(Manual, TomlExamplesAreAccepted) {
  const std::string smallest_recipe = "summary = 's'\nversions = ['6.4']\nbuild.system = 'make'\n";
  for (const fs::path& page : manual_pages()) {
    for (const std::string& text : blocks_in(page, "toml")) {
      const ExampleSite site;
      site.write("example.toml", text);
      site.write("repo/example/recipe.toml", text.starts_with("summary") ? text : smallest_recipe + text);
      if (text.starts_with("untested")) {
        site.write("repo/example/recipe.toml", smallest_recipe);
        site.write("repo/example/releases/7.toml", text);
      }
      site.write("repo/example/llvm-19.patch", "");
      const bool of_recipe = any_glob_matches({"recipes.md", "packaging.md", "audit.md"}, page.filename());
      site.expect_success(page, of_recipe                   ? "cairn info example --repo repo"
                                : text.starts_with("specs") ? "cairn plan --file example.toml"
                                                            : "cairn info zlib --config example.toml");
    }
  }
}

TEST(Manual, SpackEnvironmentsPlan) {
  const fs::path page = source_directory() / "docs/stacks.md";
  const ExampleSite site;
  site.write("spack.yaml", blocks_in(page, "yaml").at(0));
  site.expect_success(page, "cairn plan --file spack.yaml");
}

TEST(Manual, LinksLeadToFiles) {
  const std::regex link(R"(\]\(([^):# ]+)(#[^)]*)?\))");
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
