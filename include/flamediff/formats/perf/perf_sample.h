#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "flamediff/formats/perf/perf_line.h"
#include "flamediff/io/line_cursor.h"

namespace flamediff {

/// One sample of `perf script` output. The views point into the text that it was read from.
struct PerfSample {
  PerfHeader header;
  std::uint64_t line_number = 0;  ///< Of the header.
  /// The lines after the header, unparsed so that they can be cached: frames, leaf first (see
  /// `parse_perf_frame`), and with `-F +srcline` a source line after each.
  const char* body = nullptr;
  std::vector<std::uint32_t> line_offsets;  ///< Of each line in `body`, and of one more.

  [[nodiscard]] std::size_t get_line_count() const { return line_offsets.size() - 1; }
  [[nodiscard]] std::string_view get_line(std::size_t index) const {
    return {body + line_offsets[index], body + line_offsets[index + 1] - 1};
  }
};

/// Reads the next sample, and returns false if `lines` has none. Skips comments and side-band
/// records, and passes every other line outside a sample to `on_invalid_line`.
bool read_perf_sample(LineCursor& lines, PerfSample& sample,
                      const std::function<void(std::string_view)>& on_invalid_line);

/// The FindRecordBoundary of `perf script` output.
[[nodiscard]] std::size_t find_perf_sample_boundary(std::string_view text);

}  // namespace flamediff
