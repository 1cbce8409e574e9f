#include "flamediff/profile/indexed_profile.h"

#include <algorithm>
#include <utility>

namespace flamediff {

IndexedProfile::IndexedProfile(Profile merged)
    : profile(std::move(merged)), segmentation_(profile) {
  profile.tree.release_edge_table();
  compute_mean_amounts(number_segments());
}

FlatArray<StackId> IndexedProfile::number_segments() {
  /// First what a segment's subtree has, and once it is numbered, the ids for its next child.
  struct Counts {
    StackId stacks;
    SegmentId segments;
  };
  const CallTree& tree = profile.tree;
  FlatArray<Counts> counts(segmentation_.size());
  FlatArray<StackId> stack_by_index(segmentation_.size());  // At first, 1 if a stack ends there.
  // Holds each segment's parent index until the segment is numbered.
  segment_by_index_ = segmentation_.list_parent_indices(tree);
  for (const Run& run : profile.runs) {
    for (const StackAmount& stack : run.stacks)
      stack_by_index[segmentation_.find_segment_index(stack.node)] = 1;
  }
  for (std::uint32_t index = segmentation_.size(); index-- > 0;) {
    Counts& own = counts[index];
    own.stacks += stack_by_index[index];
    own.segments += own.stacks > 0 ? 1 : 0;
    if (index == 0) break;
    counts[segment_by_index_[index]].stacks += own.stacks;
    counts[segment_by_index_[index]].segments += own.segments;
  }
  segments = FlatArray<Segment>(counts[0].segments);
  segment_by_stack = FlatArray<SegmentId>(counts[0].stacks);
  segmentation_.for_each_segment([&](std::uint32_t index, NodeId first_node, NodeId last_node) {
    constexpr std::uint32_t kPrefetchDistance = 16;
    if (index + kPrefetchDistance < segmentation_.size()) {
      __builtin_prefetch(&counts[segment_by_index_[index + kPrefetchDistance]]);
      __builtin_prefetch(&segment_by_index_[segment_by_index_[index + kPrefetchDistance]]);
    }
    const std::uint32_t parent_index = std::exchange(segment_by_index_[index], kNoSegment);
    const Counts size = std::exchange(counts[index], {});
    if (size.stacks == 0) return;
    const Counts first = counts[parent_index];
    counts[parent_index] = {first.stacks + size.stacks, first.segments + size.segments};
    counts[index] = {first.stacks + std::exchange(stack_by_index[index], first.stacks),
                     first.segments + 1};
    segment_by_index_[index] = first.segments;
    // The last segment that starts at a stack is the one at which it ends.
    segment_by_stack[first.stacks] = first.segments;
    segments[first.segments] = {first_node,
                                last_node,
                                tree[last_node].frame,
                                segment_by_index_[parent_index],
                                {first.stacks, first.stacks + size.stacks}};
  });
  return stack_by_index;
}

void IndexedProfile::compute_mean_amounts(std::span<const StackId> stack_by_index) {
  amounts = FlatArray<ValuePair>(size());
  for (const Run& run : profile.runs) {
    ++(run.side == Side::kBefore ? before_runs : after_runs);
    for (const StackAmount& stack : run.stacks)
      amounts[stack_by_index[segmentation_.find_segment_index(stack.node)]][run.side] +=
          stack.amount;
  }
  if (before_runs <= 1 && after_runs <= 1) return;
  for (ValuePair& pair : amounts) {
    pair = {pair.before / std::max(before_runs, 1), pair.after / std::max(after_runs, 1)};
  }
}

ValuePair sum_amounts(std::span<const ValuePair> amounts) {
  long double before = 0;
  long double after = 0;
  for (const ValuePair& pair : amounts) {
    before += pair.before;
    after += pair.after;
  }
  return {static_cast<double>(before), static_cast<double>(after)};
}

}  // namespace flamediff
