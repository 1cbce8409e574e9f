#include "flamediff/stats/change_estimates.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

namespace flamediff {
namespace {

double square(double value) { return value * value; }

/// One run's contribution to a side's mean, with the variance that the model predicts for it.
struct Term {
  double value;
  double variance;
};

template <typename GetValue>
double compute_mean(std::span<const Observation> runs, GetValue get_value) {
  double sum = 0;
  for (const Observation& run : runs) sum += std::invoke(get_value, run);
  return sum / static_cast<double>(runs.size());
}

/// Means over one side's runs.
struct SideMeans {
  explicit SideMeans(std::span<const Observation> runs)
      : value(compute_mean(runs, &Observation::value)),
        reference(compute_mean(runs, &Observation::reference)),
        run_count(static_cast<double>(runs.size())) {}

  /// The run's ratio, linearised so that the mean over the runs is the ratio of the means.
  [[nodiscard]] double get_ratio_term(const Observation& run) const {
    return (value + run.value - value / reference * run.reference) / reference;
  }

  /// The Poisson variance of a run's value. A side with no sample does not prove a rate of zero.
  [[nodiscard]] double get_sampling_variance(const Observation& run) const {
    return std::max(value, run.sample_weight / run_count) * run.sample_weight;
  }

  double value;
  double reference;
  double run_count;
};

bool are_paired(Observations runs) {
  return runs.before.size() > 1 &&
         std::ranges::equal(runs.before, runs.after,
                            [](const Observation& a, const Observation& b) {
                              return a.pair_index && a.pair_index == b.pair_index;
                            });
}

/// Only the variance beyond the model's is estimated from the runs, so only that part costs
/// degrees of freedom (Satterthwaite's approximation).
Estimate combine_variances(double value, double model_variance, double observed_variance,
                           double degrees_of_freedom) {
  if (observed_variance <= model_variance) return {value, std::sqrt(model_variance)};
  return {value, std::sqrt(observed_variance),
          degrees_of_freedom * square(observed_variance / (observed_variance - model_variance))};
}

/// `get_term(run, side_index)` gives a Term.
template <typename GetTerm>
Estimate estimate_mean_difference(Observations runs, GetTerm get_term) {
  const std::array sides{runs.before, runs.after};
  std::array<double, 2> means{};
  double model_variance = 0;
  double repeated_model_variance = 0;  // Of the sides with several runs, as is the next.
  double observed_variance = 0;
#pragma GCC unroll 2
  for (std::size_t side = 0; side < 2; ++side) {
    const auto count = static_cast<double>(sides[side].size());
    double variance = 0;
    for (const Observation& run : sides[side]) {
      const Term term = get_term(run, side);
      means[side] += term.value / count;
      variance += term.variance / square(count);
    }
    model_variance += variance;
    if (count == 1) continue;
    repeated_model_variance += variance;
    observed_variance += compute_mean(sides[side],
                                      [&](const Observation& run) {
                                        return square(get_term(run, side).value - means[side]);
                                      }) /
                         (count - 1);
  }
  const double difference = means[1] - means[0];
  if (are_paired(runs)) {
    const auto count = static_cast<double>(runs.before.size());
    double scatter = 0;
    for (std::size_t i = 0; i < runs.before.size(); ++i) {
      scatter +=
          square(get_term(runs.after[i], 1).value - get_term(runs.before[i], 0).value - difference);
    }
    return combine_variances(difference, model_variance, scatter / count / (count - 1), count - 1);
  }
  // A side with one run is taken to be as overdispersed as the other.
  if (repeated_model_variance > 0) observed_variance *= model_variance / repeated_model_variance;
  return combine_variances(difference, model_variance, observed_variance,
                           static_cast<double>(runs.before.size() + runs.after.size()) - 2);
}

Estimate compute_share_change(Observations runs, NoiseModel noise) {
  const std::array means{SideMeans(runs.before), SideMeans(runs.after)};
  double value_samples = 0;
  double reference_samples = 0;
  const auto add_samples = [&](const Observation& run) {
    value_samples += run.value / run.sample_weight;
    reference_samples += run.reference / run.sample_weight;
  };
  std::ranges::for_each(runs.before, add_samples);
  std::ranges::for_each(runs.after, add_samples);
  const double pooled_share = value_samples / reference_samples;
  const double spread = pooled_share * (1 - pooled_share);
  constexpr double kRoundingError = 1e-12;
  if (spread <= kRoundingError) return {};
  return estimate_mean_difference(runs, [&](const Observation& run, std::size_t side) {
    return Term{means[side].get_ratio_term(run),
                (spread * run.reference + noise.burst_variance * run.sample_weight) *
                        run.sample_weight / square(means[side].reference) +
                    square(noise.drift * spread)};
  });
}

Estimate compute_value_change(Observations runs, double before_scale, NoiseModel noise) {
  const std::array means{SideMeans(runs.before), SideMeans(runs.after)};
  return estimate_mean_difference(runs, [&](const Observation& run, std::size_t side) {
    const double scale = side == 0 ? before_scale : 1;
    return Term{scale * run.value, square(scale) * (means[side].get_sampling_variance(run) +
                                                    square(noise.drift * means[side].value))};
  });
}

/// Has the compiler specialise `estimate` for one run a side, which removes most divisions.
template <typename Estimator>
[[gnu::flatten]] Estimate specialize_for_single_runs(Observations runs, Estimator estimate) {
  if (runs.before.size() != 1 || runs.after.size() != 1) return estimate(runs);
  return estimate(Observations{runs.before.first(1), runs.after.first(1)});
}

}  // namespace

Estimate estimate_share_change(Observations runs, NoiseModel noise) {
  return specialize_for_single_runs(
      runs, [&](Observations known) { return compute_share_change(known, noise); });
}

Estimate estimate_value_change(Observations runs, double before_scale, NoiseModel noise) {
  return specialize_for_single_runs(
      runs, [&](Observations known) { return compute_value_change(known, before_scale, noise); });
}

Estimate estimate_total_change(Observations runs, NoiseModel noise) {
  const double before = compute_mean(runs.before, &Observation::value);
  const double after = compute_mean(runs.after, &Observation::value);
  // The delta method: the ratio's error is that of `after - ratio * before`, over `before`.
  Estimate estimate = estimate_value_change(runs, after / before, noise).scale_by(1 / before);
  estimate.value = (after - before) / before;
  return estimate;
}

Estimate estimate_added_cost(Observations runs, NoiseModel noise) {
  const std::array means{SideMeans(runs.before), SideMeans(runs.after)};
  const auto get_term = [&](const Observation& run, std::size_t side) {
    const SideMeans& mean = means[side];
    const double ratio = mean.value / mean.reference;
    const double sampling_variance =
        mean.get_sampling_variance(run) + square(ratio) * mean.reference * run.sample_weight;
    return Term{mean.get_ratio_term(run),
                sampling_variance / square(mean.reference) + square(noise.drift * ratio)};
  };
  return estimate_mean_difference(runs, get_term).scale_by(means[0].reference);
}

}  // namespace flamediff
