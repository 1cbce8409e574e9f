#pragma once

#include <span>
#include <utility>
#include <vector>

#include "flamediff/view/comparison_view.h"

namespace flamediff {

/// A function's self cost at one line. Line numbers shift between versions, so sides are separate.
struct SourceLine {
  FrameId function;
  Side side;
  std::uint32_t line;
  double amount;  ///< The mean over the side's runs, scaled as the view's amounts are.
};

/// The source lines of every function, if the inputs have any.
class SourceLines {
 public:
  explicit SourceLines(const ComparisonView& view);

  /// At most `max_count` lines, largest amount first.
  [[nodiscard]] std::vector<SourceLine> get_hottest_lines(FrameId function, Side side,
                                                          std::size_t max_count) const;

 private:
  /// Consecutive line values of one function in one run. Only those that are asked for get sorted.
  struct Group {
    std::pair<FrameId, Side> key;
    std::span<const LineValue> values;
  };

  std::vector<Group> groups_;  ///< Sorted by `key`.
  ValuePair scales_;
};

}  // namespace flamediff
