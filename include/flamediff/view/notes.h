#pragma once

#include <string>
#include <vector>

#include "flamediff/view/comparison_view.h"

namespace flamediff {

/// Sentences on what was assumed, scaled or excluded. Each is printable and on one line.
[[nodiscard]] std::vector<std::string> list_notes(const ComparisonView& view);

}  // namespace flamediff
