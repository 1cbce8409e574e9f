#pragma once

#include <string>
#include <vector>

#include "flamediff/view/comparison_view.h"
#include "flamediff/view/number_format.h"

namespace flamediff {

// The conclusions of a comparison, in the sentences that every output uses.

/// Part of a sentence. Outputs set names apart, since those are the user's text.
struct TextSpan {
  std::string text;
  bool is_name = false;
};

[[nodiscard]] std::string join_spans(std::span<const TextSpan> spans);

/// The change that every output leads with, as a fraction of the run before.
struct LeadingChange {
  Estimate estimate;
  Verdict direction = Verdict::kNoise;
  /// It is measured against the unchanged code, since the totals do not show it.
  bool is_relative = false;
};

/// `view` must have two sides.
[[nodiscard]] LeadingChange get_leading_change(const ComparisonView& view);

struct ComparisonSummary {
  std::string
      change;  ///< `Slower: +13.3% (95% interval +7.6% to +19.2%)`; for one profile, its total.
  Verdict direction = Verdict::kNoise;
  std::string inputs;                ///< `main-1.folded → pr-1.folded`
  std::string totals;                ///< `2,305 → 2,611 samples`; empty for one profile.
  std::vector<TextSpan> conclusion;  ///< `Cause: parse adds 9.4% (7.7% to 11.2%), 64 → 291.`
  std::string advice;                ///< What to try next, if anything.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;  ///< What was assumed, scaled or excluded.

  [[nodiscard]] std::string format_conclusion() const { return join_spans(conclusion); }
  /// The change, the inputs, the totals and the conclusion.
  [[nodiscard]] std::string format_headline() const;
};

/// All its text is printable and on one line.
[[nodiscard]] ComparisonSummary summarize_comparison(const ComparisonView& view);

/// As `format_change` and `format_pair`, but a zero below a reporting threshold is called that.
[[nodiscard]] std::string format_view_change(const ComparisonView& view, ValuePair amounts);
[[nodiscard]] std::string format_view_pair(const ComparisonView& view, ValuePair amounts);

/// A function's name, shortened to fit a sentence.
[[nodiscard]] std::string format_function_name(const ComparisonView& view, FrameId function);

/// `adds 9.4% (7.7% to 11.2%)` or `saves 3.0% (2.1% to 3.9%)`.
[[nodiscard]] std::string describe_added_cost(const Cause& cause);

/// `parse adds 9.4% (7.7% to 11.2%), 64 → 291`
[[nodiscard]] std::string describe_cause(const ComparisonView& view, const Cause& cause);

/// `renamed`, `extracted`, `inlined`, `wrapped` or `moved`.
[[nodiscard]] std::string_view get_name(ShiftKind kind);

/// `checksum was renamed to compute_digest (30.0% of the run)`
[[nodiscard]] std::vector<TextSpan> describe_shift(const ComparisonView& view,
                                                   const ShiftEntry& shift);

[[nodiscard]] std::string_view get_name(GateStatus status);

/// Why the gate has its status. `view` must have a gate.
[[nodiscard]] std::string describe_gate_reason(const ComparisonView& view);

/// `Gate failed: the causes add...`
[[nodiscard]] std::string describe_gate(const ComparisonView& view);

}  // namespace flamediff
