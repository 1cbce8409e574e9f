#pragma once

#include <cstdint>
#include <string_view>

#include "flamediff/base/flat_array.h"
#include "flamediff/compat/flamegraph_options.h"
#include "flamediff/compat/read_rows.h"

namespace flamediff {

/// One rectangle. Offsets and values are `after` counts.
struct ClassicFrame {
  std::string_view name;  ///< With its annotation; empty for the root.
  std::uint32_t depth;
  bool is_waker;  ///< In the chain palette, it lies beyond a `--` frame.
  double offset;
  double value;
  double omitted_value;  ///< Of the callees that `--minwidth` omits.
  double change;         ///< What its colour and tooltip show.
};

struct ClassicLayout {
  RowList reversed_rows;           ///< With `--reverse`, it owns the names.
  FlatArray<ClassicFrame> frames;  ///< Depth first. The root's value spans the width.
  std::uint32_t row_count = 0;
  bool is_differential = false;
  double max_change = 0;  ///< Of any frame, omitted ones included.
};

/// The names in the result may point into `input`.
[[nodiscard]] ClassicLayout compute_classic_layout(const FoldedRows& input,
                                                   const ClassicOptions& options);

}  // namespace flamediff
