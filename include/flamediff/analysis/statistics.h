#pragma once

#include <vector>

#include "flamediff/analysis/cost_shifts.h"
#include "flamediff/analysis/frame_roles.h"
#include "flamediff/analysis/run_aggregate.h"

namespace flamediff {

/// A figure with fewer samples than this, in all runs together, is not tested. It could hardly
/// be significant, and would raise the threshold for the others.
constexpr double kMinTestSamples = 15;

/// What the tests need to know of a function besides its amounts.
struct ColumnTraits {
  ShiftFlags shift;
  bool is_runtime : 1;
  bool is_thread : 1;
  bool is_focus_match : 1;
};

/// The measurements of a comparison. Amounts are means over a side's runs, and are not scaled.
struct Statistics {
  bool compares_shares = false;
  bool is_exact = false;
  bool has_cut = false;         ///< A zero amount is below a reporting threshold, not absent.
  double truncated_amount = 0;  ///< In stacks with unknown callers, on the side that has more.
  double before_scale = 1;      ///< The factor by which `-n` displays every amount before.
  ValuePair total;
  ValuePair unfiltered_total;                  ///< With what `--focus` dropped.
  ValuePair samples;                           ///< Of `total`, summed over each side's runs.
  std::span<const FunctionAmounts> functions;  ///< By FrameId. The call graph owns them.

  // These are empty for a single profile.
  ChangeModel model;
  std::vector<ShiftFlags> shift_flags;  ///< By FrameId.
  ColumnMap columns;
  std::vector<ColumnTraits> traits;  ///< By ColumnId.
  std::vector<RunAggregate> runs;

  /// What a change is a fraction of: the run before or, if `--focus` left none of it, all of it.
  [[nodiscard]] double get_reference_total() const {
    return total.before > 0 ? total.before : unfiltered_total.before;
  }
};

/// What earlier stages found out about the functions. Each list is by FrameId.
struct FunctionFacts {
  std::span<const FunctionAmounts> amounts;
  ChangeModel model;
  std::vector<ShiftFlags> shift_flags;
  std::vector<bool> is_focus_match;
};

[[nodiscard]] Statistics compute_statistics(const IndexedProfile& stacks, FunctionFacts facts,
                                            const RoleSummary& roles, bool compares_shares);

}  // namespace flamediff
