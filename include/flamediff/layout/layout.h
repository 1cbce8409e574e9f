#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "flamediff/base/flat_array.h"
#include "flamediff/view/branches.h"

// The viewer's layout.js recomputes offsets, rows and bands for other views.

namespace flamediff {

enum class SizeBy : std::uint8_t { kBoth, kBefore, kAfter };

struct LayoutOptions {
  static constexpr std::uint32_t kUnlimited = std::numeric_limits<std::uint32_t>::max();

  bool leaf_first = false;
  SizeBy size_by = SizeBy::kBoth;
  /// A box is drawn only if it has `min_width` of the root's `full_width`.
  double min_width = 0;
  double full_width = 1;
  /// With a limit, the paths to the causes are drawn first, however narrow, and then the widest.
  std::size_t max_drawn_count = kUnlimited;
  /// More boxes are included for zooming until they and their names take about this many bytes.
  std::size_t detail_bytes = 0;
  bool collapses_chains = true;
  /// The path to the first cause is collapsed further until its row is at most this.
  std::uint32_t max_cause_row = kUnlimited;
  /// Like the causes, these functions are never part of a chain, except of their own recursion.
  std::vector<FrameId> prominent_functions;
};

using BoxId = std::uint32_t;

/// The root is no box's child, so its id also means none.
constexpr BoxId kNoBox = 0;

/// A horizontal extent, in amounts from the left edge of the root.
struct Extent {
  double offset = 0;
  double size = 0;

  [[nodiscard]] double get_end() const { return offset + size; }
};

/// One function on one call path.
struct Box {
  FrameId frame;  ///< kNoFrame for the root.
  BoxId parent;
  /// The child that continues its chain: a recursive call, or a callee of nearly the same width.
  BoxId chain_next;
  std::uint32_t depth;
  std::uint32_t row;
  bool is_drawn;
  bool is_collapsed;      ///< It shares the rectangle and the row of its parent.
  bool is_right_aligned;  ///< Within its parent.
  bool has_changed;       ///< In or under it.
  bool has_omitted_callees;
  bool has_omitted_recursion;  ///< One of the omitted callees is the same function.
  ValuePair total;
  ValuePair self;
  Extent extent;
  Shade total_shade;
  Shade self_shade;
  Extent increase_band;
  Extent decrease_band;

  [[nodiscard]] bool has_rectangle() const { return is_drawn && !is_collapsed; }
  [[nodiscard]] const Shade& get_shade(bool self_only) const {
    return self_only ? self_shade : total_shade;
  }
};

struct Layout {
  FlatArray<Box> boxes;  ///< Depth first, siblings from left to right.
  std::uint32_t row_count = 0;
  /// For each cause, its box on its heaviest path, or the deepest box on that path.
  std::vector<BoxId> cause_boxes;
};

[[nodiscard]] inline double get_size(ValuePair amounts, SizeBy size_by) {
  if (size_by == SizeBy::kBoth) return amounts.sum();
  return size_by == SizeBy::kBefore ? amounts.before : amounts.after;
}

/// Among siblings, regressions start at the left edge, followed by unchanged boxes in name order.
/// Improvements end at the right edge.
[[nodiscard]] Layout compute_layout(const StackView& view, const LayoutOptions& options);

/// `head` and the boxes that are collapsed into its rectangle, outermost first.
[[nodiscard]] std::vector<BoxId> list_chain_boxes(const Layout& layout, BoxId head);

}  // namespace flamediff
