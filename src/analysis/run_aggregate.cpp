#include "flamediff/analysis/run_aggregate.h"

#include <algorithm>

#include "flamediff/base/parallel.h"

namespace flamediff {
namespace {

/// The index of the first entry from `start` on that is at or past `stack`. It is usually near.
std::size_t find_entry(std::span<const StackEntry> entries, std::size_t start, StackId stack) {
  if (start == entries.size() || entries[start].stack >= stack) return start;
  std::size_t step = 1;
  for (; start + step < entries.size() && entries[start + step].stack < stack; step *= 2)
    start += step;
  const auto window = entries.subspan(start, std::min(step, entries.size() - start));
  return start +
         static_cast<std::size_t>(std::ranges::lower_bound(window, stack, {}, &StackEntry::stack) -
                                  window.begin());
}

/// Lays the amounts end to end, so that the stacks through a node are an interval, and a
/// function's total is the length of the union of its nodes' intervals. Each node is visited
/// once, from the first stack through it.
template <typename Length>
void add_interval_lengths(RunAggregate& run, const IndexedProfile& stacks, const ColumnMap& map,
                          std::span<const StackEntry> entries, double sign) {
  constexpr std::size_t kPrefetchDistance = 6;
  std::vector<Length> starts(entries.size() + 1);
  for (std::size_t i = 0; i < entries.size(); ++i) starts[i + 1] = starts[i] + entries[i].amount;

  std::vector<Length> counted_ends(map.size());
  const CallTree::Node* const nodes = &stacks.profile.tree[kRoot];
  const ColumnId* const columns = map.column_by_function.begin();
  ByScope<double>* const costs = run.columns.data();
  const auto get_leaf = [&](std::size_t index) {
    return &stacks.get_leaf_segment(entries[std::min(index, entries.size() - 1)].stack);
  };
  for (std::size_t i = 0; i < entries.size(); ++i) {
    __builtin_prefetch(get_leaf(i + 2 * kPrefetchDistance));
    __builtin_prefetch(&nodes[get_leaf(i + kPrefetchDistance)->first_node]);
    __builtin_prefetch(&nodes[get_leaf(i + kPrefetchDistance)->last_node]);
    const StackId first_unvisited = i == 0 ? 0 : entries[i - 1].stack + 1;
    const Length start = starts[i];
    std::size_t end_index = i + 1;
    for (SegmentId id = stacks.segment_by_stack[entries[i].stack];
         id != kRootSegment && stacks.segments[id].stacks.first >= first_unvisited;
         id = stacks.segments[id].parent) {
      const Segment segment = stacks.segments[id];
      end_index = find_entry(entries, end_index, segment.stacks.end);
      const Length end = starts[end_index];
      for (NodeId node = segment.first_node; node <= segment.last_node; ++node) {
        const ColumnId column = columns[nodes[node].frame];
        const Length from = std::max(start, counted_ends[column]);
        const Length to = std::max(from, end);
        counted_ends[column] = to;
        costs[column].total += sign * static_cast<double>(to - from);
      }
    }
  }
}

/// Adds `sign` times the entries to the totals of the run's columns.
void add_column_totals(RunAggregate& run, const IndexedProfile& stacks, const ColumnMap& map,
                       std::span<const StackEntry> entries, double sign) {
  // Differences of long sums are exact for small integers, but fractions need more digits.
  constexpr double kMaxExactAmount = 1e9;
  const bool is_exact = std::ranges::all_of(entries, [](const StackEntry& entry) {
    return entry.amount < kMaxExactAmount && is_integer(entry.amount);
  });
  if (is_exact) return add_interval_lengths<double>(run, stacks, map, entries, sign);
  add_interval_lengths<long double>(run, stacks, map, entries, sign);
}

void add_self_costs(RunAggregate& run, const ColumnMap& map, std::span<const StackEntry> entries,
                    double sign) {
  long double sum = 0;
  for (const StackEntry& entry : entries) {
    run.columns[map.self_column_by_stack[entry.stack]].self += sign * entry.amount;
    sum += entry.amount;
  }
  run.amount += sign * static_cast<double>(sum);
}

std::vector<StackEntry> list_side_entries(std::span<const ValuePair> amounts, Side side) {
  const auto has_amount = [=](const ValuePair& pair) { return pair[side] > 0; };
  // The extra entry lets the loop store without a branch, which would be unpredictable.
  std::vector<StackEntry> entries(std::ranges::count_if(amounts, has_amount) + 1);
  std::size_t count = 0;
  for (StackId stack = 0; stack < amounts.size(); ++stack) {
    entries[count] = {stack, amounts[stack][side]};
    count += has_amount(amounts[stack]) ? 1 : 0;
  }
  entries.pop_back();
  return entries;
}

std::vector<StackEntry> list_run_entries(const IndexedProfile& stacks, const Run& run) {
  std::vector<StackEntry> entries;
  entries.reserve(run.stacks.size());
  for (const StackAmount& stack : run.stacks) {
    if (stack.amount > 0) entries.push_back({stacks.find_stacks(stack.node).first, stack.amount});
  }
  std::ranges::sort(entries, {}, &StackEntry::stack);
  std::size_t count = 0;
  for (const StackEntry entry : entries) {
    if (count > 0 && entries[count - 1].stack == entry.stack) {
      entries[count - 1].amount += entry.amount;
    } else {
      entries[count++] = entry;
    }
  }
  entries.resize(count);
  return entries;
}

}  // namespace

void RunAggregate::subtract_stacks(const IndexedProfile& stacks, const ColumnMap& map,
                                   std::span<const StackId> removed) {
  std::vector<StackEntry> removed_entries;
  std::size_t index = 0;
  for (const StackId stack : removed) {
    index = find_entry(*entries, index, stack);
    if (index < entries->size() && (*entries)[index].stack == stack)
      removed_entries.push_back((*entries)[index]);
  }
  add_self_costs(*this, map, removed_entries, -1);
  add_column_totals(*this, stacks, map, removed_entries, -1);
}

std::vector<RunAggregate> aggregate_runs(const IndexedProfile& stacks, const ColumnMap& map,
                                         std::span<const FunctionAmounts> functions) {
  const std::vector<Run>& runs = stacks.profile.runs;
  std::vector<RunAggregate> aggregates(runs.size());
  parallel_for_if_large(stacks.size(), runs.size(), [&](std::size_t index) {
    const Run& run = runs[index];
    const bool is_only_run =
        (run.side == Side::kBefore ? stacks.before_runs : stacks.after_runs) == 1;
    RunAggregate aggregate{.side = run.side,
                           .pair_index = run.pair_index,
                           .sample_weight = run.get_sample_weight(),
                           .reporting_threshold = run.reporting_threshold,
                           .excluded_value = run.excluded_value,
                           .columns = std::vector<ByScope<double>>(map.size()),
                           .entries = std::make_shared<const std::vector<StackEntry>>(
                               is_only_run ? list_side_entries(stacks.amounts, run.side)
                                           : list_run_entries(stacks, run))};
    add_self_costs(aggregate, map, *aggregate.entries, 1);
    if (!is_only_run) add_column_totals(aggregate, stacks, map, *aggregate.entries, 1);
    for (ColumnId column = 1; is_only_run && column < map.size(); ++column) {
      aggregate.columns[column].total = functions[map.function_by_column[column]].total[run.side];
    }
    aggregates[index] = std::move(aggregate);
  });
  return aggregates;
}

}  // namespace flamediff
