#pragma once

#include <vector>

#include "flamediff/analysis/cause_search.h"

namespace flamediff {

/// The size of the change. Every estimate is a fraction of the run before.
struct Measurement {
  /// Of the total, allowing for kRunDrift. It means nothing under `-n`.
  Estimate total_change;
  /// The same, allowing for a different machine speed on a side that has one run.
  Estimate conservative_total_change;
  /// What the changed functions add, measured against the unchanged rest; none if none changed.
  std::optional<Estimate> added;
  /// What they add in raw amounts, which is right if the machine ran at the same speed.
  double unscaled_added = 0;
  ValuePair unchanged_amounts;  ///< Of that rest.
  std::vector<Estimate> added_by_cause;
  /// What each of the larger unchanged functions may add, though it was not significant.
  std::vector<Estimate> undetected_changes;

  /// No change, with the largest standard error among `undetected_changes`.
  [[nodiscard]] Estimate get_undetected_change() const {
    Estimate widest;
    for (const Estimate& estimate : undetected_changes) {
      if (estimate.standard_error > widest.standard_error)
        widest = {0, estimate.standard_error, estimate.degrees_of_freedom};
    }
    return widest;
  }
};

[[nodiscard]] Measurement measure_change(const Statistics& statistics,
                                         const Explanation& explanation);

}  // namespace flamediff
