#include <fmt/format.h>

#include <random>
#include <string>

#include "flamediff/base/text.h"
#include "formats/profile_queries.h"
#include "support.h"

namespace flamediff::test {
namespace {

std::string format_callgrind_call(const std::string& caller, const std::string& callee, int cost) {
  return fmt::format("fn={}\ncfn={}\ncalls=1 0\n0 {}\n", caller, callee, cost);
}

std::string format_callgrind_cost(const std::string& function, int cost) {
  return fmt::format("fn={}\n0 {}\n", function, cost);
}

// The expected values of the recordings are from callgrind_annotate.

TEST(Callgrind, ReadsExactSelfAndInclusiveCosts) {
  const Profile profile = read(read_data_file("formats/text/callgrind.out"));
  EXPECT_EQ(profile.unit.name, "instructions");
  EXPECT_EQ(profile.runs[0].sampling, SamplingModel(ExactCounts{}));
  EXPECT_TRUE(profile.has_estimated_paths);
  EXPECT_EQ(sum_profile(profile), 41'048);
  EXPECT_EQ(sum_function(profile, "hash"), 39'420);
  EXPECT_EQ(sum_function(profile, "visit_even"), 1'032 + 516);
  EXPECT_EQ(sum_function(profile, "parse", true), 27'013);
  EXPECT_EQ(sum_function(profile, "visit_even", true), 5'009);
}

TEST(Callgrind, ReadsXdebugTimeAsNoisyAndMemoryAsExact) {
  const std::string text = read_data_file("formats/text/xdebug.cachegrind");
  const Profile time = read(text);
  EXPECT_EQ(time.unit.name, "nanoseconds");
  EXPECT_EQ(sum_function(time, "hash_values"), 4'444'850);
  EXPECT_GT(time.runs[0].get_sample_weight(), 0);
  EXPECT_EQ(format_rows(text, {.metric = "Memory"}),
            "{main};Page->render;php::str_repeat 102400\n");
  EXPECT_THAT(get_read_error(text, {.metric = "Ir"}), HasSubstr("one of: Time, Memory"));
}

TEST(Callgrind, DecodesCompressedNamesAndPositions) {
  const Profile profile = read(
      "positions: instr line\nevents: Ir Dr\nfl=(1) a.c\nfn=(1) (below main)\n0x10 10 1 5\n"
      "+4 +2 2\ncfi=(2) b.h\ncfn=(2) f\ncalls=1 +9 +90\n* * 8\njcnd=1/1 +3 +70\n* *\n"
      "fi=(2)\n+1 -2 4\nfe=(1)\n-1 +2 16\nfl=(2)\nfn=(2)\n0x20 3 8\n");
  EXPECT_EQ(sum_function(profile, "(below main)"), 23);
  EXPECT_EQ(sum_line(profile, "(below main)", 10), 1);  // Not the inlined line 10 of b.h.
  EXPECT_EQ(sum_line(profile, "(below main)", 12), 18);
  EXPECT_EQ(sum_line(profile, "f", 3), 8);
  EXPECT_FALSE(profile.has_estimated_paths);
}

TEST(Callgrind, DividesAFunctionByInclusiveCostNotByCallCount) {
  const std::string text = "events: Ir\nfn=a\ncfn=m\ncalls=1000 0\n0 10\n" +
                           format_callgrind_call("b", "m", 30) + format_callgrind_cost("m", 40);
  EXPECT_EQ(format_rows(text), "a;m 10\nb;m 30\n");
  EXPECT_TRUE(read(text).has_estimated_paths);
}

TEST(Callgrind, SeparateCallersGiveExactPaths) {
  const std::string leaf = "Iter<'a, &'b T>::next";
  const std::string text = "events: Ir\n" + format_callgrind_call("main", "a'main", 10) +
                           format_callgrind_call("a'main", "a'2'main", 10) +
                           format_callgrind_call("a'2'main", leaf + "'a'main", 10) +
                           format_callgrind_call("main", leaf + "'main", 30) +
                           format_callgrind_cost(leaf + "'a'main", 10) +
                           format_callgrind_cost(leaf + "'main", 30);
  EXPECT_EQ(format_rows(text), "main;" + leaf + " 30\nmain;a;" + leaf + " 10\n");
  EXPECT_FALSE(read(text).has_estimated_paths);
}

TEST(Callgrind, CallersOfACycleKeepTheirInclusiveCosts) {
  const Profile profile = read(
      "events: Ir\n" + format_callgrind_call("a", "f", 100) + format_callgrind_call("b", "g", 300) +
      format_callgrind_call("f", "g", 90'000) + format_callgrind_call("g", "f", 80'000) +
      format_callgrind_cost("f", 200) + format_callgrind_cost("g", 200));
  EXPECT_EQ(sum_function(profile, "a", true), 100);
  EXPECT_EQ(sum_function(profile, "b", true), 300);
  EXPECT_EQ(sum_function(profile, "[cycle]", true), 400);
}

TEST(Callgrind, SelfCostsAreExactInRandomGraphs) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    const unsigned function_count = 2 + random() % 12;
    const auto get_name = [&](unsigned index) {
      return fmt::format("f{}", index % function_count);
    };
    std::string text = "events: Ir\n";
    for (unsigned i = random() % (3 * function_count); i > 0; --i) {
      text += format_callgrind_call(get_name(random()), get_name(random()),
                                    static_cast<int>(random() % 500));
    }
    std::vector<int> costs;
    for (unsigned i = 0; i < function_count; ++i) {
      text += format_callgrind_cost(get_name(i), costs.emplace_back(1 + random() % 1000));
    }
    const Profile profile = read(text);
    for (unsigned i = 0; i < function_count; ++i) {
      ASSERT_EQ(sum_function(profile, get_name(i)), costs[i]) << text;
    }
  }
}

TEST(Callgrind, BoundsTheTreeOfAGraphWithExponentiallyManyPaths) {
  std::string text = "events: Ir\n";
  for (int level = 0; level < 60; ++level) {
    for (const char* const pair : {"aa", "ab", "ba", "bb"}) {
      text += format_callgrind_call(fmt::format("{}{}", pair[0], level),
                                    fmt::format("{}{}", pair[1], level + 1), 1'000'000);
    }
  }
  const Profile profile = read(text + format_callgrind_cost("a60", 4'000'000));
  EXPECT_EQ(sum_profile(profile), 4'000'000);
  EXPECT_LT(profile.tree.size(), 60'000U);
}

TEST(Callgrind, AddsPartsAndReadsCachegrindWithoutCallers) {
  const std::string part = "part: 1\nevents: Ir\nsummary: 9\nfn=f\n1 5\ntotals: 5\n";
  EXPECT_EQ(format_rows("creator: callgrind-3.19.0\n" + part + part), "f 10\n");
  const std::string cachegrind = "cmd: ./app\nevents: Ir Dr\nfl=a.c\nfn=f\n1 5 2\nsummary: 5 2\n";
  EXPECT_EQ(format_rows(cachegrind, {.metric = "Dr"}), "f 2\n");
  EXPECT_TRUE(read(cachegrind).omits_callers);
}

TEST(Callgrind, RejectsTruncatedAndCorruptFiles) {
  const std::string text = read_data_file("formats/text/callgrind.out");
  for (std::size_t size = text.find("fn="); size < text.size() - 1; size += 3) {
    EXPECT_THAT(get_read_error(text.substr(0, size)), testing::StartsWith("in:")) << size;
  }
  EXPECT_THAT(get_read_error(replace_all(text, "totals: 41048", "totals: 41049")),
              HasSubstr("totals: is 41049, but the costs sum to 41048"));
  const std::string xdebug = read_data_file("formats/text/xdebug.cachegrind");
  EXPECT_THAT(get_read_error(xdebug.substr(0, xdebug.find("summary"))), HasSubstr("cut off"));
  EXPECT_THAT(get_read_error("events: Ir\nfn=(3)\n"),
              HasSubstr("in:2: the name id (3) is undefined"));
  EXPECT_THAT(get_read_error("events: Ir\nfn=f\n1 x\n"),
              HasSubstr("in:3: expected an integer cost"));
}

}  // namespace
}  // namespace flamediff::test
