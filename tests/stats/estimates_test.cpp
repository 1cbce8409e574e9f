#include <array>
#include <cmath>

#include "flamediff/stats/change_estimates.h"
#include "support.h"

// The expected values were computed with mpmath from the textbook formulas.

namespace flamediff::test {
namespace {

using Runs = std::vector<Observation>;

Runs make_runs(const std::vector<double>& values, double sample_weight, bool is_paired = false) {
  Runs runs;
  for (const double value : values) {
    runs.push_back({value, 0, sample_weight,
                    is_paired ? std::optional<std::uint32_t>(runs.size()) : std::nullopt});
  }
  return runs;
}

}  // namespace

TEST(Estimate, MarginsAreQuantilesOfStudentsT) {
  EXPECT_NEAR(compute_margin({0, 2}, 0.05), 2 * 1.644853627, 1e-8);
  EXPECT_NEAR(compute_margin({0, 1, 10}, 1e-5), 7.526954019, 1e-8);
  const Interval interval = compute_confidence_interval({10, 1, 4});
  EXPECT_NEAR(interval.low, 10 - 2.776445105, 1e-8);
  EXPECT_NEAR(interval.high, 10 + 2.776445105, 1e-8);
}

TEST(Estimate, ZScoreHasTheSameTailProbability) {
  EXPECT_EQ(compute_z_score({-6, 2}), -3);
  EXPECT_NEAR(compute_z_score({6, 2, 16}), 2.632356, 0.003);
}

TEST(Estimate, FdrThresholdFollowsTheStepUpRule) {
  // 2.5 alone would fail the threshold for one discovery in five, 2.576.
  EXPECT_NEAR(compute_fdr_threshold(std::array{2.5, -2.4, 2.0, 0.3, 0.0}, 0.05), 2.326347874, 1e-8);
  EXPECT_TRUE(std::isinf(compute_fdr_threshold(std::array{2.5, 0.1, 0.2, 0.3, 0.0}, 0.05)));
}

TEST(ChangeEstimates, ShareChangeIsTheTwoProportionTest) {
  const Estimate estimate =
      estimate_share_change({Runs{{100, 1000, 1}}, Runs{{1500, 11000, 10}}}, {});
  EXPECT_NEAR(estimate.value, 0.0363636364, 1e-9);
  EXPECT_NEAR(estimate.standard_error, 0.0141497862, 1e-9);
}

TEST(ChangeEstimates, TotalChangeHasSamplingErrorAndDrift) {
  const Estimate estimate =
      estimate_total_change({make_runs({400}, 1), make_runs({440}, 1)}, {.drift = 0.01});
  EXPECT_NEAR(estimate.value, 0.1, 1e-12);
  EXPECT_NEAR(estimate.standard_error, 0.0775693238, 1e-9);
}

TEST(ChangeEstimates, AddedCostIsMeasuredAgainstTheReference) {
  const Estimate estimate = estimate_added_cost({Runs{{100, 900, 1}}, Runs{{200, 800, 1}}}, {});
  EXPECT_NEAR(estimate.value, 125, 1e-9);
  EXPECT_NEAR(estimate.standard_error, 20.67649296, 1e-7);
}

TEST(ChangeEstimates, SpreadAloneGivesTheTwoSampleTTest) {
  const Estimate estimate =
      estimate_value_change({make_runs({10, 20, 30}, 0), make_runs({13, 25, 37}, 0)}, 1, {});
  EXPECT_NEAR(estimate.value, 5, 1e-12);
  EXPECT_NEAR(estimate.standard_error, std::sqrt((100.0 + 144) / 3), 1e-12);
  EXPECT_NEAR(estimate.degrees_of_freedom, 4, 1e-12);
}

TEST(ChangeEstimates, PairingGivesThePairedTTest) {
  const Estimate estimate = estimate_value_change(
      {make_runs({10, 20, 30}, 0, true), make_runs({13, 25, 37}, 0, true)}, 1, {});
  EXPECT_NEAR(estimate.standard_error, std::sqrt(4.0 / 3), 1e-12);
  EXPECT_NEAR(estimate.degrees_of_freedom, 2, 1e-12);
}

}  // namespace flamediff::test
