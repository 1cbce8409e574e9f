#pragma once

#include <span>
#include <vector>

#include "flamediff/analysis/verdict.h"
#include "flamediff/profile/indexed_profile.h"
#include "flamediff/stats/estimate.h"

namespace flamediff {

constexpr std::size_t kMaxCauses = 20;

/// One of the few functions that explain the change. No function is a cause twice.
struct Cause {
  FrameId function;
  Scope scope;
  Verdict verdict;
  /// Of its stacks, less any that an earlier cause took. Outputs for people print the function's
  /// own amounts instead.
  ValuePair amounts;
  Estimate added;             ///< What those stacks add, as a fraction of the run before.
  std::vector<FrameId> path;  ///< From the root to it, by the callee with most of its change.
  StackId representative_stack = 0;  ///< A stack that starts with that path.
  FrameId attributed_caller =
      kNoFrame;  ///< The outermost caller on the path that changed mostly by it.
};

/// For each stack, the index of its cause plus 1, or 0.
using CauseByStack = FlatArray<std::uint8_t>;

/// Lists the stacks through a function. The index is built on first use.
class StackSelector {
 public:
  explicit StackSelector(const IndexedProfile& stacks) : stacks_(&stacks) {}

  /// The stacks through `function` that have no cause yet, in order.
  [[nodiscard]] std::vector<StackId> select_stacks(FrameId function,
                                                   const CauseByStack& cause_by_stack);

 private:
  const IndexedProfile* stacks_;
  /// Each function's nodes, as a linked list through `previous_same_function_node_`.
  std::vector<NodeId> last_node_by_function_;
  FlatArray<NodeId> previous_same_function_node_;
};

/// Returns `cause` with the amounts and the path of the stacks `selected`, which must be in order.
/// `amounts` is by StackId, and a change is judged against `scale` times the amount before.
[[nodiscard]] Cause trace_cause(Cause cause, const IndexedProfile& stacks,
                                std::span<const ValuePair> amounts, double scale,
                                std::span<const StackId> selected);

}  // namespace flamediff
