#include <fmt/format.h>

#include <map>
#include <random>

#include "flamediff/base/limits.h"
#include "support.h"

namespace flamediff::test {

TEST(Folded, ReadsFilesAsPeopleSaveThem) {
  using namespace std::string_literals;
  for (const std::string& text :
       {"m;a 10\r\nm;b c 2.5\r\n"s, "m;a 10\rm;b c 2.5\r"s,
        "\xEF\xBB\xBFm;a 10\n\xEF\xBB\xBFm;b c 2.5"s,
        "# rate: 99\n\nm;a\t1e1  \n  m;b c   2.50\t\n"s, "m;a 4\nm;b c .5\nm;a; 6\nm;b c 2.\n"s,
        "\xFF\xFEm\0;\0a\0 \0"
        "1\0"
        "0\0\n\0m\0;\0b\0 \0c\0 \0"
        "2\0.\0"
        "5\0"s}) {
    EXPECT_EQ(format_rows(text), "m;a 10\nm;b c 2.5\n") << text;
    EXPECT_THAT(read(text).warnings, IsEmpty()) << text;
  }
}

TEST(Folded, SkipsBadLinesWithOneWarning) {
  const std::string text = "m;a 1\nm;b -2\nm;c 1e999\nm;d nan\nm;e 1,200\n";
  EXPECT_EQ(format_rows(text), "m;a 1\n");
  EXPECT_THAT(read(text).warnings, ElementsAre(HasSubstr("4 lines with invalid format; in:2:")));
}

TEST(Folded, SharesOnlyWholeFramesWithTheLineBefore) {
  EXPECT_EQ(format_rows("a;bc;d 1\na;b 2\na;bc 3\na;bc;d 4\na 5\n"),
            "a 5\na;b 2\na;bc 3\na;bc;d 5\n");
}

TEST(Folded, HasTwoCountsOnlyIfEveryLineHas) {
  EXPECT_EQ(read("a 1 2\nb 3 4\n").runs.size(), 2);
  EXPECT_EQ(read("a 1 2\nb 3 4\nc 5").runs.size(), 2);
  EXPECT_EQ(read("worker 1 2\nb 4").runs.size(), 1);
  EXPECT_EQ(read("thread 1 2\nb 4\n").runs.size(), 1);
  EXPECT_EQ(read("a 1 2\n", {.columns = Columns::kOne}).runs.size(), 1);
}

TEST(Folded, ConvertsInclusiveCountsToSelfCounts) {
  EXPECT_EQ(format_rows("# counts: inclusive\na 10 30\na;b;c 4 20\n"), "a 6 10\na;b;c 4 20\n");
}

TEST(Folded, RepeatedStacksTakeNoMoreMemory) {
  std::string text;
  for (int i = 0; i < 50000; ++i) text += "a;b 1\na;c 2\n";
  EXPECT_EQ(read(text).runs[0].stacks.size(), 2);
  EXPECT_EQ(format_rows(text), "a;b 50000\na;c 100000\n");
}

TEST(Folded, RefusesAStackPastTheLimit) {
  std::string stack = "f";
  for (std::size_t i = 1; i < limits::kStackDepth; ++i) stack += ";f";
  EXPECT_EQ(get_read_error(stack + " 1\n"), "no error");
  EXPECT_THAT(get_read_error("a 1\n" + stack + ";f 1\n"),
              HasSubstr("in:2: a stack is more than 100000 frames deep"));
}

TEST(Decode, DecompressesAndDetectsTruncation) {
  for (const auto& [compressed, plain] :
       {std::pair("formats/dialects.folded.gz", "formats/dialects.folded"),
        std::pair("formats/full.austin.zst", "formats/full.austin")}) {
    const std::string bytes = read_data_file(compressed);
    EXPECT_EQ(format_rows(bytes), format_rows(read_data_file(plain)));
    EXPECT_EQ(format_rows(bytes + bytes),
              format_rows(read_data_file(plain) + read_data_file(plain)));
    EXPECT_THAT(get_read_error(bytes.substr(0, bytes.size() - 3)), HasSubstr("cut off"));
  }
}

TEST(Decode, ChecksTheGzipTrailer) {
  for (const std::size_t distance_from_end : {1, 8}) {
    std::string gzip = read_data_file("formats/dialects.folded.gz");
    ++gzip[gzip.size() - distance_from_end];
    EXPECT_THAT(get_read_error(gzip), HasSubstr("the gzip data is corrupt"));
  }
}

TEST(Decode, SkipsGzipPaddingAndZstdSkippableFrames) {
  const std::string gzip = read_data_file("formats/dialects.folded.gz");
  EXPECT_EQ(format_rows(gzip + std::string(512, '\0')), format_rows(gzip));
  const std::string zstd = read_data_file("formats/full.austin.zst");
  EXPECT_EQ(format_rows(std::string("\x5F\x2A\x4D\x18\1\0\0\0x", 9) + zstd), format_rows(zstd));
}

TEST(Decode, JoinsASurrogatePairAcrossChunks) {
  std::string utf16 = "\xFF\xFE";
  std::string name;
  for (int i = 0; i < 100000; ++i) {
    utf16 += "\x3D\xD8\x25\xDD";
    name += "🔥";
  }
  EXPECT_EQ(format_rows(utf16 + std::string(" \0"
                                            "1\0",
                                            4)),
            name + " 1\n");
}

TEST(Folded, SumsRandomStacksThatShareAnyPrefix) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    const Texts names{"a", "a.x", "ab", "a b", std::string(300, 'x')};
    Texts stack;
    std::map<std::string, unsigned> sums;
    std::string text;
    for (int line = 0; line < 500; ++line) {
      stack.resize(random() % (stack.size() + 1));
      for (auto more = random() % 9; more > 0 || stack.empty(); more /= 2) {
        stack.push_back(names[random() % names.size()]);
      }
      const std::string joined = fmt::format("{}", fmt::join(stack, ";"));
      text += joined + " 1\n";
      ++sums[joined];
    }
    std::string expected;
    for (const auto& [joined, sum] : sums) expected += fmt::format("{} {}\n", joined, sum);
    EXPECT_EQ(format_rows(text), expected);
  }
}

}  // namespace flamediff::test
