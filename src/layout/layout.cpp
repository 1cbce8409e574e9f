#include "flamediff/layout/layout.h"

#include <algorithm>
#include <bit>
#include <span>
#include <tuple>

#include "flamediff/layout/chains.h"
#include "flamediff/layout/selection.h"

namespace flamediff {
namespace {

/// Orders the included candidates and gives them their horizontal extents.
class BoxBuilder {
 public:
  BoxBuilder(const StackView& view, const LayoutOptions& options)
      : view_(view), options_(options), selection_(select_frames(view, options)) {}

  Layout build_layout() && {
    layout_.boxes.reserve(selection_.included_count);
    layout_.cause_boxes.resize(view_.causes.size());
    for (pending_.push_back({selection_.candidates.begin(), 0, 0, false}); !pending_.empty();) {
      const Placement placement = pending_.back();
      pending_.pop_back();
      const BoxId id = add_box(placement);
      const auto first = std::ssize(pending_);
      place_children(*placement.candidate, id);
      std::reverse(pending_.begin() + first, pending_.end());
    }
    return std::move(layout_);
  }

 private:
  struct Placement {
    const Candidate* candidate;
    BoxId parent;
    double offset;
    bool is_right_aligned;
  };

  struct Sibling {
    const Candidate* candidate;
    double size;
    /// Positive for a regression. Rounded, so that the order of summing fractions has no effect.
    float net_change;
  };

  /// In a reversed graph, self cost is the whole first row.
  [[nodiscard]] StackAggregate get_self_aggregate(const Candidate& candidate) const {
    if (!options_.leaf_first || candidate.branch.frame == kNoFrame) return candidate.branch.self;
    return candidate.parent == 0 ? candidate.branch.total : StackAggregate{};
  }

  BoxId add_box(const Placement& placement) {
    const Branch& branch = placement.candidate->branch;
    const StackAggregate self = get_self_aggregate(*placement.candidate);
    const auto id = static_cast<BoxId>(layout_.boxes.size());
    Box& box = layout_.boxes.emplace_back();
    box.frame = branch.frame;
    box.parent = placement.parent;
    box.depth = id == 0 ? 0 : layout_.boxes[placement.parent].depth + 1;
    box.is_drawn = placement.candidate->is_drawn;
    box.is_right_aligned = placement.is_right_aligned;
    box.has_changed = branch.total.has_changed;
    box.total = branch.total.amounts;
    box.self = self.amounts;
    box.extent = {placement.offset, get_size(box.total, options_.size_by)};
    box.total_shade = compute_shade(view_, branch.total);
    box.self_shade = compute_shade(view_, self);

    for (std::uint32_t mask = branch.total.cause_mask; mask != 0; mask &= mask - 1) {
      const auto index = static_cast<std::size_t>(std::countr_zero(mask));
      const Cause& cause = view_.causes[index];
      BoxId& cause_box = layout_.cause_boxes[index];
      const bool is_past_cause = options_.leaf_first
                                     ? layout_.boxes[cause_box].frame == cause.function
                                     : box.depth > cause.path.size();
      if (!is_past_cause) cause_box = id;
    }
    return id;
  }

  void collect_siblings(const Candidate& parent, Box& box) {
    siblings_.clear();
    for (const Candidate& child :
         std::span(selection_.candidates.begin() + parent.first_child, parent.child_count)) {
      if (child.is_included) {
        const Shade shade = compute_shade(view_, child.branch.total);
        siblings_.push_back(
            {&child, get_size(child.branch.total.amounts, options_.size_by),
             static_cast<float>((shade.increase - shade.decrease) / view_.total.sum())});
      } else if (!is_hidden(view_, child.branch)) {
        box.has_omitted_callees = true;
        if (child.branch.frame == box.frame) box.has_omitted_recursion = true;
      }
    }
    std::ranges::sort(siblings_, [&](const Sibling& a, const Sibling& b) {
      if (a.net_change != b.net_change) return a.net_change > b.net_change;
      const Frame& first = view_.frame(a.candidate->branch.frame);
      const Frame& second = view_.frame(b.candidate->branch.frame);
      return std::tie(first.name, first.text) < std::tie(second.name, second.text);
    });
  }

  void place_children(const Candidate& parent, BoxId id) {
    Box& box = layout_.boxes[id];
    collect_siblings(parent, box);
    double left = box.extent.offset;
    double right = box.extent.get_end();
    for (const Sibling& sibling : siblings_) right -= sibling.net_change < 0 ? sibling.size : 0;
    for (const Sibling& sibling : siblings_) {
      const bool is_right_aligned = sibling.net_change < 0;
      double& offset = is_right_aligned ? right : left;
      pending_.push_back({sibling.candidate, id, offset, is_right_aligned});
      offset += sibling.size;
    }
  }

  const StackView& view_;
  const LayoutOptions& options_;
  Selection selection_;
  Layout layout_;
  std::vector<Placement> pending_;
  std::vector<Sibling> siblings_;
};

/// Aligns each band with the widest one among the box's children, so that a continuous column leads
/// from the root to a cause. Without one, red is at the left edge and blue at the right.
void place_bands(Layout& layout, bool self_only) {
  struct WidestBands {
    Extent increase;
    Extent decrease;
  };
  std::vector<WidestBands> widest_by_row(layout.row_count + 1);
  for (std::size_t id = layout.boxes.size(); id-- > 0;) {
    Box& box = layout.boxes[id];
    if (!box.has_rectangle()) continue;
    const WidestBands anchor = std::exchange(widest_by_row[box.row + 1], {});
    const Shade& shade = box.get_shade(self_only);
    const double end = box.extent.get_end();
    Extent& increase = box.increase_band;
    Extent& decrease = box.decrease_band;
    increase.size = std::min(shade.increase, box.extent.size);
    decrease.size = std::min(shade.decrease, box.extent.size - increase.size);
    increase.offset = std::max(
        box.extent.offset, std::min(anchor.increase.offset, end - increase.size - decrease.size));
    const double decrease_end = anchor.decrease.size > 0 ? anchor.decrease.get_end() : end;
    decrease.offset = std::max(increase.get_end(), decrease_end - decrease.size);
    if (self_only) continue;
    WidestBands& widest = widest_by_row[box.row];
    if (increase.size > 0 && increase.size >= widest.increase.size * (1 - 1e-9))
      widest.increase = increase;
    if (decrease.size > widest.decrease.size * (1 + 1e-9)) widest.decrease = decrease;
  }
}

}  // namespace

Layout compute_layout(const StackView& view, const LayoutOptions& options) {
  Layout layout = BoxBuilder(view, options).build_layout();
  assign_rows(layout, view, options);
  place_bands(layout, view.options.self_only);
  return layout;
}

}  // namespace flamediff
