#pragma once

#include <cstdint>
#include <vector>

#include "flamediff/view/stack_view.h"

namespace flamediff {

/// Figures for a set of stacks.
struct StackAggregate {
  ValuePair amounts;
  double regression_delta = 0;   ///< The change in the stacks of causes that grew.
  double improvement_delta = 0;  ///< The same for causes that shrank; usually negative.
  double cause_amount = 0;       ///< Before plus after, in the stacks of any cause.
  std::uint32_t cause_mask = 0;  ///< A bit for each cause whose representative stack is in the set.
  bool has_changed = false;

  StackAggregate& operator+=(const StackAggregate& other);
};

/// How the change in a set of stacks is coloured.
struct Shade {
  double increase = 0;  ///< The red band, as an amount.
  double decrease = 0;  ///< The blue band.
  int tint = 0;         ///< From -3, the largest decrease, to 3; 0 is grey.

  bool operator==(const Shade&) const = default;
};

[[nodiscard]] Shade compute_shade(const StackView& view, const StackAggregate& aggregate);

/// One frame on one call path.
struct Branch {
  FrameId frame = kNoFrame;
  NodeId node = kRoot;
  SegmentId segment = kRootSegment;
  StackRange range{};
  bool ends_stack = false;  ///< An input line ended here, even if with a count of zero.
  StackAggregate total;
  StackAggregate self;  ///< Of the stack that ends here.
};

/// Whether `-z` or `--common` hides the branch.
[[nodiscard]] inline bool is_hidden(const StackView& view, const Branch& branch) {
  const bool is_elided =
      view.options.elide_percent && view.stacks.has_two_sides() && !branch.total.has_changed;
  return is_elided || branch.total.amounts.sum() <= 0;
}

/// Traverses a view's call paths from the root or, reversed, from the leaves. Branches are created
/// on demand: a picture needs a few thousand, and a reversed tree has many millions.
class Branches {
 public:
  Branches(const StackView& view, bool leaf_first);

  [[nodiscard]] Branch get_root() const;

  /// Appends the branch's children, in no particular order. Call it at most once for a branch.
  void append_children(const Branch& branch, std::vector<Branch>& children);

  /// In a root-first traversal, advances `branch` past frames that have one callee and no self
  /// cost, and calls `on_skipped` with each.
  template <typename OnSkipped>
  void skip_chain(Branch& branch, OnSkipped on_skipped) const {
    const NodeId last_node = view_->stacks.segments[branch.segment].last_node;
    if (branch.node == last_node) return;
    for (NodeId node = branch.node; node < last_node; ++node)
      on_skipped(view_->stacks.profile.tree[node].frame);
    advance_to_node(branch, branch.segment, last_node);
  }

 private:
  /// A stack's position in a leaf-first traversal.
  struct Cursor {
    StackId stack;
    NodeId next_node;
    FrameId frame;
  };

  void add_stack(StackAggregate& aggregate, StackId stack) const;
  /// The entries of level 0 are the stacks, and those of the others are in `block_levels_`.
  void add_entries(StackAggregate& aggregate, std::size_t level, StackId first, StackId end) const;
  [[nodiscard]] StackAggregate aggregate_range(StackRange range) const;
  void advance_to_node(Branch& branch, SegmentId segment, NodeId node) const;
  void append_callers(const Branch& branch, std::vector<Branch>& children);

  const StackView* view_;
  bool leaf_first_;
  /// Sums over blocks of consecutive stacks, then over blocks of those blocks and so on, so that a
  /// wide range takes few additions.
  std::vector<FlatArray<StackAggregate>> block_levels_;
  std::vector<Cursor> cursors_;
};

}  // namespace flamediff
