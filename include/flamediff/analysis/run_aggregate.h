#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "flamediff/analysis/verdict.h"
#include "flamediff/profile/indexed_profile.h"
#include "flamediff/stats/change_estimates.h"

namespace flamediff {

using ColumnId = std::uint32_t;

/// The functions that are aggregated by run. Only those that can be tested get a column, so that
/// memory does not grow with the product of runs and functions.
struct ColumnMap {
  /// Collects all other functions.
  static constexpr ColumnId kOtherColumn = 0;

  std::vector<FrameId> function_by_column{kNoFrame};
  FlatArray<ColumnId> column_by_function;
  /// The column whose self cost a stack is: its leaf's, or a caller's after a cost shift.
  FlatArray<ColumnId> self_column_by_stack;

  [[nodiscard]] ColumnId size() const { return static_cast<ColumnId>(function_by_column.size()); }
};

struct StackEntry {
  StackId stack;
  double amount;
};

/// One run's amounts by column. Copies share the entries.
struct RunAggregate {
  Side side = Side::kAfter;
  std::optional<std::uint32_t> pair_index;
  double sample_weight = 1;  ///< 0 for exact counts.
  double reporting_threshold = 0;
  double amount = 0;  ///< Of the aggregated stacks.
  double excluded_value = 0;
  std::vector<ByScope<double>> columns;
  std::shared_ptr<const std::vector<StackEntry>> entries;  ///< In stack order.

  /// The denominator of shares: it includes what `--focus` dropped.
  [[nodiscard]] double get_unfiltered_total() const { return amount + excluded_value; }

  /// Removes `removed`, which must be in order, from the amounts. Takes time for the nodes on
  /// their paths, not for the whole tree.
  void subtract_stacks(const IndexedProfile& stacks, const ColumnMap& map,
                       std::span<const StackId> removed);
};

/// `functions` are the mean amounts, which spare a pass over the tree for a side's only run.
[[nodiscard]] std::vector<RunAggregate> aggregate_runs(const IndexedProfile& stacks,
                                                       const ColumnMap& map,
                                                       std::span<const FunctionAmounts> functions);

/// The mean over each side's runs of `get_value(run)`.
template <typename GetValue>
[[nodiscard]] ValuePair compute_side_means(std::span<const RunAggregate> runs, GetValue get_value) {
  ValuePair sums;
  ValuePair counts;
  for (const RunAggregate& run : runs) {
    sums[run.side] += std::invoke(get_value, run);
    counts[run.side] += 1;
  }
  return {counts.before > 0 ? sums.before / counts.before : 0, sums.after / counts.after};
}

[[nodiscard]] inline ValuePair compute_side_means(std::span<const RunAggregate> runs,
                                                  ColumnId column, Scope scope) {
  return compute_side_means(runs,
                            [&](const RunAggregate& run) { return run.columns[column][scope]; });
}

/// Presents one amount after another of the same runs to the estimators, without allocating.
class ObservationBuffer {
 public:
  /// Runs before come first.
  explicit ObservationBuffer(std::span<const RunAggregate> runs) {
    for (const RunAggregate& run : runs) {
      observations_.push_back({0, 0, run.sample_weight, run.pair_index});
      before_count_ += run.side == Side::kBefore ? 1 : 0;
    }
  }

  /// `get_amounts(run_index)` gives the value and the reference. Valid until the next call.
  template <typename GetAmounts>
  [[nodiscard]] Observations fill(GetAmounts get_amounts) {
    for (std::size_t index = 0; index < observations_.size(); ++index) {
      std::tie(observations_[index].value, observations_[index].reference) = get_amounts(index);
    }
    return {std::span(observations_).first(before_count_),
            std::span(observations_).subspan(before_count_)};
  }

 private:
  std::vector<Observation> observations_;
  std::size_t before_count_ = 0;
};

}  // namespace flamediff
