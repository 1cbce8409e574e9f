#pragma once

#include <future>
#include <memory>
#include <vector>

#include "flamediff/analysis/call_graph.h"
#include "flamediff/analysis/comparison.h"
#include "flamediff/view/stack_view.h"

namespace flamediff {

struct Change {
  ValuePair amounts;
  Verdict verdict = Verdict::kNoise;
};

struct FunctionChange : ByScope<Change> {
  double score = 0;  ///< How well it explains the change. Only the order is meaningful.
};

/// A cost shift of one function, or of a whole file.
struct ShiftEntry {
  ShiftKind kind;
  std::string_view
      from;  ///< A frame's text or a file's name; empty if it is no one function, as is `to`.
  std::string_view to;
  std::string_view from_name;  ///< The same for people.
  std::string_view to_name;
  FrameId function;  ///< The frame that shows the shift: for a file, its largest function.
  double amount;
};

/// A comparison as the outputs display it. Amounts are means over each side's runs.
struct ComparisonView : StackView {
  explicit ComparisonView(const std::shared_ptr<const Comparison>& source)
      : StackView({source, &source->stacks}), comparison(*source) {}

  /// The function's own amounts in the cause's scope, as every table has them.
  [[nodiscard]] ValuePair get_own_amounts(const Cause& cause) const {
    return functions[cause.function][cause.scope].amounts;
  }

  const Comparison& comparison;  // NOLINT(*-avoid-const-or-ref-data-members)
  bool has_cut = false;          ///< A zero amount is below a reporting threshold, not absent.
  std::vector<FunctionChange> functions;  ///< By FrameId.
  std::vector<ShiftEntry> shifts;         ///< Largest first.
  std::vector<std::string> warnings;      ///< All that stderr gets.
  /// Of `amounts`. The first `get()` computes it.
  std::shared_future<std::shared_ptr<const CallGraph>> call_graph;
};

/// Applies `-n` scaling, `--common` and `-z`. The view owns `comparison`.
[[nodiscard]] ComparisonView build_view(Comparison comparison, const ViewOptions& options);

/// The functions that have any amount: causes first, then by score. At most `max_count`.
[[nodiscard]] std::vector<FrameId> rank_functions(const ComparisonView& view,
                                                  std::size_t max_count = SIZE_MAX);

}  // namespace flamediff
