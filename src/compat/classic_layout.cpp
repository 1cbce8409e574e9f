#include "flamediff/compat/classic_layout.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "flamediff/compat/reverse_rows.h"
#include "flamediff/compat/row_tree.h"

namespace flamediff {
namespace {

double find_max_change(const FoldedRows& input) {
  double max_change = 0;
  const auto update_max = [&](ValuePair values) {
    max_change = std::max(max_change, std::abs(values.delta()));
  };
  if (input.was_inclusive) {
    walk_row_tree(
        input.list, [](const RowNode&) { return true; },
        [&](const RowNode& node) { update_max(node.depth > 0 ? node.total : node.self); });
  } else {
    for (const StackRow& row : input.list.rows) update_max(row.values);
  }
  return max_change;
}

/// In the chain palette, the frames beyond the first `--` that is not outermost are the waker's.
void mark_waker_frames(ClassicLayout& layout) {
  std::optional<std::uint32_t> separator_depth;
  for (ClassicFrame& frame : layout.frames) {
    if (separator_depth && frame.depth <= *separator_depth) separator_depth.reset();
    frame.is_waker = separator_depth && frame.name != "--";
    if (!separator_depth && frame.name == "--" && frame.depth > 1) separator_depth = frame.depth;
  }
}

}  // namespace

ClassicLayout compute_classic_layout(const FoldedRows& input, const ClassicOptions& options) {
  ClassicLayout layout;
  layout.is_differential = input.has_two_counts;
  if (layout.is_differential) layout.max_change = find_max_change(input);
  const double total = std::max(input.list.compute_total().after, options.total);
  const double min_value = options.min_width.value * total /
                           (options.min_width.is_percent ? 100 : options.get_inner_width());
  if (options.reverse_stacks) layout.reversed_rows = reverse_rows(input.list, min_value);
  std::vector<std::size_t> path;  // Indices into `layout.frames`.
  walk_row_tree(
      options.reverse_stacks ? layout.reversed_rows : input.list,
      [&](const RowNode& node) {
        const double value = node.depth == 0 ? total : node.total.after;
        if (node.depth > 0 && value < min_value) {
          layout.frames[path.back()].omitted_value += value;
          return false;
        }
        const double change =
            (input.was_inclusive && node.depth > 0 ? node.total : node.self).delta();
        path.push_back(layout.frames.size());
        layout.frames.push_back({node.name, node.depth, false, node.offset, value, 0,
                                 options.negate && change != 0 ? -change : change});
        layout.row_count = std::max(layout.row_count, node.depth + 1);
        return true;
      },
      [&](const RowNode&) { path.pop_back(); });
  if (options.palette.get_name() == "chain") mark_waker_frames(layout);
  return layout;
}

}  // namespace flamediff
