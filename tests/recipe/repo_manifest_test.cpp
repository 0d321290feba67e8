#include "recipe/repo_manifest.hpp"

#include <gmock/gmock.h>

#include "support/workspace.hpp"

namespace cairn {
namespace {

Strings manifest_lines(const std::string& text) {
  Strings lines;
  for (const ManifestProject& project : parse_repo_manifest(text, "default.xml")) {
    lines.push_back(project.path + " " + project.url + " " + project.revision);
  }
  return lines;
}

TEST(RepoManifest, AppliesRemotesAndDefaults) {
  const std::string text = R"(<?xml version="1.0" encoding="UTF-8"?>
<manifest>
  <remote name="org" fetch="https://example.org/Org/" />
  <remote name='other' fetch='https://example.org/other' revision='main'/>
  <default revision="refs/tags/kit-2" remote="org"
           sync-j="4"></default>
  <!-- <project name="gone" /> -->
  <project name="clr"/>
  <project path = "extras/aomp" name="aomp" remote="other"><linkfile src="a" dest="b"/></project>
</manifest>
)";
  for (const std::string& saved : {text, "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n")}) {
    EXPECT_THAT(manifest_lines(saved), testing::ElementsAre("clr https://example.org/Org/clr kit-2",
                                                            "extras/aomp https://example.org/other/aomp main"));
  }
}

TEST(RepoManifest, DecodesEntities) {
  EXPECT_THAT(
      manifest_lines(
          "<manifest><remote name='r' fetch='/'/><project name='a&#45;b' remote='r' revision='&lt;1'/></manifest>"),
      testing::ElementsAre("a-b /a-b <1"));
}

TEST(RepoManifest, NamesTheLineOfAFault) {
  const auto error_for = [](const std::string& text) { return error_from([&] { manifest_lines(text); }); };
  EXPECT_EQ(error_for("<html></html>"), "error: default.xml: the file holds no <manifest>");
  for (const char* broken : {"<project name='a'/>", "<project name=a/>", "<project name='a' </manifest>"}) {
    EXPECT_THAT(error_for(std::string("<manifest>\n") + broken),
                testing::StartsWith("error: default.xml:2: invalid XML: "));
  }
  EXPECT_EQ(error_for("<manifest>\n<project name='a'/></manifest>"),
            "error: default.xml:2: the project 'a' has no known remote");
  EXPECT_EQ(error_for("<manifest>\n<include name='more.xml'/></manifest>"),
            "error: default.xml:2: <include> is not supported\nhint: 'repo manifest' prints a flat copy");
}

}  // namespace
}  // namespace cairn
