#include <random>

#include "flamediff/base/error.h"
#include "flamediff/view/summary.h"
#include "simulation.h"

namespace flamediff::test {

using Result = GateStatus;

/// `f` and `g`, beside `rest` samples in `others` functions.
std::string make_run(int f, int rest, int g = 0, int others = 5) {
  std::string text = fmt::format("main;f {}\nmain;g {}\n", f, g);
  for (int i = 0; i < others; ++i) text += fmt::format("main;other{} {}\n", i, rest / others);
  return text;
}

void expect_verdict(const ComparisonView& diff, const Texts& causes, Result result) {
  EXPECT_THAT(list_cause_names(diff), testing::UnorderedElementsAreArray(causes));
  EXPECT_EQ(get_gate(diff).status, result);
  for (FrameId id = 0; id < diff.functions.size(); ++id) {
    if (diff.frame(id).text.starts_with("other"))
      EXPECT_EQ(diff.functions[id].total.verdict, Verdict::kNoise);
  }
}

/// With one other function, shares alone cannot tell which of the two changed.
class Noise : public testing::TestWithParam<int> {
 protected:
  static std::string run(int f, int rest, int g = 0) { return make_run(f, rest, g, GetParam()); }
};
INSTANTIATE_TEST_SUITE_P(OtherFunctions, Noise, testing::Values(1, 5));

TEST_P(Noise, MostOfTheRunDoubles) {
  for (const bool normalize : {false, true})
    expect_verdict(compare_gated(run(9000, 1000), run(18000, 1000), normalize), {"+f"},
                   Result::kFail);
}

TEST_P(Noise, FixedDuration) {
  expect_verdict(compare_gated(run(1000, 9000), run(2500, 7500)), {"+f"}, Result::kFail);
}

TEST_P(Noise, OneSlowerAndOneFaster) {
  expect_verdict(compare_gated(run(1000, 6000, 2000), run(2000, 6000, 1000)), {"+f", "-g"},
                 Result::kPass);
}

TEST_P(Noise, ImprovementUnderNormalize) {
  expect_verdict(compare_gated(run(4000, 6000), run(1000, 9000), true), {"-f"},
                 GetParam() == 1 ? Result::kInconclusive : Result::kPass);
}

TEST_P(Noise, EveryCountDoubles) {
  const ComparisonView diff = compare_gated(run(1000, 5000), run(2000, 10000));
  expect_verdict(diff, {}, Result::kFail);
  EXPECT_THAT(summarize_comparison(diff).format_headline(),
              HasSubstr("The total grew, but no function explains it"));
  EXPECT_THAT(summarize_comparison(diff).advice, HasSubstr("-n"));
  expect_verdict(compare_gated(run(1000, 5000), run(2000, 10000), true), {}, Result::kPass);
}

TEST_P(Noise, RecordedHalfAsLong) {
  const ComparisonView diff = compare_gated(run(1000, 9000), run(1000, 4000), true);
  if (GetParam() > 1) return expect_verdict(diff, {"+f"}, Result::kFail);
  EXPECT_EQ(get_gate(diff).reason, GateReason::kAmbiguousBaseline);
}

TEST_P(Noise, FocusOnWhatGrew) {
  for (const bool normalize : {false, true}) {
    const CompareOptions options{
        .normalize = normalize, .filters = {{Pattern("^f$", "")}, {}}, .gate = GateOptions{5}};
    expect_verdict(compare_pair(run(1000, 9000), run(2000, 9000), options), {"+f"}, Result::kFail);
  }
}

TEST(Verdict, FractionsAreExact) {
  const ComparisonView diff = compare_gated("m;db 0.25\nm;v 1.2\n", "m;db 2.5\nm;v 1.2\n");
  EXPECT_TRUE(diff.is_exact);
  expect_verdict(diff, {"+db"}, Result::kFail);
}

TEST(Verdict, TooFewSamples) {
  const ComparisonView diff = compare_gated("a;b 10\n", "a;b 20\n");
  expect_verdict(diff, {}, Result::kInconclusive);
  EXPECT_TRUE(diff.shows_plain_change);
  EXPECT_THAT(summarize_comparison(diff).format_headline(),
              HasSubstr("10 → 20 samples. Too few samples to tell"));
}

TEST(Verdict, DriftAmongMillionsOfSamples) {
  const ComparisonView diff = compare_gated(make_run(1'000'001, 3'000'000, 1'000'000),
                                            make_run(1'010'000, 3'000'000, 990'000));
  expect_verdict(diff, {}, Result::kPass);
  EXPECT_EQ(diff.comparison.attribution.outcome, Outcome::kUnchanged);
}

TEST(Verdict, AFileAgainstItself) {
  const ComparisonView diff = compare_gated(make_run(1000, 5000), make_run(1000, 5000));
  expect_verdict(diff, {}, Result::kPass);
  EXPECT_EQ(diff.comparison.attribution.outcome, Outcome::kUnchanged);
}

TEST(Verdict, UnrelatedProgramsNeverPass) {
  const ComparisonView diff = compare_gated("main;a 3000\nmain;b 2000\nmain;malloc 100\n",
                                            "main;x 1000\nmain;y 1000\nmain;malloc 50\n");
  EXPECT_THAT(summarize_comparison(diff).format_headline(), HasSubstr("share almost nothing"));
  EXPECT_NE(get_gate(diff).status, Result::kPass);
}

TEST(Verdict, SpreadBetweenRunsIsNoise) {
  const Texts before{make_run(1000, 9000), make_run(1600, 9000), make_run(700, 9000)};
  const Texts after{make_run(1700, 9000), make_run(900, 9000), make_run(1400, 9000)};
  EXPECT_THAT(list_cause_names(compare_runs(before, after)), IsEmpty());
  EXPECT_THAT(list_cause_names(compare_pair(before[0], after[0])), ElementsAre("+f"));
}

TEST(Verdict, RecursionCountsOnce) {
  const ComparisonView diff = compare_pair("f;g;f 3\nf;g 4\nh;f;f 5\n", "f 1\n");
  EXPECT_EQ(diff.functions[0].total.amounts.before, 12);
  EXPECT_EQ(diff.functions[0].self.amounts.before, 8);
}

TEST(Verdict, CommonLeavesTheGateAlone) {
  const ComparisonView diff = compare_pair(make_run(0, 5000), make_run(2000, 5000),
                                           {.gate = GateOptions{5}}, {.common_only = true});
  expect_verdict(diff, {}, Result::kFail);
  EXPECT_EQ(diff.total.after, 7000);
  EXPECT_THAT(format_rows(diff), Not(HasSubstr("main;f")));
}

/// Draws `samples` from 60 functions of falling weight. The fourth is `boost` times as heavy.
std::string simulate_run(std::mt19937& random, int samples, double boost,
                         std::uint64_t period = 1) {
  std::string text;
  for (int i = 0; i < 60; ++i) {
    const double mean = samples / 4.68 / (i + 1) * (i == 3 ? boost : 1);
    text += fmt::format("main;part{};f{} {}\n", i % 7, i,
                        period * std::poisson_distribution<std::uint64_t>(mean)(random));
  }
  return text;
}

TEST(Simulation, FalseAlarmsStayWithinTheStatedRate) {
  constexpr int kPairs = 300;
  for (const int samples : {200, 2000, 200000}) {
    std::mt19937 random(samples);
    int alarms = 0;
    for (int i = 0; i < kPairs; ++i) {
      const std::string before = simulate_run(random, samples, 1);
      alarms += compare_pair(before, simulate_run(random, samples, 1)).causes.empty() ? 0 : 1;
    }
    EXPECT_LE(alarms, kPairs * 5 / 100) << samples;
  }
}

TEST(Simulation, APlantedChangeIsFound) {
  for (const auto& [samples, boost] :
       {std::pair(200, 6.0), std::pair(2000, 2.2), std::pair(200000, 1.15)}) {
    std::mt19937 random(samples);
    int found = 0;
    for (int i = 0; i < 50; ++i) {
      const std::string before = simulate_run(random, samples, 1);
      const Texts causes =
          list_cause_names(compare_pair(before, simulate_run(random, samples, boost)));
      found += !causes.empty() && (causes[0] == "+f3" || causes[0] == "+part3") ? 1 : 0;
    }
    EXPECT_GE(found, 47) << samples;
  }
}

TEST(SampleWeight, PeriodsAreNotTakenForSamples) {
  std::mt19937 random(7);
  const std::string before = simulate_run(random, 3000, 1, 1001001);
  const ComparisonView diff = compare_pair(before, simulate_run(random, 3000, 1, 1001001));
  EXPECT_EQ(diff.comparison.weights.weight, 1001001);
  EXPECT_NEAR(diff.comparison.statistics.samples.before, 3000, 300);
}

}  // namespace flamediff::test
