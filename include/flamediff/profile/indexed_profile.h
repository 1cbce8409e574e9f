#pragma once

#include <cstdint>
#include <limits>

#include "flamediff/base/flat_array.h"
#include "flamediff/profile/profile.h"
#include "flamediff/profile/segmentation.h"
#include "flamediff/profile/value_pair.h"

namespace flamediff {

using StackId = std::uint32_t;

struct StackRange {
  StackId first;
  StackId end;

  [[nodiscard]] bool empty() const { return first == end; }
  bool operator==(const StackRange&) const = default;
};

using SegmentId = std::uint32_t;
constexpr SegmentId kRootSegment = 0;

/// A run of nodes through which the same stacks pass: see Segmentation.
struct Segment {
  NodeId first_node;
  NodeId last_node;
  FrameId last_function;  ///< The frame of `last_node`.
  SegmentId parent;
  StackRange stacks;
};

/// A merged profile with its distinct stacks and its segments numbered depth first, so that the
/// stacks through any node are one range. Figures are kept by stack, not by node.
class IndexedProfile {
 public:
  explicit IndexedProfile(Profile merged);

  [[nodiscard]] StackId size() const { return static_cast<StackId>(segment_by_stack.size()); }
  [[nodiscard]] bool has_two_sides() const { return before_runs > 0; }
  [[nodiscard]] const Frame& frame(FrameId id) const { return profile.frames[id]; }

  [[nodiscard]] const Segment& get_leaf_segment(StackId stack) const {
    return segments[segment_by_stack[stack]];
  }

  /// Whether a stack ends at the segment's last node. If so, it is the first of its range.
  [[nodiscard]] bool has_stack_at(SegmentId id) const {
    return segment_by_stack[segments[id].stacks.first] == id;
  }

  /// The stacks through `node`.
  [[nodiscard]] StackRange find_stacks(NodeId node) const {
    const SegmentId id = segment_by_index_[segmentation_.find_segment_index(node)];
    return id == kNoSegment ? StackRange{} : segments[id].stacks;
  }

  /// Visits the segments that follow the last node of `parent`.
  template <typename Visit>
  void for_each_child(SegmentId parent, Visit visit) const {
    for (SegmentId child = parent + 1; child < segments.size() && segments[child].parent == parent;
         child = segment_by_stack[segments[child].stacks.end - 1] + 1) {
      visit(child);
    }
  }

  Profile profile;              ///< Its tree has no edge table, and it has at least one stack.
  FlatArray<Segment> segments;  ///< Only those through which a stack passes.
  FlatArray<SegmentId> segment_by_stack;  ///< The segment at whose last node the stack ends.
  FlatArray<ValuePair> amounts;           ///< By stack: the mean over each side's runs.
  int before_runs = 0;
  int after_runs = 0;

 private:
  static constexpr SegmentId kNoSegment = std::numeric_limits<SegmentId>::max();

  /// Returns the first stack through each segment, by index in `segmentation_`.
  FlatArray<StackId> number_segments();
  void compute_mean_amounts(std::span<const StackId> stack_by_index);

  Segmentation segmentation_;
  FlatArray<SegmentId> segment_by_index_;  ///< By index in `segmentation_`.
};

/// The sum, which does not depend on the order of `amounts` even if they have fractions.
[[nodiscard]] ValuePair sum_amounts(std::span<const ValuePair> amounts);

}  // namespace flamediff
