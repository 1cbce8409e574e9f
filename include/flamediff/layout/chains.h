#pragma once

#include "flamediff/layout/layout.h"

namespace flamediff {

/// Finds the chains, and sets each box's `chain_next`, `is_collapsed` and `row`, and `row_count`.
/// Horizontal extents are unaffected: the callees of a collapsed box only move up.
void assign_rows(Layout& layout, const StackView& view, const LayoutOptions& options);

}  // namespace flamediff
