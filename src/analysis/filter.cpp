#include "flamediff/analysis/filter.h"

#include <algorithm>
#include <ranges>

#include "flamediff/base/error.h"

namespace flamediff {
namespace {

constexpr std::uint8_t kFocused = 1;
constexpr std::uint8_t kIgnored = 2;

bool matches_frame(const Frame& frame, const std::vector<Pattern>& patterns) {
  return std::ranges::any_of(patterns, [&](const Pattern& pattern) {
    return pattern.matches_text(frame.text) ||
           (frame.name != frame.text && pattern.matches_text(frame.name));
  });
}

}  // namespace

std::vector<bool> filter_stacks(Profile& profile, const Filters& filters) {
  if (filters.focus.empty() && filters.ignore.empty()) return {};
  std::vector<std::uint8_t> by_frame;
  for (const Frame& frame : profile.frames) {
    by_frame.push_back((matches_frame(frame, filters.focus) ? kFocused : 0) |
                       (matches_frame(frame, filters.ignore) ? kIgnored : 0));
  }
  FlatArray<std::uint8_t> by_node(profile.tree.size());
  by_node[kRoot] = filters.focus.empty() ? kFocused : 0;
  for (NodeId node = kRoot + 1; node < profile.tree.size(); ++node) {
    by_node[node] = by_node[profile.tree[node].parent] | by_frame[profile.tree[node].frame];
  }
  double remaining_amount = 0;
  for (Run& run : profile.runs) {
    std::size_t kept_count = 0;
    for (const StackAmount stack : run.stacks) {
      if (by_node[stack.node] == kFocused) run.stacks[kept_count++] = stack;
      if (by_node[stack.node] == 0) run.excluded_value += stack.amount;
    }
    run.stacks.truncate(kept_count);
    remaining_amount += run.get_total();
  }
  if (remaining_amount > 0) {
    return by_frame |
           std::views::transform([](std::uint8_t flags) { return (flags & kFocused) != 0; }) |
           std::ranges::to<std::vector<bool>>();
  }
  throw Error("no stack is left after {}", filters.focus.empty()    ? "--ignore"
                                           : filters.ignore.empty() ? "--focus"
                                                                    : "--focus and --ignore");
}

}  // namespace flamediff
