#include "flamediff/base/error.h"
#include "flamediff/base/text.h"
#include "flamediff/view/summary.h"
#include "simulation.h"

namespace flamediff::test {

using Gate = SimulationTest;

TEST_F(Gate, AUniformSlowdownDoesNotPassWithOneRun) {
  const MeanCounts before = scale_counts(make_baseline(), 10);
  const ComparisonView view = compare_means(before, scale_counts(before, 1.1), 1);
  EXPECT_EQ(get_gate(view).reason, GateReason::kTooNoisy);
  EXPECT_THAT(describe_gate(view), HasSubstr("about 3 such runs a side"));
}

TEST_F(Gate, AStalledRunDoesNotHideARegression) {
  const MeanCounts slower = override_counts(make_baseline(), {{"main;hot", 4000}});
  Texts after = draw_runs(slower, 4);
  after.push_back(draw_run(override_counts(slower, {{"main;page_fault", 20000}})));
  EXPECT_NE(
      get_gate(compare_runs(draw_runs(make_baseline(), 5), after, {.gate = GateOptions{5}})).status,
      GateStatus::kPass);
}

TEST_F(Gate, AFasterMachineDoesNotHideARegression) {
  const ComparisonView view = compare_means(
      make_baseline(), scale_counts(override_counts(make_baseline(), {{"main;hot", 4000}}), 0.7));
  EXPECT_THAT(list_cause_names(view), ElementsAre("+hot"));
  EXPECT_EQ(get_gate(view).status, GateStatus::kFail);
  EXPECT_NEAR(get_gate(view).added.value, 0.2, 0.02);
}

TEST_F(Gate, ABroadImprovementDoesNotFailTheFunctionThatStayed) {
  const MeanCounts after =
      override_counts(scale_counts(make_baseline(), 0.6), {{"main;hot", 2000}});
  EXPECT_NE(get_gate(compare_means(make_baseline(), after)).status, GateStatus::kFail);
}

TEST_F(Gate, MeasuresFunctionsBeyondTheLimitOnCauses) {
  MeanCounts before;
  MeanCounts after;
  for (int i = 0; i < 200; ++i) {
    before[fmt::format("main;f{}", i)] = 500;
    after[fmt::format("main;f{}", i)] = i < 60 ? 750 : 500;
  }
  EXPECT_NEAR(get_gate(compare_means(before, after, 1, true)).added.value, 0.15, 0.015);
}

TEST_F(Gate, IdleTimeIsNotWork) {
  const MeanCounts waiting = override_counts(make_baseline(), {{"(idle)", 10000}});
  const MeanCounts busier = override_counts(scale_counts(make_baseline(), 1.5), {{"(idle)", 5000}});
  const ComparisonView view = compare_means(waiting, busier);
  EXPECT_EQ(get_gate(view).status, GateStatus::kFail);
  EXPECT_THAT(summarize_comparison(view).notes,
              testing::Contains(HasSubstr("Idle time in (idle) is excluded")));
  EXPECT_EQ(get_gate(compare_means(make_baseline(), waiting)).status, GateStatus::kPass);
  EXPECT_EQ(compare_pair("f 1\n(idle) 2\n", "f 1\n(idle) 2\n", {.includes_idle = true}).total.after,
            3);
}

TEST_F(Gate, TransparentFramesCountInTheirCallers) {
  EXPECT_EQ(format_rows("main;f 5\nmain;f;runtime.asyncPreempt;g 2\n"), "main;f 7\n");
}

TEST_F(Gate, CallersMissingFromTruncatedStacksAreNoCause) {
  const auto make_means = [](int depth) {
    MeanCounts means;
    for (int i = 0; i < 60; ++i) {
      std::string stack = depth > 125 ? "" : "main;parse;";
      for (int level = 0; level < std::min(depth, 126); ++level) stack += "walk;";
      means[stack + fmt::format("leaf{}", i)] = 100;
    }
    return means;
  };
  const ComparisonView view = compare_means(make_means(140), make_means(100));
  EXPECT_THAT(list_cause_names(view), IsEmpty());
  EXPECT_THAT(view.shifts, IsEmpty());
  EXPECT_EQ(get_gate(view).status, GateStatus::kPass);
}

TEST_F(Gate, IsBlindOnSuspectInput) {
  const std::string run = draw_run(make_baseline());
  EXPECT_EQ(get_gate(compare_gated(run, run + "main;mod")).reason, GateReason::kIncompleteInput);
  EXPECT_EQ(get_gate(compare_gated(draw_run(make_baseline(), 1001001), run)).reason,
            GateReason::kDifferentUnits);
  EXPECT_EQ(get_gate(compare_gated(run, "(idle) 5\n")).reason, GateReason::kEmptySide);
  EXPECT_EQ(get_gate(compare_gated("m;a 4000\nm;b 6000\n", "m;a 5\nm;b 6\n", true)).reason,
            GateReason::kTooNoisy);
  EXPECT_EQ(get_gate(compare_gated("m;a 14003\nm;b 5997\n", "m;a 15556\nm;b 4444\n", true)).reason,
            GateReason::kAmbiguousBaseline);
}

TEST_F(Gate, ARepeatedRunCountsOnce) {
  const Texts runs = draw_runs(make_baseline(), 3);
  const ComparisonView view = compare_runs({runs[0], runs[0]}, {runs[1]});
  EXPECT_EQ(view.stacks.before_runs, 1);
  EXPECT_THAT(view.warnings, ElementsAre(HasSubstr("counts once")));
  EXPECT_THROW(compare_runs(runs, {runs[2]}), Error);
}

TEST_F(Gate, AGuessedWeightDecidesNothing) {
  const ComparisonView view = compare_gated("m;a 5000000\nm;b 4750000\nm;c 5250000\n",
                                            "m;a 7000000\nm;b 5000000\nm;c 4750000\n");
  EXPECT_EQ(get_gate(view).reason, GateReason::kGuessedWeight);
  EXPECT_THAT(describe_gate(view), HasSubstr("--sample-weight"));
}

TEST_F(Gate, ACostShiftUnderOneGuessedWeightAloneDoesNotPass) {
  const std::string before = "m;a 911000\nm;a;x 110000\nm;b 2050000\n";
  const std::string after = "m;a 809000\nm;a;x 257000\nm;b 2015000\n";
  const auto get_status = [&](double weight) {
    return get_gate(compare_pair(before, after, {.sample_weight = weight, .gate = GateOptions{5}}))
        .status;
  };
  EXPECT_EQ(get_status(1), GateStatus::kPass);
  EXPECT_EQ(get_status(1000), GateStatus::kFail);
  EXPECT_EQ(get_gate(compare_gated(before, after)).reason, GateReason::kGuessedWeight);
}

TEST_F(Gate, InfersTheWeightFromTheCounts) {
  const auto infer_weight = [&](const MeanCounts& means, double period) {
    const std::string before = draw_run(means, period);
    return compare_gated(before, draw_run(means, period)).comparison.weights.weight;
  };
  EXPECT_EQ(infer_weight(make_baseline(), 250000), 250000);
  EXPECT_EQ(infer_weight(scale_counts(make_baseline(), 100), 1), 1);
  EXPECT_NEAR(infer_weight(scale_counts(make_baseline(), 0.03), 0.004), 0.004, 1e-9);
  EXPECT_EQ(compare_gated("a 600\nb 400\n", "a 800\nb 400\n").comparison.weights.weight, 1);
}

TEST_F(Gate, ATrivialExactDifferenceIsNoHeadline) {
  const ComparisonView view = compare_pair("m;work 7000000\nm;getenv 100\n",
                                           "m;work 7000000\nm;getenv 563\n", {.sample_weight = 0});
  EXPECT_THAT(list_cause_names(view), IsEmpty());
  EXPECT_EQ(summarize_comparison(view).change, "No material change: +0.007%");
}

TEST_F(Gate, IntervalsCoverTheTrueChange) {
  constexpr int kTrialCount = 100;
  int covered_count = 0;
  for (int trial = 0; trial < kTrialCount; ++trial) {
    const ComparisonView view =
        compare_means(make_baseline(), override_counts(make_baseline(), {{"main;hot", 3000}}), 1);
    const Interval interval = compute_confidence_interval(view.causes.at(0).added);
    covered_count += interval.low <= 0.1 && 0.1 <= interval.high ? 1 : 0;
  }
  EXPECT_GE(covered_count, 90);
}

/// Edits that leave the work as it is, applied to the same samples after.
TEST_F(Gate, RefactoringAndScalingKeepTheResult) {
  for (int trial = 0; trial < 30; ++trial) {
    const std::string function = fmt::format("main;module{0};f{0}", trial % 10);
    const bool is_slower = trial % 2 == 0;
    const std::string before = draw_run(make_baseline());
    const std::string after =
        draw_run(override_counts(make_baseline(), {{function, is_slower ? 1300 : 100}}));
    const GateStatus opposite = is_slower ? GateStatus::kPass : GateStatus::kFail;
    const std::string frame = std::array{"main;", ";module3;", ";hot "}.at(random_() % 3);
    const std::string wrapped = frame == "main;" ? "wrapper;main;" : ";wrapper" + frame;
    const std::string renamed = frame.substr(0, 2) + "_renamed" + frame.substr(frame.size() - 1);
    for (const std::string& edited :
         {after, replace_all(after, frame, wrapped), replace_all(after, frame, renamed)}) {
      EXPECT_NE(get_gate(compare_gated(before, edited)).status, opposite) << trial << frame;
    }
    EXPECT_NE(get_gate(compare_gated(before, replace_all(after, "\n", "0\n"), true)).status,
              opposite)
        << trial;
    EXPECT_NE(get_gate(compare_gated(replace_all(before, "\n", "000\n"), after, true)).status,
              opposite)
        << trial;
  }
}

}  // namespace flamediff::test
