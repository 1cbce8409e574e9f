#pragma once

#include <vector>

#include "flamediff/analysis/measurement.h"

namespace flamediff {

/// The conclusion of a comparison.
enum class Outcome : std::uint8_t {
  kOneSide,  ///< There is nothing to compare with.
  kEmptySide,
  kUnchanged,
  kDrifted,  ///< No cause, and the total moved no more than runs do.
  kCaused,
  kUnexplained,  ///< The total moved, and no function explains it.
  kTooFewSamples,
  kUnrelated,  ///< The sides share almost nothing.
};

struct FunctionVerdict {
  ByScope<Verdict> verdicts;
  double score = 0;  ///< How well the function explains the change. Only the order is meaningful.
};

/// The size of the change, and the functions that explain it.
struct Attribution {
  Outcome outcome = Outcome::kOneSide;
  Verdict verdict = Verdict::kNoise;  ///< Of the total.
  Measurement measurement;
  std::vector<Cause> causes;  ///< In the order of selection.
  CauseByStack cause_by_stack;
  std::vector<FunctionVerdict> functions;  ///< By FrameId.
  /// The improvements may as well be the unchanged code, and the rest a regression.
  bool has_ambiguous_baseline = false;
};

[[nodiscard]] Attribution attribute_changes(const IndexedProfile& stacks,
                                            const Statistics& statistics);

/// Whether the 95% interval excludes 0.
[[nodiscard]] bool is_significant(Estimate estimate);

}  // namespace flamediff
