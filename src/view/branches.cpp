#include "flamediff/view/branches.h"

#include <algorithm>
#include <cmath>

#include "flamediff/base/parallel.h"

namespace flamediff {
namespace {

constexpr StackId kBlockSize = 16;

int compute_tint(ValuePair amounts) {
  if (amounts.delta() == 0) return 0;
  const auto [smaller, larger] = std::minmax(amounts.before, amounts.after);
  const int strength = larger < 1.1 * smaller ? 1 : larger < 1.5 * smaller ? 2 : 3;
  return amounts.delta() > 0 ? strength : -strength;
}

}  // namespace

StackAggregate& StackAggregate::operator+=(const StackAggregate& other) {
  amounts += other.amounts;
  regression_delta += other.regression_delta;
  improvement_delta += other.improvement_delta;
  cause_amount += other.cause_amount;
  cause_mask |= other.cause_mask;
  has_changed = has_changed || other.has_changed;
  return *this;
}

Shade compute_shade(const StackView& view, const StackAggregate& aggregate) {
  if (!view.stacks.has_two_sides() || (aggregate.cause_amount == 0 && !view.shows_plain_change))
    return {};
  const double delta = aggregate.amounts.delta();
  if (view.is_exact)
    return {std::max(delta, 0.0), std::max(-delta, 0.0), compute_tint(aggregate.amounts)};
  if (view.shows_plain_change) return {0, 0, compute_tint(aggregate.amounts)};

  const double rounding_error = 1e-12 * aggregate.cause_amount;
  Shade shade;
  if (aggregate.regression_delta > rounding_error) shade.increase = aggregate.regression_delta;
  if (aggregate.improvement_delta < -rounding_error) shade.decrease = -aggregate.improvement_delta;
  const bool moved_with_cause = (delta > 0 ? shade.increase : shade.decrease) > 0;
  if (moved_with_cause && 2 * aggregate.cause_amount > aggregate.amounts.sum())
    shade.tint = compute_tint(aggregate.amounts);
  return shade;
}

Branches::Branches(const StackView& view, bool leaf_first) : view_(&view), leaf_first_(leaf_first) {
  for (std::size_t count = view.stacks.size() / kBlockSize; count > 0; count /= kBlockSize) {
    FlatArray<StackAggregate> blocks(count);
    parallel_for_ranges(count, kBlockSize, [&](std::size_t first, std::size_t end) {
      for (auto block = static_cast<StackId>(first); block < end; ++block)
        add_entries(blocks[block], block_levels_.size(), block * kBlockSize,
                    (block + 1) * kBlockSize);
    });
    block_levels_.push_back(std::move(blocks));
  }
  for (StackId stack = 0; leaf_first && stack < view.stacks.size(); ++stack)
    cursors_.push_back({stack, view.stacks.get_leaf_segment(stack).last_node, kNoFrame});
}

inline void Branches::add_stack(StackAggregate& aggregate, StackId stack) const {
  const ValuePair amounts = view_->amounts[stack];
  aggregate.amounts += amounts;
  if (view_->marks.empty()) return;
  const StackMark mark = view_->marks[stack];
  aggregate.has_changed = aggregate.has_changed || mark.has_changed;
  if (mark.cause != Verdict::kNoise) {
    const bool is_regression = mark.cause == Verdict::kRegression;
    (is_regression ? aggregate.regression_delta : aggregate.improvement_delta) +=
        amounts.after - amounts.before;
    aggregate.cause_amount += amounts.sum();
  }
  for (std::size_t i = 0; mark.is_representative && i < view_->causes.size(); ++i) {
    if (view_->causes[i].representative_stack == stack) aggregate.cause_mask |= 1U << i;
  }
}

void Branches::add_entries(StackAggregate& aggregate, std::size_t level, StackId first,
                           StackId end) const {
  StackAggregate sum = aggregate;  // A local one stays in registers.
  if (level == 0) {
    for (StackId stack = first; stack < end; ++stack) add_stack(sum, stack);
  } else {
    for (StackId block = first; block < end; ++block) sum += block_levels_[level - 1][block];
  }
  aggregate = sum;
}

StackAggregate Branches::aggregate_range(StackRange range) const {
  StackAggregate aggregate;
  for (std::size_t level = 0;; ++level) {
    const StackRange blocks{(range.first + kBlockSize - 1) / kBlockSize, range.end / kBlockSize};
    if (blocks.first >= blocks.end) {
      add_entries(aggregate, level, range.first, range.end);
      return aggregate;
    }
    add_entries(aggregate, level, range.first, blocks.first * kBlockSize);
    add_entries(aggregate, level, blocks.end * kBlockSize, range.end);
    range = blocks;
  }
}

Branch Branches::get_root() const {
  Branch root;
  root.range = {0, view_->stacks.size()};
  root.total = aggregate_range(root.range);
  root.ends_stack = view_->stacks.has_stack_at(kRootSegment);
  if (root.ends_stack) add_stack(root.self, 0);
  return root;
}

void Branches::advance_to_node(Branch& branch, SegmentId segment, NodeId node) const {
  const IndexedProfile& stacks = view_->stacks;
  const StackRange range = stacks.segments[segment].stacks;
  if (range != branch.range) branch.total = aggregate_range(range);
  branch.frame = stacks.profile.tree[node].frame;
  branch.node = node;
  branch.segment = segment;
  branch.range = range;
  branch.ends_stack = node == stacks.segments[segment].last_node && stacks.has_stack_at(segment);
  branch.self = {};
  if (branch.ends_stack) add_stack(branch.self, range.first);
}

void Branches::append_children(const Branch& branch, std::vector<Branch>& children) {
  if (leaf_first_) return append_callers(branch, children);
  const IndexedProfile& stacks = view_->stacks;
  if (branch.node != stacks.segments[branch.segment].last_node)
    return advance_to_node(children.emplace_back(branch), branch.segment, branch.node + 1);
  stacks.for_each_child(branch.segment, [&](SegmentId child) {
    advance_to_node(children.emplace_back(branch), child, stacks.segments[child].first_node);
  });
}

void Branches::append_callers(const Branch& branch, std::vector<Branch>& children) {
  const CallTree& tree = view_->stacks.profile.tree;
  const std::span<Cursor> cursors(cursors_.begin() + branch.range.first,
                                  cursors_.begin() + branch.range.end);
  if (cursors.empty()) return;
  for (Cursor& cursor : cursors) {
    cursor.frame = tree[cursor.next_node].frame;
    cursor.next_node = tree[cursor.next_node].parent;
  }
  if (cursors.size() > 1) {
    // Most stacks have the same caller, and need no sorting.
    const FrameId common_frame = cursors[cursors.size() / 2].frame;
    std::ranges::sort(
        std::ranges::partition(cursors,
                               [&](const Cursor& cursor) { return cursor.frame == common_frame; }),
        {}, &Cursor::frame);
  }
  for (StackId first = branch.range.first, end = first; first < branch.range.end; first = end) {
    const FrameId frame = cursors_[first].frame;
    while (end < branch.range.end && cursors_[end].frame == frame) ++end;
    if (frame == kNoFrame) continue;
    // Filled in place: a copy of fields that were just written would stall.
    Branch& child = children.emplace_back();
    child.frame = frame;
    child.range = {first, end};
    const bool has_same_stacks = end - first == cursors.size();
    if (has_same_stacks) child.total = branch.total;
    for (const Cursor& cursor : std::span(cursors_).subspan(first, end - first)) {
      if (!has_same_stacks) add_stack(child.total, cursor.stack);
      if (cursor.next_node != kRoot) continue;
      child.ends_stack = true;
      add_stack(child.self, cursor.stack);
    }
  }
}

}  // namespace flamediff
