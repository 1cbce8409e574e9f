#include <fmt/format.h>

#include "flamediff/base/error.h"
#include "flamediff/view/summary.h"
#include "support.h"

namespace flamediff::test {
namespace {

std::string make_perf_report(std::string_view event, int event_count, std::string_view rows) {
  return fmt::format(
      "# Samples: 100  of event '{}'\n# Event count (approx.): {}\n"
      "# Overhead  Command  Shared Object  Symbol\n{}\n",
      event, event_count, rows);
}

}  // namespace

TEST(PerfReport, TwoPastedReportsAreADiffWeightedByEventCounts) {
  std::vector<Profile> profiles;
  profiles.push_back(read(read_data_file("formats/pasted.txt")));
  const ComparisonView diff = build_view(compare_profiles(std::move(profiles), {}), {});
  EXPECT_EQ(format_rows(diff),
            "(not listed in the report) 195000 192000\ntool;clear_page 100000 100000\ntool;memcpy "
            "0 1000000\n"
            "tool;other 0 8000\ntool;parse 400000 400000\ntool;rare 5000 0\n"
            "tool;std::map<int, char>::fi 300000 300000\n");
  EXPECT_EQ(summarize_comparison(diff).format_headline(),
            "Slower: +100% (95% interval +90.6% to +109%), in. 1.00 M → 2.00 M cycles. Cause: "
            "memcpy adds 100% (95.2% to 105%), below the cut → 1.00 M.");
}

TEST(PerfReport, IsNotComparedWithStacks) {
  const auto mix = [] {
    return compare_pair(read_data_file("formats/callgraph.txt"),
                        read_data_file("formats/two-events.perf"));
  };
  EXPECT_THAT(mix, testing::ThrowsMessage<Error>(HasSubstr("without their callers")));
}

TEST(PerfReport, FindsColumnsByTheHeading) {
  const std::string title = "# Samples: 4  of event 'cycles'\n# Event count (approx.): 400\n";
  for (const std::string table : {"# Children  Self  Command  Shared Object  Symbol\n 100.00%  "
                                  "75.00%  a b  lib  [.] f x\n   |--9.00%--g\n"
                                  "66.67% f;g\n 25,00%  25,00%  a b  [JIT] tid 7  [.] g\n",
                                  "# Overhead  Samples  Symbol  Command\n 75.00%  3  [.] f x    a "
                                  "b\n 25.00%  1  [.] g    a b\n",
                                  "# Overhead,Command,Shared Object,Symbol\n 75.00%,a b ,lib,[.] f "
                                  "x\n 25.00%,a b ,lib,[.] g\n"}) {
    EXPECT_EQ(format_rows(title + table), "a_b;f x 300\na_b;g 100\n") << table;
  }
}

TEST(PerfReport, IgnoresColorsAndVerboseFields) {
  EXPECT_EQ(
      format_rows(make_perf_report("cycles", 400,
                                   "  \x1B[31m  75.00%\x1B[m  app  /bin/app  0x117e  d [.] f\n  "
                                   "25.00%  app  /bin/app  0  ! [.] g\n")),
      "app;f 300\napp;g 100\n");
}

TEST(PerfReport, SumsTheSectionsOfAHybridProcessor) {
  const std::string text =
      make_perf_report("cpu_atom/cycles/P", 100, " 100.00%  app  app  [.] f\n") +
      make_perf_report("cpu_core/cycles/P", 400, " 100.00%  app  app  [.] f\n");
  EXPECT_EQ(format_rows(text), "app;f 500\n");
  EXPECT_EQ(format_rows(text + text), "app;f 500 500\n");
}

TEST(PerfReport, ReadsOneEventOfAGroup) {
  const std::string title =
      "# Samples: 9  of events 'anon group { cycles, page-faults }'\n# Event count (approx.): "
      "410\n";
  const std::string with_periods =
      title +
      "# Overhead  Period  Command  Symbol\n"
      " 75.00%  10.00%  300  1  app  [.] f\n 25.00%  90.00%  100  9  app  [.] g\n";
  EXPECT_EQ(format_rows(with_periods), "app;f 300\napp;g 100\n");
  EXPECT_EQ(format_rows(with_periods, {.metric = "page-faults"}), "app;f 1\napp;g 9\n");
  EXPECT_FALSE(read(with_periods).is_incomplete);
  EXPECT_TRUE(
      read(title + "# Overhead  Command  Symbol\n 100.00%  10.00%  app  [.] f\n").is_incomplete);
}

TEST(PerfReport, ReadsEveryCallGraphLayout) {
  const auto make_tree = [](std::string_view first, std::string_view second) {
    return fmt::format(
        "            |\n            ---leaf\n               |\n"
        "               |--{}--a\n               |          main\n               |\n"
        "                --{}--b\n                          main\n",
        first, second);
  };
  const std::string flat_chains =
      "           60.00%\n                leaf\n                a\n                main\n\n"
      "           20.00%\n                leaf\n                b\n                main\n";
  for (const std::string& graph :
       Texts{make_tree("60.00%", "20.00%"), make_tree("75.00%", "25.00%"), make_tree("600", "200"),
             make_tree("60", "20"), "60.00% leaf;a;main\n20.00% leaf;b;main\n",
             "60 main;a;leaf\n20 main;b;leaf\n", flat_chains}) {
    EXPECT_EQ(
        format_rows(make_perf_report("cycles", 1000, "    80.00%  app  app  [.] leaf\n" + graph)),
        "(not listed in the report) 200\napp;main;a;leaf 600\napp;main;b;leaf 200\n")
        << graph;
  }
}

TEST(PerfReport, PutsOmittedChainsUnderAnUnknownCaller) {
  EXPECT_EQ(format_rows(make_perf_report("cycles", 1000,
                                         "   100.00%  app  app  [.] leaf\n90.00% leaf;main\n")),
            "app;[truncated];leaf 100\napp;main;leaf 900\n");
}

}  // namespace flamediff::test
