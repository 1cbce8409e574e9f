#include "flamediff/view/source_lines.h"

#include <algorithm>
#include <ranges>

namespace flamediff {

SourceLines::SourceLines(const ComparisonView& view)
    : scales_{view.comparison.statistics.before_scale / std::max(view.stacks.before_runs, 1),
              1.0 / view.stacks.after_runs} {
  const auto have_one_function = [](const LineValue& a, const LineValue& b) {
    return a.frame == b.frame;
  };
  for (const Run& run : view.stacks.profile.runs) {
    for (const std::span<const LineValue> values :
         run.line_values | std::views::chunk_by(have_one_function)) {
      groups_.push_back({{values.front().frame, run.side}, values});
    }
  }
  std::ranges::stable_sort(groups_, {}, &Group::key);
}

std::vector<SourceLine> SourceLines::get_hottest_lines(FrameId function, Side side,
                                                       std::size_t max_count) const {
  std::vector<LineValue> entries;
  for (const Group& group :
       std::ranges::equal_range(groups_, std::pair(function, side), {}, &Group::key)) {
    entries.append_range(group.values);
  }
  std::ranges::sort(entries, {}, &LineValue::line);
  std::vector<SourceLine> lines;
  lines.reserve(entries.size());
  for (const LineValue& entry : entries) {
    if (entry.value <= 0) continue;
    if (lines.empty() || lines.back().line != entry.line)
      lines.push_back({function, side, entry.line, 0});
    lines.back().amount += entry.value * scales_[side];
  }
  const auto end = lines.begin() + static_cast<std::ptrdiff_t>(std::min(lines.size(), max_count));
  std::ranges::partial_sort(lines, end, {}, [](const SourceLine& entry) {
    return std::pair(-static_cast<float>(entry.amount), entry.line);
  });
  lines.erase(end, lines.end());
  return lines;
}

}  // namespace flamediff
