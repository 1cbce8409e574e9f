#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "flamediff/view/comparison_view.h"

namespace flamediff {

/// The recordings of one benchmark, with the runs before first.
struct BenchmarkProfiles {
  std::string name;
  std::vector<Profile> profiles;
};

struct Benchmark {
  std::string name;
  std::shared_ptr<ComparisonView> view;

  [[nodiscard]] std::optional<GateStatus> get_gate_status() const;
};

/// A benchmark that only one side has. It does not affect the gate.
struct UnpairedBenchmark {
  std::string name;
  Side side;
};

/// Comparisons that share one report and one false failure rate.
struct Suite {
  std::vector<Benchmark> benchmarks;  ///< Worst first. Never empty.
  std::vector<UnpairedBenchmark> unpaired_benchmarks;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;

  /// Fails if any benchmark fails, and otherwise is inconclusive if any benchmark is.
  [[nodiscard]] std::optional<GateStatus> get_gate_status() const;

  [[nodiscard]] std::set<std::string> list_decided_benchmarks() const;
};

/// Compares each benchmark that both sides have, and throws if there is none. A benchmark whose
/// gate is decided in `earlier_results`, of a sequential test, keeps that result.
[[nodiscard]] Suite compare_suite(std::vector<BenchmarkProfiles> inputs,
                                  CompareOptions compare_options, const ViewOptions& view_options,
                                  const std::vector<Benchmark>& earlier_results = {});

}  // namespace flamediff
