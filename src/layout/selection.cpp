#include "flamediff/layout/selection.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace flamediff {
namespace {

/// A band counts as this many times its width, so that narrow paths to a cause are included.
constexpr double kBandWeight = 4;

class Selector {
 public:
  Selector(const StackView& view, const LayoutOptions& options)
      : view_(view),
        options_(options),
        branches_(view, options.leaf_first),
        has_drawn_limit_(options.max_drawn_count != LayoutOptions::kUnlimited),
        is_function_included_(view.stacks.profile.frames.size()) {}

  Selection select() && {
    const Branch root = branches_.get_root();
    min_size_ =
        options_.min_width * get_size(root.total.amounts, options_.size_by) / options_.full_width;
    selection_.candidates.push_back({root});
    for (enqueue({0, 0, 0}); !queue_.empty();) {
      std::ranges::pop_heap(queue_, HasLowerPriority{this});
      std::uint32_t index = queue_.back().index;
      queue_.pop_back();
      if (index != 0 && !can_include(selection_.candidates[index])) {
        erase_entries_over_budget();
        continue;
      }
      for (include_candidate(index); enqueue_children(index); include_candidate(index))
        index = selection_.candidates[index].first_child;
    }
    return std::move(selection_);
  }

 private:
  struct QueueEntry {
    float priority;  ///< Rounded, so that the order of summing fractions has no effect.
    std::uint32_t parent_rank;
    std::uint32_t index;
  };

  /// Breaks ties by name, so that the order of the input's lines has no effect either.
  struct HasLowerPriority {
    const Selector* selector;

    bool operator()(const QueueEntry& a, const QueueEntry& b) const {
      if (a.priority != b.priority) return a.priority < b.priority;
      if (a.parent_rank != b.parent_rank) return a.parent_rank > b.parent_rank;
      return selector->get_text(a.index) > selector->get_text(b.index);
    }
  };

  void enqueue(QueueEntry entry) {
    queue_.push_back(entry);
    std::ranges::push_heap(queue_, HasLowerPriority{this});
  }

  /// Runs when a budget is exhausted, a few times at most. Popping each entry would sort them.
  void erase_entries_over_budget() {
    std::erase_if(queue_, [&](const QueueEntry& entry) {
      return !can_include(selection_.candidates[entry.index]);
    });
    std::ranges::make_heap(queue_, HasLowerPriority{this});
  }

  [[nodiscard]] std::string_view get_text(std::uint32_t index) const {
    return view_.frame(selection_.candidates[index].branch.frame).text;
  }

  [[nodiscard]] bool can_draw(const Candidate& candidate) const {
    if (!selection_.candidates[candidate.parent].is_drawn) return false;
    const double size = get_size(candidate.branch.total.amounts, options_.size_by);
    if (size <= 0) return false;
    if (has_drawn_limit_ && candidate.branch.total.cause_mask != 0)
      return drawn_count_ < 2 * options_.max_drawn_count;
    return drawn_count_ < options_.max_drawn_count && size >= min_size_;
  }

  [[nodiscard]] bool can_include(const Candidate& candidate) const {
    return byte_count_ < options_.detail_bytes || can_draw(candidate);
  }

  void include_candidate(std::uint32_t index) {
    Candidate& candidate = selection_.candidates[index];
    candidate.is_drawn = index == 0 || can_draw(candidate);
    candidate.is_included = true;
    drawn_count_ += candidate.is_drawn ? 1 : 0;
    ++selection_.included_count;

    constexpr std::size_t kBytesPerFrame = 24;
    constexpr std::size_t kBytesPerFunction = 40;
    byte_count_ += kBytesPerFrame;
    if (const FrameId frame = candidate.branch.frame; index != 0 && !is_function_included_[frame]) {
      is_function_included_[frame] = true;
      byte_count_ += kBytesPerFunction + view_.frame(frame).text.size() * 3 / 2;
    }
  }

  [[nodiscard]] float compute_priority(const StackAggregate& total) const {
    if (total.cause_mask != 0) return HUGE_VALF;
    const Shade shade = view_.is_exact ? Shade{} : compute_shade(view_, total);
    const double band_weight = kBandWeight * (shade.increase + shade.decrease);
    return static_cast<float>(std::max(total.amounts.sum(), band_weight) / view_.total.sum());
  }

  /// An only child with the same stacks would be popped next, so for that this returns true and
  /// enqueues nothing.
  bool enqueue_children(std::uint32_t parent) {
    FlatArray<Candidate>& candidates = selection_.candidates;
    children_.clear();
    branches_.append_children(candidates[parent].branch, children_);
    const auto first = static_cast<std::uint32_t>(candidates.size());
    candidates[parent].first_child = first;
    candidates[parent].child_count = static_cast<std::uint32_t>(children_.size());
    for (const Branch& child : children_) candidates.push_back({child, parent});

    const auto rank = static_cast<std::uint32_t>(selection_.included_count);
    for (std::uint32_t index = first; index < candidates.size(); ++index) {
      const Branch& child = candidates[index].branch;
      if (is_hidden(view_, child) || !can_include(candidates[index])) continue;
      if (child.range == candidates[parent].branch.range) return true;
      enqueue({compute_priority(child.total), rank, index});
    }
    return false;
  }

  const StackView& view_;
  const LayoutOptions& options_;
  Branches branches_;
  bool has_drawn_limit_;
  Selection selection_;
  double min_size_ = 0;
  std::size_t drawn_count_ = 0;
  std::size_t byte_count_ = 0;
  std::vector<bool> is_function_included_;
  std::vector<Branch> children_;
  std::vector<QueueEntry> queue_;  ///< A heap.
};

}  // namespace

Selection select_frames(const StackView& view, const LayoutOptions& options) {
  return Selector(view, options).select();
}

}  // namespace flamediff
