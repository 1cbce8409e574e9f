#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "flamediff/compat/row_list.h"

namespace flamediff {

/// Sums samples by stack. A stack is a sequence of ids of text segments, which is far shorter than
/// its text, and only distinct stacks are expanded.
class StackCounter {
 public:
  using SegmentId = std::uint32_t;

  SegmentId intern_segment(std::string_view text) { return segments_.intern(text); }

  void add_sample(std::span<const SegmentId> stack, double weight);

  /// Each row's text is its segments concatenated, and its count is on the after side.
  [[nodiscard]] RowList build_row_list() const;

 private:
  NameTable segments_;
  NameTable stacks_;           ///< The bytes of each sequence of ids.
  FlatArray<double> weights_;  ///< By id in `stacks_`.
};

}  // namespace flamediff
