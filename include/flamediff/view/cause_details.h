#pragma once

#include <string>
#include <vector>

#include "flamediff/view/source_lines.h"

namespace flamediff {

/// Where a cause is called from, and where in its body the cost is.
struct CauseDetails {
  /// Largest change in the cause's direction first. Their `outermost_amounts` are the ones to show.
  std::vector<CallEdge> callers;
  std::size_t omitted_caller_count = 0;
  Side line_side = Side::kAfter;  ///< The side on which the function costs more.
  std::vector<SourceLine> lines;
};

[[nodiscard]] CauseDetails get_cause_details(const ComparisonView& view, const SourceLines& lines,
                                             const Cause& cause);

/// The line's part of its function's self cost, as `61.0%`.
[[nodiscard]] std::string format_line_share(const ComparisonView& view, const SourceLine& line);

constexpr std::string_view kSkippedCalls = "…";

/// The names of the last `max_count` callers on a cause's path, outermost first, with recursion
/// shown once and kSkippedCalls where some are omitted. The attributed caller always shows.
[[nodiscard]] std::vector<std::string> list_path_names(const ComparisonView& view,
                                                       const Cause& cause, std::size_t max_count);

}  // namespace flamediff
