#include <fmt/format.h>

#include "flamediff/base/error.h"
#include "flamediff/base/text.h"
#include "flamediff/view/summary.h"
#include "support.h"

namespace flamediff::test {

TEST(TextFormats, ReadTheSameWithCarriageReturnsOrInACodeFence) {
  for (const std::string name : {"two-events.perf", "full.austin", "callgraph.txt", "pasted.txt",
                                 "small.cpuprofile", "two-profiles.speedscope.json"}) {
    const std::string text = read_data_file("formats/" + name);
    const std::string fenced = "```text\n" + text + "```";
    for (const std::string& saved :
         {replace_all(text, "\n", "\r"), fenced, replace_all(fenced, "\n", "\r\n")}) {
      EXPECT_EQ(format_rows(saved), format_rows(text)) << name;
      EXPECT_EQ(read(saved).warnings, read(text).warnings) << name;
    }
  }
  EXPECT_EQ(format_rows("```;a 1\n"), "```;a 1\n");
  EXPECT_THAT(read("```\na 1\nb\n```\n").warnings, ElementsAre(HasSubstr("in:3:")));
}

TEST(Cpuprofile, CountsSamplesAndSeparatesFunctionsWithOneName) {
  const std::string text = read_data_file("formats/small.cpuprofile");
  EXPECT_EQ(format_rows(text),
            "(anonymous) a.js:1:1 1\n(anonymous) a.js:1:1;get a.js:10:3 1\n(anonymous) "
            "a.js:1:1;get a.js:5:3 2\n"
            "(garbage collector) 1\n");
  EXPECT_THAT(get_read_error(text.substr(0, 300)), HasSubstr("in: byte 300: the JSON is cut off"));
  EXPECT_THAT(get_read_error(replace_all(text, "[3,3,", "[3,9,")), HasSubstr("node 9"));
  EXPECT_THAT(get_read_error(replace_all(text, "[3,4]", "[3,1]")), HasSubstr("cycle"));
}

TEST(Cpuprofile, MatchesFoldedStacksThatLackPositions) {
  const ComparisonView diff = compare_pair("f a.js 3\n", R"json({"nodes":[
      {"id":1,"callFrame":{"functionName":"(root)"},"children":[2,3]},
      {"id":2,"callFrame":{"functionName":"f","url":"a.js","lineNumber":1}},
      {"id":3,"callFrame":{"functionName":"f","url":"a.js","lineNumber":9}}],"samples":[2,3,3]})json");
  EXPECT_EQ(format_rows(diff), "f a.js 3 3\n");
  EXPECT_THAT(summarize_comparison(diff).notes, testing::Contains(HasSubstr("two formats")));
}

TEST(Cpuprofile, ReadsTheNestedLayout) {
  EXPECT_EQ(
      format_rows(
          R"j({"head":{"functionName":"(root)","id":1,"children":[{"functionName":"f","id":2,"hitCount":3}]}})j"),
      "f 3\n");
}

TEST(Speedscope, AddsAllProfilesInOneUnit) {
  const std::string text = read_data_file("formats/two-profiles.speedscope.json");
  EXPECT_EQ(format_rows(text), "main 1010\nmain;f (a.py) 2030\n");
  EXPECT_EQ(read(text).unit.name, "milliseconds");
  const std::string mixed = replace_all(text, "\"seconds\"", "\"bytes\"");
  EXPECT_EQ(format_rows(mixed), "main 10\nmain;f (a.py) 30\n");
  EXPECT_EQ(format_rows(mixed, {.metric = "bytes"}), "main 1\nmain;f (a.py) 2\n");
  EXPECT_THAT(get_read_error(replace_all(text, "[10,20,10]", "[10]")),
              HasSubstr("differ in number"));
  EXPECT_THAT(get_read_error(replace_all(text, "[0,2]", "[0,7]")), HasSubstr("frame 7"));
}

TEST(Speedscope, TakesTheShortestSpanOfFractionalEventsAsOneSample) {
  const Profile profile = read(R"({"shared":{"frames":[{"name":"a"},{"name":"b"}]},"profiles":[
      {"unit":"ms","events":[{"type":"O","frame":0,"at":0},{"type":"O","frame":1,"at":0.25},
       {"type":"C","frame":1,"at":1.5},{"type":"C","frame":0,"at":2}]}]})");
  EXPECT_EQ(profile.runs[0].sampling, SamplingModel(SampleWeight{0.25}));
}

TEST(Austin, ReadsEachMetric) {
  const std::string text = read_data_file("formats/full.austin");
  const std::string busy = "app:main;app:work 300\napp:main;app:work;:GC: 50\n";
  EXPECT_EQ(format_rows(text), "app:main;app:wait 100\n" + busy);
  EXPECT_EQ(format_rows(text, {.metric = "cpu"}), busy);
  EXPECT_EQ(format_rows(text, {.metric = "memory"}), "app:main;app:work 4096\n");
}

TEST(UnsupportedFormats, GiveTheConversionCommand) {
  EXPECT_THAT(get_read_error("PK\3\4"), HasSubstr("unzip in"));
  EXPECT_THAT(get_read_error("<svg width=1 2\n"), HasSubstr("SVG"));
  EXPECT_THAT(get_read_error("threadcreate profile: total 7\n"), HasSubstr("pprof -proto"));
  EXPECT_THAT(get_read_error("{\n \"count\": 3\n}"), HasSubstr("this JSON is not"));
  EXPECT_THAT(get_read_error(R"({"profiles":[],"x":)" + std::string(5000, '[')),
              HasSubstr("nests more than"));
}

TEST(Speedscope, RefusesANullInAStackButNotForALine) {
  const std::string text = R"({"shared":{"frames":[{"name":"a","line":null}]},
      "profiles":[{"samples":[[0,0]],"weights":[2]}]})";
  EXPECT_EQ(format_rows(text), "a;a 2\n");
  EXPECT_THAT(get_read_error(replace_all(text, "[0,0]", "[null,0]")), HasSubstr("the wrong type"));
}

TEST(Speedscope, CountsRepeatedSamplesInEveryLayout) {
  // Enough of them that some straddle the input's buffers.
  constexpr int kRepeatCount = 9000;
  for (const std::string_view separator : {",", ", ", "\n ,\n"}) {
    std::string samples = "[1]";
    std::string weights = "1";
    for (int index = 0; index < kRepeatCount; ++index) {
      samples += replace_all(",[0,1],[],[1],[0,1,0]", ",", separator);
      weights += ",1,0,2,3";
    }
    const std::string entry = fmt::format(R"({{"samples":[{}],"weights":[{}]}})", samples, weights);
    const std::string text = fmt::format(
        R"({{"shared":{{"frames":[{{"name":"a"}},{{"name":"b],[1]"}}]}},"profiles":[{0},{0}]}})",
        entry);
    EXPECT_EQ(format_rows(text), "a;b],[1] 18000\na;b],[1];a 54000\nb],[1] 36002\n");
    EXPECT_THAT(get_read_error(text.substr(0, text.size() / 3)), HasSubstr("cut off"));
  }
}

TEST(Speedscope, NamesAFrameThatHasNoName) {
  EXPECT_EQ(format_rows(R"({"shared":{"frames":[{"name":""},{"name":"","file":"a.js"}]},
      "profiles":[{"samples":[[0],[1]],"weights":[2,3]}]})"),
            "(anonymous) 2\n(anonymous) (a.js) 3\n");
}

}  // namespace flamediff::test
