#include <fmt/ranges.h>

#include <algorithm>

#include "flamediff/base/text.h"
#include "support.h"

namespace flamediff::test {
namespace {

constexpr std::string_view kPerfCallChain =
    "\t    1177 parse+0x17 (/bin/app)\n\t    11f0 main+0x10 (/bin/app)\n\n";

std::string make_perf_sample(std::string_view header) {
  return fmt::format("{}\n{}", header, kPerfCallChain);
}

}  // namespace

TEST(PerfScript, ReadsTheCpuEventAndListsTheOthers) {
  const std::string text = read_data_file("formats/two-events.perf");
  const std::string rows =
      "V8_Worker_2;main;std::function<void (int)>::operator();leaf 2000\n"
      "java;app/Out:::print;app/Out:::write;[libc.so.6];vfs_read 1000\n";
  EXPECT_EQ(format_rows(text), rows);
  EXPECT_EQ(format_rows(replace_all(replace_all(text, "\t", "        "), "\n", "\r\n")), rows);
  EXPECT_EQ(read(text).unit.name, "cycles");
  EXPECT_THAT(read(text).notes, ElementsAre(HasSubstr("instructions:ppp")));
  EXPECT_EQ(format_rows(text, {.metric = "instructions"}), "V8_Worker_2;main 500\n");
  EXPECT_THAT(get_read_error(text, {.metric = "x"}), HasSubstr("cycles:ppp, instructions:ppp"));
  EXPECT_THAT(get_read_error(text.substr(0, text.size() - 9)),
              HasSubstr("in:15: the file is cut off"));
}

TEST(PerfScript, ReadsSamplesWithNoCallChainOrNoTime) {
  EXPECT_EQ(
      format_rows("      cc 1 5.1:  7 cpu-clock:  4f f+0x1 (/cc)\n      cc 1 5.2:  7 cpu-clock:  "
                  "4f g (/cc)\n"),
      "cc;f 7\ncc;g 7\n");
  EXPECT_EQ(format_rows("java 19983 cycles:\nff10 f (/a)\nff20 g (/a)\n\n"), "java;g;f 1\n");
}

TEST(PerfScript, ReadsLongCallChainsAtEveryAlignment) {
  std::string text;
  std::string stack = "a";
  std::string frame_lines;
  Texts rows;
  for (int depth = 1; depth <= 80; ++depth) {
    stack += fmt::format(";f{}", depth);
    frame_lines.insert(0, fmt::format("\t{:x} f{} (/a)\n", depth * depth, depth));
    // Every other sample is ended by the next header, and not by a blank line.
    text += "a 1 5.1: 7 cycles:\n" + frame_lines + (depth % 2 == 0 ? "\n" : "");
    rows.push_back(stack + " 7\n");
  }
  EXPECT_EQ(format_rows(text), fmt::to_string(fmt::join(rows, "")));
  const auto line_number = std::ranges::count(text, '\n') + 2;
  EXPECT_THAT(read(text + "a 1 5.1: 7 cycles:\n\tJUNK\n\n" + text).warnings,
              ElementsAre(HasSubstr(fmt::format("in:{}:", line_number))));
}

TEST(PerfScript, DropsASampleWithNoReadableFrame) {
  EXPECT_EQ(format_rows("a 1 5.1: 7 cycles:\n\t10 f (/a)\n\na 1 5.2: 7 cycles:\n\tJUNK\n"),
            "a;f 7\n");
}

TEST(PerfScript, ReadsEveryHeaderLayout) {
  for (const auto& [header, expected] : std::vector<std::pair<std::string, std::string>>{
           {"app 41 U      10.5:    1000000 cpu-clock: ", "app;main;parse 1000000\n"},
           {"app 41/42 [003] K 2020-07-16 14:52:30.123456 10.5: 7 cycles: ", "app;main;parse 7\n"},
           {"pool 3    41    1000000 cpu-clock: ", "pool_3;main;parse 1000000\n"},
           {"pool 3    41 cpu-clock: ", "pool_3;main;parse 1\n"},
           {"   41  10.5:    1000000 cpu-clock: ", "main;parse 1000000\n"},
           {"app  10.5:    1000000 ", "app;main;parse 1000000\n"},
           {"app  4100 ", "app;main;parse 1\n"},
           {"app    1000000 ", "app;main;parse 1000000\n"},
           {"app cpu-clock:ppp: ", "app;main;parse 1\n"},
           {"app 41 10.5: 3 page-faults:     7f12ab [unknown] (//anon)", "app;main;parse 3\n"},
           {"app 41 [001] 10.5: sched:sched_switch: prev_comm=app prev_pid=41",
            "app;main;parse 1\n"}}) {
    EXPECT_EQ(format_rows(make_perf_sample(header)), expected) << header;
  }
}

TEST(PerfScript, SkipsTheDataAddressBeforeTheFrame) {
  EXPECT_EQ(format_rows("app 41 10.5: 3 page-faults:           7f12ab table (/bin/app)     "
                        "5647495ed107 parse+0x7 (/bin/app)\n"),
            "app;parse 3\n");
}

TEST(PerfScript, SkipsSideBandRecords) {
  const std::string text =
      "app 41 9.5: PERF_RECORD_COMM exec: app:41/41\nPERF_RECORD_FINISHED_ROUND\n" +
      make_perf_sample("app 41 10.5: 7 cycles:") + "app 41 11.5: PERF_RECORD_EXIT(41:41):(40:40)\n";
  EXPECT_EQ(format_rows(text), "app;main;parse 7\n");
  EXPECT_THAT(read(text).warnings, IsEmpty());
  EXPECT_THAT(read(text).notes, IsEmpty());
}

TEST(PerfScript, DefaultEventDoesNotDependOnSampleOrder) {
  const std::string fault = make_perf_sample("app 41 10.5: 1 page-faults:");
  const std::string clock = make_perf_sample("app 41 10.5: 1000 cpu-clock:");
  EXPECT_EQ(read(fault + clock).metric, "cpu-clock");
  EXPECT_EQ(read(clock + fault).metric, "cpu-clock");
  EXPECT_EQ(read("# event : name = page-faults, , id = { 3 }\n" + clock + fault).metric,
            "page-faults");
}

TEST(PerfScript, SumsTheCoreTypesOfAHybridProcessor) {
  const std::string text = make_perf_sample("app 41 10.5: 3 cpu_atom/cycles/P:") +
                           make_perf_sample("app 41 10.6: 4 cpu_core/cycles/P:");
  EXPECT_EQ(format_rows(text), "app;main;parse 7\n");
  EXPECT_THAT(read(text).notes, IsEmpty());
  EXPECT_EQ(format_rows(text, {.metric = "cpu_core/cycles/P"}), "app;main;parse 4\n");
}

TEST(PerfScript, KeepsTheSourceLineOfTheLeaf) {
  const std::string sample =
      "app 41 10.5: 7 cycles:\n\t 1177 parse+0x17 (/bin/app)\n  a.c:12\n\t 11f0 main+0x10 "
      "(/bin/app)\n  a.c:30\n\n";
  const Profile profile = read(sample + sample);
  ASSERT_EQ(profile.runs[0].line_values.size(), 1);
  const LineValue line = profile.runs[0].line_values[0];
  EXPECT_EQ(profile.frames[line.frame].name, "parse");
  EXPECT_EQ(line.line, 12);
  EXPECT_EQ(line.value, 14);
}

TEST(PerfScript, FindsTheIntervalOfSamplesWithoutPeriods) {
  std::string text;
  for (int index = 0; index < 20; ++index) {
    text += make_perf_sample(fmt::format("app 41 {:.6f}: cycles:", 10 + index * 0.004));
  }
  EXPECT_NEAR(read(text).interval.value_or(SamplingInterval{}).nanoseconds, 4e6, 1);
  const std::string header =
      "# event : name = cycles, , { sample_period, sample_freq } = 100, freq = 1\n";
  EXPECT_EQ(read(header + text).interval.value_or(SamplingInterval{}).nanoseconds, 1e7);
}

}  // namespace flamediff::test
