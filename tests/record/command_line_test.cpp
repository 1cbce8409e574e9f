#include "flamediff/record/command_line.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "flamediff/record/session.h"

namespace flamediff {
namespace {

TEST(CommandLine, SplitsASimpleCommandIntoWords) {
  EXPECT_THAT(parse_command_line(R"(go  test -run='^$' -bench "A|B c" '')").arguments,
              testing::ElementsAre("go", "test", "-run=^$", "-bench", "A|B c", ""));
}

TEST(CommandLine, PassesShellSyntaxToBash) {
  for (const std::string text : {"a && b", "a\nb", "a > f", "a $X", "a \"$X\"", "a *.js", "X=1 a",
                                 "a ~/f", "a 'b", "a b\\ c", "exit 1", "a # b"}) {
    EXPECT_THAT(parse_command_line(text).arguments,
                testing::ElementsAre("bash", "-eo", "pipefail", "-c", text));
  }
}

TEST(CommandLine, QuotesWordsForReports) {
  EXPECT_EQ(make_command_line({"./bench", "--size=1", "it's", ""}).text,
            R"(./bench --size=1 'it'\''s' '')");
}

TEST(CommandLine, ExpandsOnlyTheProfileVariable) {
  EXPECT_EQ(expand_profile_variable("-o=$PROFILE,${PROFILE}x,$PROFILER", "/a\\1"),
            "-o=/a\\1,/a\\1x,$PROFILER");
}

TEST(Recorder, DefaultsToTheProfilerOfTheProgram) {
  for (const auto& [text, expected] :
       std::map<std::string, std::string_view>{{"./bench --node", "perf"},
                                               {"/usr/bin/node a.js", "node"},
                                               {"cd web && N=1 npm run bench > /dev/null", "node"},
                                               {"env A=1 python3.13 -m bench", "py-spy"},
                                               {"./bench.py", "py-spy"},
                                               {"go test -bench .", "go"},
                                               {"./gradlew jmh", "jfr"},
                                               {"node a.js \"$PROFILE\"", "custom"},
                                               {"node a.js $PROFILE_SIZE", "node"}}) {
    EXPECT_EQ(select_default_profiler(parse_command_line(text)).name, expected) << text;
  }
}

TEST(RecordingSession, RelocatesOnlyWholePathsThatExist) {
  const TemporaryDirectory directory;
  const std::string target = directory.get_path();
  write_file_bytes(target + "/bench", "");
  EXPECT_EQ(
      relocate_paths("/src/bench:/src/.venv:/src2/bench:/usr/src/bench --in=/src", "/src", target),
      fmt::format("{0}/bench:/src/.venv:/src2/bench:/usr/src/bench --in={0}", target));
}

}  // namespace
}  // namespace flamediff
