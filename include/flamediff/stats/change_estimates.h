#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "flamediff/stats/estimate.h"

namespace flamediff {

// Estimators of the change between two sets of runs. Each takes the larger of two variances: what
// sampling and drift predict, and what the spread between runs shows. docs/noise.md derives them.

/// An amount in one run.
struct Observation {
  double value;
  double reference;  ///< The amount that `value` is measured against, where an estimator uses one.
  double sample_weight;  ///< 0 for exact counts.
  std::optional<std::uint32_t> pair_index;
};

/// Neither side is empty. Runs are paired if the sides have the same pair indices in one order.
struct Observations {
  std::span<const Observation> before;
  std::span<const Observation> after;
};

struct NoiseModel {
  /// The relative standard deviation of an amount between runs, apart from sampling.
  double drift = 0;
  /// The variance of a share's sample count in one run, apart from sampling, whatever its size.
  double burst_variance = 0;
};

/// The change in `value / reference`, where `reference` includes `value`. The standard error is
/// that under no change, as a test needs. Sample weights must be positive.
[[nodiscard]] Estimate estimate_share_change(Observations runs, NoiseModel noise);

/// The mean value after, less `before_scale` times the mean value before.
[[nodiscard]] Estimate estimate_value_change(Observations runs, double before_scale,
                                             NoiseModel noise);

/// The relative change in the mean value, which must be positive before.
[[nodiscard]] Estimate estimate_total_change(Observations runs, NoiseModel noise);

/// The change in the value, in amounts before, given that the true cost of `reference` is
/// constant. `reference` excludes `value`, and must be positive on both sides.
[[nodiscard]] Estimate estimate_added_cost(Observations runs, NoiseModel noise);

}  // namespace flamediff
