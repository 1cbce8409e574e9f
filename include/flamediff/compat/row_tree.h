#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "flamediff/compat/row_list.h"

namespace flamediff {

/// A frame on one call path: adjacent rows that share a prefix.
struct RowNode {
  std::string_view name;
  std::uint32_t name_offset = 0;          ///< In the text of its rows.
  std::uint32_t depth = 0;                ///< 0 for the root.
  std::optional<std::uint32_t> self_row;  ///< A row that ends at this frame.
  ValuePair self;
  ValuePair total;
  double offset = 0;  ///< The `after` value to its left in a flame graph.

  /// Makes `path` this node's stack. It must hold the stack of the node visited before.
  void update_path(std::string& path) const;
};

/// Visits the call tree of `list` depth first. `enter_node` returns whether to descend, and if so
/// `leave_node` follows the node's descendants. In a sorted list, siblings are in the order of
/// their first rows, and `a`, `a.x`, `a;b` give one node `a`.
void walk_row_tree(const RowList& list, const std::function<bool(const RowNode&)>& enter_node,
                   const std::function<void(const RowNode&)>& leave_node);

}  // namespace flamediff
