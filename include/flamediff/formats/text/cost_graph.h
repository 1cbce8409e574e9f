#pragma once

#include <cstdint>
#include <vector>

#include "flamediff/profile/profile_builder.h"

namespace flamediff {

/// Functions with their self costs, and the inclusive costs of the calls between them.
struct CostGraph {
  struct Function {
    FrameId frame;
    double self_cost = 0;
  };
  /// At most one for each pair of indices into `functions`.
  struct Call {
    std::uint32_t caller;
    std::uint32_t callee;
    double inclusive_cost = 0;
  };

  std::vector<Function> functions;
  std::vector<Call> calls;
};

/// Adds stacks whose self costs sum exactly to each function's, and sets `has_estimated_paths`
/// unless the graph is a tree.
///
/// A function's cost is divided among its callers in proportion to the calls' inclusive costs.
/// Those count recursion repeatedly, so a cycle is divided as one unit, and gets a `[cycle]` frame
/// if it has several entry points.
void expand_cost_graph(CostGraph graph, ProfileBuilder& builder);

}  // namespace flamediff
