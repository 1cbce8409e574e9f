#pragma once

#include "flamediff/analysis/attribution.h"

namespace flamediff {

struct GateOptions {
  double limit_percent = 0;
  /// The one-sided error rates of a failure and of a pass. Repeated or multiple tests lower them.
  double false_failure_rate = 0.025;
  double false_pass_rate = 0.05;
};

enum class GateStatus : std::uint8_t { kInconclusive, kPass, kFail };

enum class GateReason : std::uint8_t {
  kWithinLimit,
  kCausesAboveLimit,
  kTotalAboveLimit,
  /// Inconclusive until there are more samples.
  kTooNoisy,
  // Inconclusive however many there are.
  kEmptySide,
  kIncompleteInput,
  kDifferentUnits,
  kGuessedWeight,
  kUnrelatedSides,
  kAmbiguousBaseline,
};

struct GateResult {
  GateStatus status = GateStatus::kInconclusive;
  GateReason reason = GateReason::kTooNoisy;
  double limit_percent = 0;
  /// The change that is compared with the limit, as a fraction of the run before.
  Estimate added;
  /// The smallest regression that the recordings rule out, as such a fraction.
  double upper_bound = 0;
  /// For kTooNoisy: by about what factor the samples must grow to decide; 0 if none would.
  double required_sample_factor = 0;
};

/// Fails if the change is beyond noise and above the limit. Passes if it is within the limit and
/// twice the limit is ruled out. `attribution` must be of two sides.
[[nodiscard]] GateResult evaluate_gate(const Statistics& statistics, const Attribution& attribution,
                                       const GateOptions& options);

}  // namespace flamediff
