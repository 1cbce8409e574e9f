#include "flamediff/analysis/gate.h"

#include <algorithm>
#include <cmath>

namespace flamediff {
namespace {

class GateEvaluator {
 public:
  GateEvaluator(const Statistics& statistics, const Attribution& attribution,
                const GateOptions& options)
      : statistics_(&statistics),
        attribution_(&attribution),
        measurement_(&attribution.measurement),
        options_(options),
        limit_(options.limit_percent / 100) {}

  [[nodiscard]] GateResult evaluate() const {
    using enum GateReason;
    if (attribution_->outcome == Outcome::kEmptySide)
      return {GateStatus::kInconclusive, kEmptySide, options_.limit_percent};
    const bool uses_total = !statistics_->compares_shares;
    std::optional<Estimate> added = measurement_->added;
    // If the causes only kept their amounts while the rest shrank, either the machine was faster
    // or the rest improved. Interleaved runs were on one machine.
    const bool is_relative_only = uses_total && added && is_above_limit(added->value) &&
                                  !is_above_limit(2 * measurement_->unscaled_added) &&
                                  measurement_->total_change.value < 0 &&
                                  is_significant(measurement_->total_change);
    if (is_relative_only && statistics_->runs.front().pair_index) added.reset();

    std::vector<Estimate> bounded = measurement_->undetected_changes;
    if (added) bounded.push_back(*added);
    if (uses_total) bounded.push_back(measurement_->total_change);
    const Estimate worst =
        std::ranges::max(bounded, {}, [&](Estimate estimate) { return get_upper_bound(estimate); });
    const Estimate estimate = added        ? *added
                              : uses_total ? measurement_->total_change
                                           : measurement_->get_undetected_change();
    const auto make_result = [&](GateStatus status, GateReason reason, Estimate change) {
      return GateResult{status, reason, options_.limit_percent, change,
                        std::max(0.0, get_upper_bound(worst))};
    };

    if (added && is_failure(*added)) {
      if (is_relative_only)
        return make_result(GateStatus::kInconclusive, kAmbiguousBaseline, *added);
      return make_result(GateStatus::kFail,
                         attribution_->causes.empty() ? kTotalAboveLimit : kCausesAboveLimit,
                         *added);
    }
    if (uses_total && is_failure(measurement_->conservative_total_change))
      return make_result(GateStatus::kFail, kTotalAboveLimit, measurement_->total_change);
    if (attribution_->outcome == Outcome::kUnrelated)
      return make_result(GateStatus::kInconclusive, kUnrelatedSides, estimate);
    if (attribution_->has_ambiguous_baseline)
      return make_result(GateStatus::kInconclusive, kAmbiguousBaseline, estimate);
    if (!is_above_limit(estimate.value) && !is_above_limit(get_upper_bound(worst) / 2))
      return make_result(GateStatus::kPass, kWithinLimit, estimate);
    GateResult result = make_result(GateStatus::kInconclusive, kTooNoisy,
                                    worst.value > std::max(estimate.value, limit_) && uses_total
                                        ? measurement_->total_change
                                        : estimate);
    result.required_sample_factor = estimate_sample_factor(result.added, worst);
    return result;
  }

 private:
  [[nodiscard]] bool is_above_limit(double fraction) const {
    return fraction > limit_ * (1 + 1e-12);
  }

  /// The causes and the total can each fail the gate, so each gets half of the error rate.
  [[nodiscard]] double get_failure_margin(Estimate estimate) const {
    return compute_margin(estimate, options_.false_failure_rate / 2);
  }

  [[nodiscard]] bool is_failure(Estimate estimate) const {
    return is_above_limit(estimate.value) && estimate.value > get_failure_margin(estimate);
  }

  [[nodiscard]] double get_upper_bound(Estimate estimate) const {
    return estimate.value + compute_margin(estimate, options_.false_pass_rate);
  }

  /// Assumes that the estimate stays, and that margins shrink with the root of the sample count.
  [[nodiscard]] double estimate_sample_factor(Estimate estimate, Estimate worst) const {
    if (is_above_limit(estimate.value))
      return std::pow(get_failure_margin(estimate) / estimate.value, 2);
    if (limit_ == 0) return 0;
    return std::pow(compute_margin(worst, options_.false_pass_rate) /
                        (2 * limit_ - std::clamp(worst.value, 0.0, limit_)),
                    2);
  }

  const Statistics* statistics_;
  const Attribution* attribution_;
  const Measurement* measurement_;
  GateOptions options_;
  double limit_;
};

}  // namespace

GateResult evaluate_gate(const Statistics& statistics, const Attribution& attribution,
                         const GateOptions& options) {
  return GateEvaluator(statistics, attribution, options).evaluate();
}

}  // namespace flamediff
