#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flamediff/analysis/filter.h"
#include "flamediff/analysis/gate.h"
#include "flamediff/analysis/sample_weight.h"

namespace flamediff {

struct CompareOptions {
  bool raw_names = false;
  bool normalize = false;
  bool includes_idle = false;
  bool prefers_counts = false;  ///< The user chose the metric, so samples stay samples if they can.
  Filters filters;
  std::optional<double> sample_weight;  ///< 0 for exact counts; none to take it from the input.
  std::optional<GateOptions> gate;
  std::optional<std::string> count_name;
};

/// The result of the analysis. No later stage modifies it.
struct Comparison {
  IndexedProfile stacks;
  std::shared_ptr<const CallGraph> call_graph;
  WeightDecision weights;
  RoleSummary roles;
  /// Largest first. Renamed files are in `stacks.profile.renamed_files`.
  std::vector<CostShift> shifts;
  Statistics statistics;
  Attribution attribution;
  std::optional<GateResult> gate;
  bool had_one_unit = true;  ///< Otherwise only `-n` made the sides comparable.
};

/// Compares the runs of `profiles`, whose frames have been through the frame rules. Runs before
/// come first. With no run before, the result describes one profile. Performs no I/O.
[[nodiscard]] Comparison compare_profiles(std::vector<Profile> profiles,
                                          const CompareOptions& options);

}  // namespace flamediff
