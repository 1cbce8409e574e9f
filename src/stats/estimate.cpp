#include "flamediff/stats/estimate.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace flamediff {
namespace {

double compute_normal_critical_value(double tail_probability) {
  return std::numbers::sqrt2 * boost::math::erfc_inv(2 * tail_probability);
}

}  // namespace

double compute_margin(Estimate estimate, double tail_probability) {
  constexpr double kNormalDegreesOfFreedom = 1e6;
  if (estimate.degrees_of_freedom > kNormalDegreesOfFreedom)
    return estimate.standard_error * compute_normal_critical_value(tail_probability);
  return -estimate.standard_error *
         quantile(boost::math::students_t(estimate.degrees_of_freedom), tail_probability);
}

Interval compute_confidence_interval(Estimate estimate, double confidence_level) {
  const double margin = compute_margin(estimate, (1 - confidence_level) / 2);
  return {estimate.value, estimate.value - margin, estimate.value + margin};
}

double compute_z_score(Estimate estimate) {
  if (estimate.value == 0) return 0;
  const double t = estimate.value / estimate.standard_error;
  const double freedom = estimate.degrees_of_freedom;
  if (std::isinf(freedom)) return t;
  // Wallace (1959), "Bounds on normal approximations to Student's and the chi-square
  // distributions".
  return std::copysign(
      (8 * freedom + 1) / (8 * freedom + 3) * std::sqrt(freedom * std::log1p(t * t / freedom)), t);
}

// The step-up rule selects the largest set that passes the threshold for a set of its size,
// which needs no sorting.
double compute_fdr_threshold(std::span<const double> z_scores, double false_discovery_rate) {
  std::vector<double> remaining;
  std::ranges::copy_if(z_scores, std::back_inserter(remaining),
                       [min_z = compute_normal_critical_value(false_discovery_rate / 2)](double z) {
                         return std::abs(z) >= min_z;
                       });
  while (!remaining.empty()) {
    const double p_value = false_discovery_rate * static_cast<double>(remaining.size()) /
                           static_cast<double>(z_scores.size());
    const double threshold = compute_normal_critical_value(p_value / 2);
    if (std::erase_if(remaining, [&](double z) { return std::abs(z) < threshold; }) == 0)
      return threshold;
  }
  return std::numeric_limits<double>::infinity();
}

}  // namespace flamediff
