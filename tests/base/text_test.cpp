#include "base/text.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/units.hpp"
#include "support/workspace.hpp"

namespace cairn {

TEST(Text, LinesKeepTheirNumbersWhateverTheEnding) {
  EXPECT_EQ(lines_of("a\r\n\r\nb\n"), (Strings{"a", "", "b"}));
  EXPECT_EQ(split(" a,,b; ", ",; "), (Strings{"a", "b"}));
}

TEST(Text, SuggestsOnlyNearNames) {
  EXPECT_EQ(suggestion("ucz", {"hip", "ucx"}), "did you mean 'ucx'?");
  EXPECT_EQ(suggestion("rcom", {"rocm", "rocr"}), "did you mean 'rocm'?");
  EXPECT_EQ(suggestion("python", {"hip", "ucx"}), "");
}

TEST(Text, AQuotedWordSurvivesTheShell) {
  const auto words = rc::gen::container<std::string>(rc::gen::elementOf(std::string("a $'\"\\`*;\n~#\xc3\xa9")));
  EXPECT_TRUE(rc::check([&] {
    const std::string word = *words;
    RC_ASSERT(output_of({.argv = {"/bin/sh", "-c", "printf %s " + shell_quote(word)}}) == word);
  }));
}

TEST(Units, SizesAsPeopleWriteThem) {
  for (const char* text : {"1.5G", "1.5 GiB", "1536m", " 1.5gb ", "1610612736"}) {
    EXPECT_EQ(parse_size(text), 1536 * mebibyte) << text;
  }
  for (const char* text : {"", "G", "-1G", "1,5G", "3 bananas", "nan", "1e99"}) {
    EXPECT_THROW(parse_size(text), Error) << text;
  }
  EXPECT_EQ(format_size(1536 * mebibyte), "1.5 GiB");
  EXPECT_EQ(format_duration(3725), "1h02m");
}

}  // namespace cairn
