#pragma once

#include <vector>

#include "flamediff/analysis/causes.h"
#include "flamediff/analysis/hypothesis_tests.h"

namespace flamediff {

/// A set of causes, and what remains without their stacks.
struct Explanation {
  double scale = 1;           ///< The assumed ratio of after to before in unchanged code.
  std::vector<Cause> causes;  ///< In the order of selection; `added` is not set.
  CauseByStack cause_by_stack;
  /// By cause, then by run: the amount in its stacks.
  std::vector<std::vector<double>> cause_amounts;
  std::vector<RunAggregate> residual_runs;
  std::vector<HypothesisTest> tests;           ///< Of all stacks.
  std::vector<HypothesisTest> residual_tests;  ///< Of `residual_runs`.

  /// No cause yet.
  Explanation(const IndexedProfile& stacks, const Statistics& statistics, double assumed_scale)
      : scale(assumed_scale), cause_by_stack(stacks.size()), residual_runs(statistics.runs) {}

  /// The stacks without a cause whose self cost is `column`'s.
  [[nodiscard]] std::vector<StackId> select_self_stacks(const Statistics& statistics,
                                                        ColumnId column) const;

  /// Gives `selected` to `cause`, which replaces an earlier cause of the same function.
  void add_cause(const IndexedProfile& stacks, const Statistics& statistics, Cause cause,
                 std::span<const StackId> selected);
};

/// Takes the most significant function, removes its stacks and tests what is left, until nothing
/// is significant or there are `max_causes`. For sampled counts.
[[nodiscard]] Explanation search_causes(const IndexedProfile& stacks, const Statistics& statistics,
                                        StackSelector& selector, double scale,
                                        std::size_t max_causes);

/// Takes the largest changes in self cost. For exact counts, where every difference is real.
[[nodiscard]] Explanation select_exact_causes(const IndexedProfile& stacks,
                                              const Statistics& statistics, double scale);

}  // namespace flamediff
