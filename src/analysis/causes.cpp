#include "flamediff/analysis/causes.h"

#include <algorithm>
#include <cmath>

namespace flamediff {

std::vector<StackId> StackSelector::select_stacks(FrameId function,
                                                  const CauseByStack& cause_by_stack) {
  const CallTree& tree = stacks_->profile.tree;
  if (last_node_by_function_.empty()) {
    last_node_by_function_.resize(stacks_->profile.frames.size());
    previous_same_function_node_ = FlatArray<NodeId>(tree.size());
    for (NodeId node = kRoot + 1; node < tree.size(); ++node) {
      previous_same_function_node_[node] =
          std::exchange(last_node_by_function_[tree[node].frame], node);
    }
  }
  std::vector<StackRange> ranges;
  for (NodeId node = last_node_by_function_[function]; node != kNoNode;
       node = previous_same_function_node_[node]) {
    ranges.push_back(stacks_->find_stacks(node));
  }
  std::ranges::sort(ranges, {}, &StackRange::first);
  std::vector<StackId> selected;
  StackId next = 0;
  for (const StackRange& range : ranges) {
    for (next = std::max(next, range.first); next < range.end; ++next) {
      if (cause_by_stack[next] == 0 && stacks_->amounts[next].sum() > 0) selected.push_back(next);
    }
  }
  return selected;
}

Cause trace_cause(Cause cause, const IndexedProfile& stacks, std::span<const ValuePair> amounts,
                  double scale, std::span<const StackId> selected) {
  cause.amounts = {};
  cause.path.clear();
  std::vector<double> prefix_changes{0};
  for (const StackId stack : selected) {
    cause.amounts += amounts[stack];
    const double change = ValuePair{scale * amounts[stack].before, amounts[stack].after}.delta();
    prefix_changes.push_back(prefix_changes.back() +
                             (cause.verdict == Verdict::kImprovement ? -change : change));
  }
  if (cause.amounts.sum() <= 0) return cause;

  // Changes are compared in steps of this size, so that rounding errors decide nothing.
  const double step = (scale * cause.amounts.before + cause.amounts.after) * 1e-9;
  const auto get_change = [&](StackRange range) {
    const auto first = std::ranges::lower_bound(selected, range.first) - selected.begin();
    const auto end = std::ranges::lower_bound(selected, range.end) - selected.begin();
    if (first == end) return -HUGE_VAL;
    return std::round((prefix_changes.begin()[end] - prefix_changes.begin()[first]) / step);
  };
  const CallTree& tree = stacks.profile.tree;
  const auto get_text = [&](SegmentId id) {
    return stacks.frame(tree[stacks.segments[id].first_node].frame).text;
  };
  SegmentId segment = kRootSegment;
  while (true) {
    const StackId own_stack = stacks.segments[segment].stacks.first;
    SegmentId best_child = segment;
    double best_change =
        stacks.has_stack_at(segment) ? get_change({own_stack, own_stack + 1}) : -HUGE_VAL;
    stacks.for_each_child(segment, [&](SegmentId child) {
      const double change = get_change(stacks.segments[child].stacks);
      if (change > best_change || (change == best_change && best_child != segment &&
                                   get_text(child) < get_text(best_child))) {
        best_change = change;
        best_child = child;
      }
    });
    if (best_child == std::exchange(segment, best_child)) break;
  }
  cause.path = tree.get_path(stacks.segments[segment].last_node);
  if (const auto outermost = std::ranges::find(cause.path, cause.function);
      cause.scope == Scope::kTotal && outermost != cause.path.end()) {
    cause.path.erase(outermost + 1, cause.path.end());
  }
  // After a cost shift, a function's self cost includes stacks that end in its callees.
  while (!cause.path.empty() && cause.path.back() != cause.function) cause.path.pop_back();
  cause.representative_stack = stacks.segments[segment].stacks.first;
  return cause;
}

}  // namespace flamediff
