#include "flamediff/layout/chains.h"

#include <algorithm>

namespace flamediff {
namespace {

constexpr std::size_t kMinChainLength = 3;
/// The share of its width that each box of a chain passes to the next.
constexpr double kMinStepShare = 0.95;
/// The share that the whole chain passes on, so that it hides little cost.
constexpr double kMinChainShare = 0.85;
/// Recursion through a second function is collapsed if each of the two calls has over this share.
constexpr double kMinCycleShare = 0.5;

class ChainFinder {
 public:
  ChainFinder(Layout& layout, const StackView& view, const LayoutOptions& options)
      : layout_(layout),
        boxes_(layout.boxes),
        options_(options),
        is_prominent_(view.stacks.profile.frames.size()),
        links_(layout.boxes.size()) {
    for (const Cause& cause : view.causes) is_prominent_[cause.function] = true;
    for (const FrameId function : options.prominent_functions) is_prominent_[function] = true;
    for (BoxId id = 1; id < boxes_.size(); ++id) {
      const BoxId parent = boxes_[id].parent;
      if (boxes_[id].frame == boxes_[parent].frame && links_[parent].recursive_call == kNoBox)
        links_[parent].recursive_call = id;
      if (const BoxId grandparent = boxes_[parent].parent; closes_cycle(id, parent, grandparent))
        links_[grandparent].recursive_call = id;
      if (has_share(id, parent, kMinStepShare) && can_be_chained(parent))
        links_[parent].successor = id;
    }
  }

  void assign_rows() {
    link_chains();
    if (layout_.cause_boxes.empty()) return;
    const BoxId cause = layout_.cause_boxes.front();
    for (int tenths = 9; tenths >= 0 && row_by_box_[cause] > options_.max_cause_row; --tenths) {
      relax_path(cause, tenths / 10.0);
      link_chains();
    }
  }

 private:
  struct Links {
    BoxId successor;
    BoxId recursive_call;  ///< A child or grandchild with the same function.
    bool is_forced;        ///< `successor` continues a chain whatever kMinChainShare says.
  };

  [[nodiscard]] bool has_share(BoxId id, BoxId ancestor, double share) const {
    return boxes_[id].total.sum() >= (share - 1e-9) * boxes_[ancestor].total.sum();
  }

  /// The first row of a reversed graph has the functions that the graph is about.
  [[nodiscard]] bool can_be_chained(BoxId id) const {
    return boxes_[id].depth > (options_.leaf_first ? 1U : 0U) && !is_prominent_[boxes_[id].frame];
  }

  [[nodiscard]] bool closes_cycle(BoxId id, BoxId parent, BoxId grandparent) const {
    return boxes_[id].frame == boxes_[grandparent].frame &&
           boxes_[id].frame != boxes_[parent].frame && can_be_chained(parent) &&
           boxes_[id].total.sum() > kMinCycleShare * boxes_[parent].total.sum() &&
           boxes_[parent].total.sum() > kMinCycleShare * boxes_[grandparent].total.sum();
  }

  /// On the path to `target`, accepts steps that pass on only `share` of their width.
  void relax_path(BoxId target, double share) {
    for (BoxId id = target; id != 0; id = boxes_[id].parent) {
      const BoxId parent = boxes_[id].parent;
      if (!can_be_chained(parent) || !has_share(id, parent, share)) continue;
      links_[parent].successor = id;
      links_[parent].is_forced = true;
    }
  }

  /// Fills `chain_` with the boxes of the chain that starts at `head`, or with `head` alone.
  void collect_chain(BoxId head) {
    chain_.clear();
    BoxId id = head;
    for (; links_[id].successor != kNoBox &&
           (links_[id].is_forced || has_share(links_[id].successor, head, kMinChainShare));
         id = links_[id].successor) {
      chain_.push_back(id);
    }
    // Recursion at the end gets a row of its own, with its full count.
    while (!chain_.empty() && boxes_[chain_.back()].frame == boxes_[id].frame) chain_.pop_back();
    if (chain_.size() >= kMinChainLength) return;
    chain_.assign(1, head);
    while (const BoxId call = links_[chain_.back()].recursive_call) {
      if (boxes_[call].parent != chain_.back()) chain_.push_back(boxes_[call].parent);
      chain_.push_back(call);
    }
  }

  void link_chains() {
    row_by_box_.assign(boxes_.size(), 0);
    for (Box& box : boxes_) box.chain_next = kNoBox;
    for (BoxId id = 1; id < boxes_.size(); ++id) {
      const BoxId parent = boxes_[id].parent;
      const bool is_head = boxes_[parent].chain_next != id;
      row_by_box_[id] = row_by_box_[parent] + (is_head ? 1 : 0);
      if (!is_head) continue;
      collect_chain(id);
      for (std::size_t i = 1; i < chain_.size(); ++i) boxes_[chain_[i - 1]].chain_next = chain_[i];
    }
  }

  const Layout& layout_;
  FlatArray<Box>& boxes_;
  const LayoutOptions& options_;
  std::vector<bool> is_prominent_;         ///< By FrameId.
  FlatArray<Links> links_;                 ///< By BoxId.
  std::vector<std::uint32_t> row_by_box_;  ///< With every chain collapsed.
  std::vector<BoxId> chain_;
};

}  // namespace

void assign_rows(Layout& layout, const StackView& view, const LayoutOptions& options) {
  // The viewer can collapse chains even if the static picture does not.
  ChainFinder(layout, view, options).assign_rows();
  const auto has_self_color = [&](const Box& box) {
    return view.options.self_only && box.self_shade != Shade{};
  };
  layout.row_count = 1;
  for (BoxId id = 1; id < layout.boxes.size(); ++id) {
    Box& box = layout.boxes[id];
    const Box& parent = layout.boxes[box.parent];
    box.is_collapsed = options.collapses_chains && parent.chain_next == id &&
                       !has_self_color(parent) && !has_self_color(box);
    box.row = parent.row + (box.is_collapsed ? 0 : 1);
    if (box.is_drawn) layout.row_count = std::max(layout.row_count, box.row + 1);
  }
}

std::vector<BoxId> list_chain_boxes(const Layout& layout, BoxId head) {
  std::vector<BoxId> chain{head};
  for (BoxId id = layout.boxes[head].chain_next; id != kNoBox && layout.boxes[id].is_collapsed;
       id = layout.boxes[id].chain_next) {
    chain.push_back(id);
  }
  return chain;
}

}  // namespace flamediff
