#pragma once

#include "flamediff/compat/row_list.h"

namespace flamediff {

/// The rows with their frames in reverse order. Reversed stacks share little, so each is truncated
/// beyond a frame whose `after` total is below `min_value`, and which is therefore not drawn.
[[nodiscard]] RowList reverse_rows(const RowList& list, double min_value);

}  // namespace flamediff
