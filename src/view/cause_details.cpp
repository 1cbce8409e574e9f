#include "flamediff/view/cause_details.h"

#include <algorithm>

#include "flamediff/view/number_format.h"
#include "flamediff/view/short_name.h"

namespace flamediff {

CauseDetails get_cause_details(const ComparisonView& view, const SourceLines& lines,
                               const Cause& cause) {
  constexpr std::size_t kMaxCallers = 3;
  constexpr std::size_t kMaxLines = 3;
  const bool grew = cause.verdict == Verdict::kRegression;
  CauseDetails details{.callers = view.call_graph.get()->list_callers(cause.function),
                       .line_side = grew ? Side::kAfter : Side::kBefore};
  std::erase_if(details.callers, [](const CallEdge& edge) {
    return edge.caller == kNoFrame || edge.outermost_amounts.sum() <= 0;
  });
  std::ranges::sort(details.callers, {}, [&](const CallEdge& edge) {
    return std::pair(static_cast<float>((grew ? -1 : 1) * edge.outermost_amounts.delta()),
                     view.frame(edge.caller).text);
  });
  details.omitted_caller_count =
      details.callers.size() - std::min(details.callers.size(), kMaxCallers);
  details.callers.resize(details.callers.size() - details.omitted_caller_count);
  details.lines = lines.get_hottest_lines(cause.function, details.line_side, kMaxLines);
  return details;
}

std::string format_line_share(const ComparisonView& view, const SourceLine& line) {
  // Lines are not filtered with the stacks, so they can exceed the displayed self cost.
  const double self = view.functions[line.function].self.amounts[line.side];
  return format_share(line.amount, std::max(self, line.amount));
}

std::vector<std::string> list_path_names(const ComparisonView& view, const Cause& cause,
                                         std::size_t max_count) {
  constexpr std::size_t kNameColumns = 40;
  std::vector<FrameId> shown{cause.function};
  std::vector<std::string> names;
  for (auto frame = cause.path.rbegin(); frame != cause.path.rend(); ++frame) {
    if (std::ranges::contains(shown, *frame)) continue;
    if (shown.size() <= max_count || *frame == cause.attributed_caller) {
      shown.push_back(*frame);
      names.push_back(
          fit_name(list_short_names(get_display_name(view.frame(*frame))), kNameColumns));
    } else if (names.empty() || names.back() != kSkippedCalls) {
      names.emplace_back(kSkippedCalls);
    }
  }
  std::ranges::reverse(names);
  return names;
}

}  // namespace flamediff
