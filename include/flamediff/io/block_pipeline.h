#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <string_view>

#include "flamediff/io/input.h"

namespace flamediff {

/// More workers than this would only wait for the ordered stages.
constexpr std::size_t kMaxBlockWorkers = 8;

/// A run of whole records. Block boundaries depend only on the input's bytes.
struct Block {
  std::string_view text;
  /// Below kMaxBlockWorkers. Blocks with one index are processed one at a time, in input order.
  std::size_t worker_index;
  /// All earlier blocks are finished already, so `wait_for_predecessors` returns at once.
  bool is_next_in_order;
  /// Returns once all earlier blocks are finished. Later blocks wait until this one is, so the
  /// code after this call runs in input order and may use shared state.
  std::function<void()> wait_for_predecessors;
};

/// Splits the rest of `input` into blocks and processes them on the available threads. If blocks
/// throw, the exception of the first is rethrown. `input.get_line_number()` is the caller's to
/// advance, after `wait_for_predecessors`.
void process_blocks(Input& input, FindRecordBoundary find_boundary,
                    const std::function<void(const Block&)>& process_block);

/// The FindRecordBoundary of a format with one record on each line.
[[nodiscard]] inline std::size_t find_line_boundary(std::string_view text) {
  // Lines can be kilobytes long, and `rfind` is not vectorised.
  const void* const line_feed = memrchr(text.data(), '\n', text.size());
  return line_feed == nullptr ? 0 : static_cast<const char*>(line_feed) - text.data() + 1;
}

}  // namespace flamediff
