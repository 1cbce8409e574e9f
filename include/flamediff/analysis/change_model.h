#pragma once

#include <cmath>
#include <span>

#include "flamediff/analysis/verdict.h"
#include "flamediff/profile/indexed_profile.h"

namespace flamediff {

/// The relative standard deviation of an amount between runs that sampling does not explain.
/// Without it, millions of samples would make every difference significant.
constexpr double kRunDrift = 0.01;
/// With exact counts, a smaller part of the run than this is neither a cause nor a headline.
constexpr double kMinExactShare = 0.001;

/// Judges differences between mean amounts by sampling error and drift alone. It screens
/// functions and call edges, for which amounts by run would cost too much.
struct ChangeModel {
  /// The ratio of after to before in the majority of functions: the speed of the machine, or the
  /// length of the recording.
  double scale = 1;
  /// Whether the majority's ratio is distinguishable from 1.
  bool is_scale_significant = false;
  ValuePair variance_per_amount;
  double drift_variance = 0;
  double min_variance = 0;

  /// Relative to the majority, in amounts after.
  [[nodiscard]] double get_change(ValuePair amounts) const {
    return ValuePair{scale * amounts.before, amounts.after}.delta();
  }

  [[nodiscard]] double get_variance(ValuePair amounts) const {
    const double before = scale * amounts.before;
    return min_variance + scale * before * variance_per_amount.before +
           amounts.after * variance_per_amount.after +
           drift_variance * (before * before + amounts.after * amounts.after);
  }

  [[nodiscard]] double get_z_score(ValuePair amounts) const {
    const double change = get_change(amounts);
    return change == 0 ? 0 : change / std::sqrt(get_variance(amounts));
  }
};

/// `stacks` must have two sides. `functions` are its mean amounts.
[[nodiscard]] ChangeModel fit_change_model(const IndexedProfile& stacks,
                                           std::span<const FunctionAmounts> functions);

}  // namespace flamediff
