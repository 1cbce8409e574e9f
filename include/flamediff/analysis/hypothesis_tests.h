#pragma once

#include <span>
#include <vector>

#include "flamediff/analysis/statistics.h"

namespace flamediff {

// Tests each function for a change beyond noise. docs/noise.md explains the method.

struct HypothesisTest {
  ColumnId column;
  Scope scope;
  Verdict verdict = Verdict::kNoise;
  double share_z = 0;  ///< Of the change in its share of the run.
  double score = 0;    ///< The smaller of the z-scores of share and amount, if they agree; else 0.
};

/// The figures that have enough samples and did not merely shift.
[[nodiscard]] std::vector<HypothesisTest> plan_tests(const Statistics& statistics);

struct TestOptions {
  /// The assumed ratio of after to before in unchanged code, against which amounts are judged.
  double scale = 1;
  /// Otherwise a test that is far from significant keeps a score of 0, which is faster.
  bool scores_all = false;
  /// Tests that are known not to be significant, and still count in the false discovery rate.
  std::size_t omitted_count = 0;
};

/// Evaluates `tests` on `runs`, which are those of `statistics` less any stacks, and drops the
/// tests that have too few samples left.
[[nodiscard]] std::vector<HypothesisTest> run_tests(const Statistics& statistics,
                                                    std::span<const RunAggregate> runs,
                                                    std::span<const HypothesisTest> tests,
                                                    TestOptions options);

}  // namespace flamediff
