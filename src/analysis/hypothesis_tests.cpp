#include "flamediff/analysis/hypothesis_tests.h"

#include <algorithm>
#include <cmath>

#include "flamediff/base/parallel.h"

namespace flamediff {
namespace {

constexpr double kFalseDiscoveryRate = 0.05;
constexpr double kCriticalZ = 1.959964;  // Two-sided, at that rate.
/// The drift of the runtime's own work. It is higher where no second run shows its spread.
constexpr double kRuntimeDrift = 0.15;
constexpr double kSingleRunRuntimeDrift = 0.25;
/// An interrupt or a stall puts several samples in a row into a function that otherwise has none.
constexpr double kBurstVariance = 4;
/// The spread of two or three runs is too uncertain to be used alone. These extra degrees of
/// freedom stand for what all functions show together: that it seldom exceeds the model by far.
constexpr double kPriorDegreesOfFreedom = 16;

double compute_moderated_z(Estimate estimate) {
  estimate.degrees_of_freedom += kPriorDegreesOfFreedom;
  return compute_z_score(estimate);
}

class TestEvaluator {
 public:
  TestEvaluator(const Statistics& statistics, std::span<const RunAggregate> runs,
                TestOptions options)
      : statistics_(&statistics), runs_(runs), options_(options), buffer_(runs) {
    ValuePair run_counts;
    for (const RunAggregate& run : runs) {
      samples_[run.side] += run.get_unfiltered_total() / run.sample_weight;
      run_counts[run.side] += 1;
    }
    has_single_run_ = std::min(run_counts.before, run_counts.after) == 1;
  }

  [[nodiscard]] bool has_samples() const { return samples_.before >= 1 && samples_.after >= 1; }

  /// Returns nothing if the figure has too few samples.
  std::optional<HypothesisTest> evaluate_test(ColumnId column, Scope scope) {
    // A function that a report does not list may have had anything up to its threshold.
    const auto get_amount = [&](const RunAggregate& run) {
      const double amount = run.columns[column][scope];
      return amount > 0 ? amount : run.reporting_threshold;
    };
    ValuePair counts;
    for (const RunAggregate& run : runs_) counts[run.side] += get_amount(run) / run.sample_weight;
    if (counts.sum() < kMinTestSamples * (1 - 1e-9)) return std::nullopt;
    HypothesisTest test{column, scope};
    if (!options_.scores_all && !exceeds_sampling_noise(counts)) return test;

    const NoiseModel noise = get_noise_model(column, counts);
    const Observations observations = buffer_.fill([&](std::size_t index) {
      return std::pair(get_amount(runs_[index]), runs_[index].get_unfiltered_total());
    });
    test.share_z = compute_moderated_z(estimate_share_change(observations, noise));
    const double amount_z =
        compute_moderated_z(estimate_value_change(observations, options_.scale, noise));
    test.score = std::clamp(test.share_z > 0 ? amount_z : -amount_z, 0.0, std::abs(test.share_z));
    if (statistics_->has_cut &&
        compute_side_means(runs_, column, scope)[test.share_z > 0 ? Side::kAfter : Side::kBefore] <=
            0)
      test.score = 0;
    return test;
  }

 private:
  [[nodiscard]] NoiseModel get_noise_model(ColumnId column, ValuePair counts) const {
    // A burst matters only for a function with few samples of its own in a run.
    constexpr double kMaxBurstSamples = 20;
    const double runtime_drift = has_single_run_ ? kSingleRunRuntimeDrift : kRuntimeDrift;
    return {
        statistics_->traits[column].is_runtime ? runtime_drift : kRunDrift,
        counts.sum() < kMaxBurstSamples * static_cast<double>(runs_.size()) ? kBurstVariance : 0};
  }

  [[nodiscard]] bool exceeds_sampling_noise(ValuePair counts) const {
    const double share = counts.sum() / samples_.sum();
    const double change = counts.after / samples_.after - counts.before / samples_.before;
    return change * change > kCriticalZ * kCriticalZ * share * (1 - share) *
                                 (1 / samples_.before + 1 / samples_.after);
  }

  const Statistics* statistics_;
  std::span<const RunAggregate> runs_;
  TestOptions options_;
  ObservationBuffer buffer_;
  ValuePair samples_;
  bool has_single_run_ = false;
};

}  // namespace

std::vector<HypothesisTest> plan_tests(const Statistics& statistics) {
  std::vector<HypothesisTest> tests;
  for (ColumnId column = 1; column < statistics.columns.size(); ++column) {
    const ShiftFlags shift = statistics.traits[column].shift;
    if (!shift.total_is_shifted) tests.push_back({column, Scope::kTotal});
    if (!shift.self_is_shifted) tests.push_back({column, Scope::kSelf});
  }
  return tests;
}

std::vector<HypothesisTest> run_tests(const Statistics& statistics,
                                      std::span<const RunAggregate> runs,
                                      std::span<const HypothesisTest> tests, TestOptions options) {
  if (!TestEvaluator(statistics, runs, options).has_samples()) return {};
  constexpr std::size_t kStepsPerObservation = 20;
  std::vector<HypothesisTest> results(tests.size());
  parallel_for_ranges(
      tests.size(), runs.size() * kStepsPerObservation, [&](std::size_t first, std::size_t end) {
        TestEvaluator evaluator(statistics, runs, options);
        for (std::size_t index = first; index < end; ++index) {
          results[index] = evaluator.evaluate_test(tests[index].column, tests[index].scope)
                               .value_or(HypothesisTest{});
        }
      });
  std::erase_if(results,
                [](const HypothesisTest& test) { return test.column == ColumnMap::kOtherColumn; });
  std::vector<double> z_scores(results.size() + options.omitted_count);
  std::ranges::transform(results, z_scores.begin(), &HypothesisTest::share_z);
  const double threshold = compute_fdr_threshold(z_scores, kFalseDiscoveryRate);
  for (HypothesisTest& test : results) {
    if (std::abs(test.share_z) >= threshold && test.score > kCriticalZ)
      test.verdict = classify_change(test.share_z);
  }
  return results;
}

}  // namespace flamediff
