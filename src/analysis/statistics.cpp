#include "flamediff/analysis/statistics.h"

#include <algorithm>
#include <cmath>

#include "flamediff/base/error.h"
#include "flamediff/base/parallel.h"

namespace flamediff {
namespace {

ColumnMap assign_columns(const IndexedProfile& stacks, const Statistics& statistics) {
  ColumnMap map;
  map.column_by_function = FlatArray<ColumnId>(statistics.functions.size());
  const ValuePair per_amount = statistics.model.variance_per_amount;
  for (FrameId id = 0; id < statistics.functions.size(); ++id) {
    const auto [before, after] = statistics.functions[id].total;
    const bool is_large =
        statistics.is_exact
            ? before >= kMinExactShare * statistics.total.before ||
                  after >= kMinExactShare / 2 * statistics.total.after
            : before / per_amount.before + after / per_amount.after >= kMinTestSamples * (1 - 1e-9);
    const Frame& frame = stacks.frame(id);
    if (!is_large || before + after <= 0 || frame.role == Role::kUnlisted ||
        frame.text == kTruncatedRootName)
      continue;
    map.column_by_function[id] = map.size();
    map.function_by_column.push_back(id);
  }
  const CallTree& tree = stacks.profile.tree;
  map.self_column_by_stack = FlatArray<ColumnId>(stacks.size());
  parallel_for_ranges(stacks.size(), 1, [&](std::size_t first, std::size_t end) {
    for (auto stack = static_cast<StackId>(first); stack < end; ++stack) {
      NodeId node = stacks.get_leaf_segment(stack).last_node;
      FrameId function = stacks.get_leaf_segment(stack).last_function;
      while (node != kRoot && statistics.shift_flags[function].self_belongs_to_caller) {
        node = tree[node].parent;
        function = tree[node].frame;
      }
      if (node != kRoot) map.self_column_by_stack[stack] = map.column_by_function[function];
    }
  });
  return map;
}

void set_run_totals(Statistics& statistics, const IndexedProfile& stacks) {
  statistics.total = statistics.unfiltered_total = sum_amounts(stacks.amounts);
  for (const Run& run : stacks.profile.runs) {
    statistics.has_cut = statistics.has_cut || run.reporting_threshold > 0;
    statistics.unfiltered_total[run.side] +=
        run.excluded_value / (run.side == Side::kBefore ? stacks.before_runs : stacks.after_runs);
    if (!statistics.is_exact)
      statistics.samples[run.side] += run.get_total() / run.get_sample_weight();
  }
  const auto [before, after] = statistics.unfiltered_total;
  if (before <= 0 || after <= 0) return;
  constexpr double kMaxTotalRatio = 1e50;
  if (after > kMaxTotalRatio * before || before > kMaxTotalRatio * after) {
    throw Error("the totals {} and {} differ by a factor above {}, so they cannot be in one unit",
                before, after, kMaxTotalRatio);
  }
  if (statistics.compares_shares) statistics.before_scale = after / before;
}

}  // namespace

Statistics compute_statistics(const IndexedProfile& stacks, FunctionFacts facts,
                              const RoleSummary& roles, bool compares_shares) {
  Statistics statistics{.compares_shares = compares_shares,
                        .is_exact = stacks.profile.runs.back().get_sample_weight() == 0,
                        .truncated_amount = std::max(roles.truncated.before, roles.truncated.after),
                        .functions = facts.amounts};
  set_run_totals(statistics, stacks);
  if (!stacks.has_two_sides()) return statistics;

  statistics.model = facts.model;
  statistics.shift_flags = std::move(facts.shift_flags);
  statistics.columns = assign_columns(stacks, statistics);
  statistics.traits.resize(statistics.columns.size());
  for (ColumnId column = 1; column < statistics.columns.size(); ++column) {
    const FrameId id = statistics.columns.function_by_column[column];
    // A frame that joins a renamed function is newer than the roles and the filters.
    statistics.traits[column] = {
        .shift = statistics.shift_flags[id],
        .is_runtime = id < roles.is_runtime.size() && roles.is_runtime[id],
        .is_thread = stacks.frame(id).role == Role::kThread,
        .is_focus_match = id < facts.is_focus_match.size() && facts.is_focus_match[id]};
  }
  statistics.runs = aggregate_runs(stacks, statistics.columns, statistics.functions);
  return statistics;
}

}  // namespace flamediff
