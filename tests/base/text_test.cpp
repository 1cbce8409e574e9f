#include "flamediff/base/text.h"

#include "flamediff/base/flat_array.h"
#include "support.h"

namespace flamediff::test {

TEST(Text, EscapesWhatXmlForbidsOrATerminalObeys) {
  EXPECT_EQ(make_printable("a\x1b[1m\tb"), "a\\x1B[1m\tb");
  EXPECT_EQ(make_printable(std::string_view("a\0b", 3)), "a\\x00b");
  EXPECT_EQ(make_printable("\xC2\x9B\xEF\xBF\xBE é"), "\\u009B\\uFFFE é");
}

TEST(Text, KeepsInvalidBytesDistinct) {
  EXPECT_EQ(escape_invalid_utf8("r\xE9sum\xE8"), "r\\xE9sum\\xE8");
}

TEST(Text, JsonStringsCannotEndAScript) {
  EXPECT_EQ(quote_json("</script>\"\n"), R"("\u003c/script\u003e\"\n")");
}

TEST(Text, CutsBetweenCharactersByTheirWidth) {
  EXPECT_EQ(truncate_to_columns("überprüfen", 5), "über…");
  EXPECT_EQ(truncate_to_columns("読み込み", 6), "読み…");
  EXPECT_EQ(truncate_to_columns("short", 5), "short");
}

TEST(FlatArray, KeepsItsValuesAsItLeavesTheHeap) {
  FlatArray<std::uint32_t> values;
  for (std::uint32_t i = 0; i < 1'500'000; ++i) values.push_back(i);
  for (std::uint32_t i = 0; i < 1'500'000; i += 997) ASSERT_EQ(values[i], i);
}

}  // namespace flamediff::test
