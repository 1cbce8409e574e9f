#pragma once

#include <span>
#include <vector>

#include "flamediff/analysis/call_graph.h"
#include "flamediff/analysis/change_model.h"

namespace flamediff {

enum class ShiftKind : std::uint8_t { kRenamed, kExtracted, kInlined, kWrapped, kMoved };

/// Cost that changed its name or its position in the stacks, but not its size.
struct CostShift {
  ShiftKind kind;
  FrameId from;  ///< kNoFrame if it is no one function, as is `to`.
  FrameId to;
  FrameId function;  ///< The frame that shows the shift in the stacks: the merged one, if renamed.
  double amount;     ///< In amounts after.
};

/// Which of a function's costs changed only by a shift, and so cannot be a cause.
struct ShiftFlags {
  bool total_is_shifted : 1;
  bool self_is_shifted : 1;
  bool self_belongs_to_caller : 1;  ///< The tests add its self cost to its caller's.
};

struct ShiftAnalysis {
  std::vector<CostShift> shifts;
  std::vector<ShiftFlags> flags;  ///< By FrameId.
};

/// Finds the functions whose change disappears when their frames are deleted from the stacks:
/// what they gained, their callers lost in self cost or in direct calls to the same callees.
[[nodiscard]] ShiftAnalysis find_cost_shifts(const CallGraph& graph,
                                             std::span<const FunctionAmounts> functions,
                                             const ChangeModel& model);

}  // namespace flamediff
