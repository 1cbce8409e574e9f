#include "flamediff/compat/collapse/stack_counter.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "flamediff/base/common_prefix.h"
#include "flamediff/compat/row_sorter.h"

namespace flamediff {
namespace {

StackCounter::SegmentId read_segment_id(std::string_view stack, std::size_t offset) {
  StackCounter::SegmentId id = 0;
  std::memcpy(&id, &stack[offset], sizeof(id));
  return id;
}

}  // namespace

void StackCounter::add_sample(std::span<const SegmentId> stack, double weight) {
  const std::uint32_t id =
      stacks_.intern({reinterpret_cast<const char*>(stack.data()), stack.size_bytes()});
  if (id == weights_.size()) weights_.push_back(0);
  weights_[id] += weight;
}

RowList StackCounter::build_row_list() const {
  struct WeightedStack {
    std::string_view stack;
    double weight;
  };
  const auto find_first_difference = [](std::string_view a, std::string_view b) {
    return get_common_prefix_size(a, b) / sizeof(SegmentId) * sizeof(SegmentId);
  };
  std::vector<WeightedStack> entries;
  entries.reserve(stacks_.size());
  for (std::uint32_t id = 0; id < stacks_.size(); ++id)
    entries.push_back({stacks_[id], weights_[id]});
  std::vector<SegmentId> sorted_segments(segments_.size());
  std::ranges::iota(sorted_segments, 0);
  std::ranges::sort(sorted_segments, {}, [&](SegmentId id) { return segments_[id]; });
  std::vector<std::uint32_t> rank_by_segment(segments_.size());
  for (std::uint32_t rank = 0; const SegmentId id : sorted_segments) rank_by_segment[id] = ++rank;
  const auto get_rank = [&](std::string_view stack, std::size_t offset) {
    return offset == stack.size() ? 0 : rank_by_segment[read_segment_id(stack, offset)];
  };
  // This is nearly the bytewise order, which leaves the sorter little to merge and to store.
  std::ranges::sort(entries, [&](const WeightedStack& a, const WeightedStack& b) {
    const std::size_t offset = find_first_difference(a.stack, b.stack);
    return get_rank(a.stack, offset) < get_rank(b.stack, offset);
  });

  RowSorter sorter;
  std::string text;
  std::string_view previous;
  std::vector<std::size_t> text_sizes{0};  // Before each segment of `previous`, and after the last.
  for (const auto& [stack, weight] : entries) {
    std::size_t offset = find_first_difference(stack, std::exchange(previous, stack));
    text_sizes.resize(offset / sizeof(SegmentId) + 1);
    const std::size_t shared_size = text_sizes.back();
    text.resize(shared_size);
    for (; offset < stack.size(); offset += sizeof(SegmentId))
      text_sizes.push_back(text.append(segments_[read_segment_id(stack, offset)]).size());
    // A sample without a command starts with a frame's separator.
    const std::size_t start = text.starts_with(';') ? 1 : 0;
    sorter.add_row_suffix(std::string_view(text).substr(start),
                          std::max(shared_size, start) - start, {0, weight});
  }
  return std::move(sorter).finish_list();
}

}  // namespace flamediff
