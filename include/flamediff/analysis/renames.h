#pragma once

#include <span>
#include <vector>

#include "flamediff/analysis/cost_shifts.h"

namespace flamediff {

/// Pairs a function that only the side before has with one that only the side after has, if
/// their callers and callees are the same. Each shift's `function` is not set yet.
[[nodiscard]] std::vector<CostShift> find_renames(const Profile& profile, const CallGraph& graph,
                                                  std::span<const FunctionAmounts> functions,
                                                  const ChangeModel& model);

/// Replaces both functions of each rename by one new frame, `old → new`, and sets `function` to it.
void apply_renames(Profile& profile, std::span<CostShift> renames);

}  // namespace flamediff
