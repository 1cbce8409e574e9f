#include <fmt/format.h>

#include "support.h"

namespace flamediff::test {
namespace {

std::string repeat_text(std::string_view text, int count) {
  std::string repeated;
  for (int index = 0; index < count; ++index) repeated += text;
  return repeated;
}

}  // namespace

TEST(Detection, RejectsOtherTextWhoseLinesEndInNumbers) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"jdk.ExecutionSample {\n  startTime = 06:12\n    App.main() line: 12\n", "jfr print"},
           {"Profile data file 'a' (creator: callgrind-3.19.0)\nBasic block 0 - 100\n",
            "callgrind_annotate"},
           {"Analysis of sampling rg (pid 6) every 1 millisecond\nVersion: 0\nCall graph:\n    825 "
            "Thread_1 (serial)\n",
            "inferno-collapse-sample"},
           {"name      calls   time\nparse     12      40\nrender    7       60\n",
            "unknown format"},
           {"1 2 3\n4 5 6\n", "unknown format"},
           {"2024-01-01 request took 15\n2024-01-02 request took 17\n", "unknown format"}}) {
    EXPECT_THAT(get_read_error(text), HasSubstr(expected)) << text;
  }
}

TEST(Detection, InputFormatOverridesIt) {
  EXPECT_EQ(format_rows("1 2\n4 5\n", {.input_format = "folded"}), "1 2\n4 5\n");
  EXPECT_THAT(get_read_error("a 1\n", {.input_format = "x"}), HasSubstr("folded, perf-script"));
}

TEST(Detection, GoesByJsonMembersAndNotByFunctionNames) {
  EXPECT_EQ(format_rows(R"({"nodes":[{"id":1,"callFrame":{"functionName":"shared"},"children":[2]},
      {"id":2,"callFrame":{"functionName":"frames"}}],"samples":[2]})"),
            "shared;frames 1\n");
}

TEST(Detection, ReportsATie) {
  EXPECT_THAT(get_read_error(R"({"shared":{"frames":[]},"timeDeltas":[]})"),
              HasSubstr("(cpuprofile, speedscope)"));
}

TEST(Detection, DoesNotTakeHexadecimalWordsForAustinIds) {
  EXPECT_EQ(read("Pad;Tab;draw 50\n").format, "folded stacks");
}

TEST(SkippedLines, MoreThanASmallPartIsAnError) {
  const std::string valid = repeat_text("main;f 1\n", 200);
  EXPECT_THAT(get_read_error(valid + repeat_text("main;g 1,200\n", 11)),
              HasSubstr("11 lines with invalid format; in:201:"));
  EXPECT_TRUE(read(valid + repeat_text("main;g 1,200\n", 10)).is_incomplete);
}

TEST(SkippedLines, OnlyThoseThatMayHoldCostMakeAProfileIncomplete) {
  EXPECT_FALSE(read("Profile of the server; second run\nmain;f 1\n").is_incomplete);
  EXPECT_TRUE(read("main;f 1\nmain;g\n").is_incomplete);
  EXPECT_TRUE(read("main;f 1\nmai").is_incomplete);
  EXPECT_TRUE(read("main;f 1 2\nmain;g 3 4\nmain;h 5").is_incomplete);
}

TEST(SkippedLines, IncludeATitleThatEndsInANumber) {
  EXPECT_EQ(format_rows("Profile of build 42\n\nmain;f 1 2\n"), "main;f 1 2\n");
  EXPECT_EQ(format_rows("VM Thread 42\nmain;f 1\n"), "VM Thread 42\nmain;f 1\n");
}

TEST(SkippedLines, HaveTheirLineNumberInAnyBlock) {
  const std::string valid = repeat_text("main;" + std::string(200, 'f') + " 1\n", 15'000);
  EXPECT_THAT(read(valid + "main;g\n" + valid + "main;h\n").warnings,
              ElementsAre(HasSubstr("2 lines with invalid format; in:15001:")));
  EXPECT_THAT(get_read_error(valid + repeat_text("f;", 100'001) + "f 1\n" + valid),
              HasSubstr("in:15001: a stack is more than"));
}

}  // namespace flamediff::test
