#include "flamediff/analysis/measurement.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace flamediff {
namespace {

/// With one run, nothing shows how much the machine's speed varies.
constexpr double kSingleRunTotalDrift = 0.05;
/// An unchanged rest with fewer samples on a side is too noisy to measure against.
constexpr double kMinBaselineSamples = 20;

class ChangeMeasurer {
 public:
  ChangeMeasurer(const Statistics& statistics, const Explanation& explanation)
      : statistics_(&statistics),
        explanation_(&explanation),
        buffer_(statistics.runs),
        noise_{statistics.is_exact ? 0 : kRunDrift},
        reference_(statistics.get_reference_total()),
        is_changed_(find_changed_columns()) {
    const ValuePair excluded = compute_side_means(statistics.runs, &RunAggregate::excluded_value);
    // What `--focus` dropped is not tested, so it may have changed.
    ChangeModel assumed = statistics.model;
    assumed.scale = explanation.scale;
    const bool includes_excluded =
        statistics.compares_shares || std::abs(assumed.get_z_score(excluded)) < 2;
    for (const auto& [run, residual] :
         std::views::zip(statistics.runs, explanation.residual_runs)) {
      double unchanged = residual.amount;
      for (ColumnId column = 1; column < is_changed_.size(); ++column)
        unchanged -= is_changed_[column] ? residual.columns[column].self : 0;
      changed_.push_back(run.amount - unchanged);
      baseline_.push_back(std::max(0.0, unchanged) + (includes_excluded ? run.excluded_value : 0));
      if (run.sample_weight > 0)
        baseline_samples_[run.side] += baseline_.back() / run.sample_weight;
    }
  }

  Measurement measure() {
    const std::vector<RunAggregate>& runs = statistics_->runs;
    Measurement result;
    result.total_change = estimate_total(noise_);
    const bool has_single_run =
        runs[1].side == Side::kAfter || runs[runs.size() - 2].side == Side::kBefore;
    result.conservative_total_change = has_single_run && !statistics_->is_exact
                                           ? estimate_total({kSingleRunTotalDrift})
                                           : result.total_change;
    const auto compute_means = [&](const std::vector<double>& amounts) {
      return compute_side_means(runs, [&](const RunAggregate& run) {
        return amounts[static_cast<std::size_t>(&run - runs.data())];
      });
    };
    result.unchanged_amounts = compute_means(baseline_);
    if (statistics_->is_exact) {
      result.added = estimate_against_scale([&](std::size_t index) { return runs[index].amount; });
      result.unscaled_added = result.total_change.value;
    } else if (!explanation_->causes.empty() || std::ranges::contains(is_changed_, true)) {
      result.added = estimate_added([&](std::size_t index) { return changed_[index]; });
      result.unscaled_added = compute_means(changed_).delta() / reference_;
    }
    for (const std::vector<double>& amounts : explanation_->cause_amounts) {
      result.added_by_cause.push_back(
          estimate_added([&](std::size_t index) { return amounts[index]; }));
    }
    if (!statistics_->is_exact)
      result.undetected_changes = estimate_undetected_changes(result.unchanged_amounts);
    return result;
  }

 private:
  /// The functions whose self cost outside the causes is measured along with the causes: those
  /// that are significant themselves, and those that a cause holds much of. With these, cost that
  /// only moved into a cause's stacks adds nothing.
  [[nodiscard]] std::vector<bool> find_changed_columns() const {
    constexpr double kMinPartInCauses = 0.4;
    std::vector<bool> is_changed(statistics_->columns.size());
    for (ColumnId column = 1; !explanation_->causes.empty() && column < is_changed.size();
         ++column) {
      const double outside =
          compute_side_means(explanation_->residual_runs, column, Scope::kSelf).sum();
      is_changed[column] =
          outside < (1 - kMinPartInCauses) *
                        compute_side_means(statistics_->runs, column, Scope::kSelf).sum();
    }
    for (const HypothesisTest& test : explanation_->residual_tests) {
      if (test.scope == Scope::kSelf && test.verdict != Verdict::kNoise)
        is_changed[test.column] = true;
    }
    return is_changed;
  }

  Estimate estimate_total(NoiseModel noise) {
    const Observations totals = buffer_.fill(
        [&](std::size_t index) { return std::pair(statistics_->runs[index].amount, 0.0); });
    if (statistics_->total.before > 0) return estimate_total_change(totals, noise);
    return estimate_value_change(totals, 1, noise).scale_by(1 / reference_);
  }

  template <typename GetAmount>
  Estimate estimate_against_scale(GetAmount get_amount) {
    const Observations amounts =
        buffer_.fill([&](std::size_t index) { return std::pair(get_amount(index), 0.0); });
    return estimate_value_change(amounts, explanation_->scale, noise_)
        .scale_by(1 / (explanation_->scale * reference_));
  }

  template <typename GetAmount>
  Estimate estimate_added(GetAmount get_amount) {
    if (std::min(baseline_samples_.before, baseline_samples_.after) < kMinBaselineSamples)
      return estimate_against_scale(get_amount);
    const Observations amounts = buffer_.fill(
        [&](std::size_t index) { return std::pair(get_amount(index), baseline_[index]); });
    return estimate_added_cost(amounts, noise_).scale_by(1 / reference_);
  }

  std::vector<Estimate> estimate_undetected_changes(ValuePair baseline) {
    constexpr double kMinShare = 0.01;
    const std::vector<RunAggregate>& runs = explanation_->residual_runs;
    // A new function that no sample hit: the "rule of three".
    const double sample_share =
        statistics_->model.variance_per_amount.after / (explanation_->scale * reference_);
    std::vector<Estimate> estimates{{0, 2 * sample_share}};
    for (ColumnId column = 1; column < is_changed_.size(); ++column) {
      for (const Scope scope : {Scope::kSelf, Scope::kTotal}) {
        // Without `-n`, the bound on the total covers a change that is spread over callees.
        if (is_changed_[column] ||
            (scope == Scope::kTotal &&
             (!statistics_->compares_shares || statistics_->traits[column].shift.total_is_shifted)))
          continue;
        const ValuePair means = compute_side_means(runs, column, scope);
        const ValuePair shares{means.before / baseline.before, means.after / baseline.after};
        const double max_share = std::max(shares.before, shares.after);
        if (!(max_share >= kMinShare) || (scope == Scope::kTotal && max_share > 0.5)) continue;
        const auto get_amount = [&](std::size_t index) {
          return runs[index].columns[column][scope];
        };
        if (max_share > 0.5 && !statistics_->compares_shares) {
          estimates.push_back(estimate_against_scale(get_amount));
        } else if (max_share >= 1 - 1e-9) {
          estimates.push_back({0, 1});  // Shares say nothing about the only function.
        } else {
          const Observations amounts = buffer_.fill([&](std::size_t index) {
            return std::pair(get_amount(index), baseline_[index] - get_amount(index));
          });
          estimates.push_back(estimate_added_cost(amounts, noise_).scale_by(1 / reference_));
        }
      }
    }
    return estimates;
  }

  const Statistics* statistics_;
  const Explanation* explanation_;
  ObservationBuffer buffer_;
  NoiseModel noise_;
  double reference_;
  std::vector<bool> is_changed_;  ///< By ColumnId.
  std::vector<double> changed_;   ///< By run, as is `baseline_`.
  std::vector<double> baseline_;
  ValuePair baseline_samples_;
};

}  // namespace

Measurement measure_change(const Statistics& statistics, const Explanation& explanation) {
  return ChangeMeasurer(statistics, explanation).measure();
}

}  // namespace flamediff
