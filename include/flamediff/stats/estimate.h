#pragma once

#include <limits>
#include <span>

namespace flamediff {

/// A measured quantity. Its error follows Student's t distribution, scaled by `standard_error`.
struct Estimate {
  double value = 0;
  double standard_error = 0;
  double degrees_of_freedom = std::numeric_limits<double>::infinity();

  /// The same estimate in a unit that is `factor` times smaller. `factor` must be positive.
  [[nodiscard]] Estimate scale_by(double factor) const {
    return {value * factor, standard_error * factor, degrees_of_freedom};
  }
};

struct Interval {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

/// The distance that the error exceeds, in one direction, with probability `tail_probability`.
[[nodiscard]] double compute_margin(Estimate estimate, double tail_probability);

[[nodiscard]] Interval compute_confidence_interval(Estimate estimate,
                                                   double confidence_level = 0.95);

/// The standard normal score with about the same tail probability as the estimate's t score.
[[nodiscard]] double compute_z_score(Estimate estimate);

/// The least |z| that Benjamini and Hochberg's procedure calls a discovery, or infinity.
[[nodiscard]] double compute_fdr_threshold(std::span<const double> z_scores,
                                           double false_discovery_rate);

}  // namespace flamediff
