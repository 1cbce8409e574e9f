#pragma once

#include <string>
#include <string_view>

#include "flamediff/base/sink.h"
#include "flamediff/view/stack_view.h"

namespace flamediff {

/// Appends the line `stack before after`, or `stack after` for one side.
void append_folded_row(std::string& out, std::string_view stack, ValuePair values,
                       bool has_two_sides);

/// Writes the matched stacks in bytewise order. What `-z` hides is added to its caller's row, so
/// that totals stay true.
void write_folded(const StackView& view, bool leaf_first, Sink& sink);

}  // namespace flamediff
