#pragma once

#include <optional>
#include <string_view>

// The lines of `perf script` output. All views point into the line; an absent field is empty.

namespace flamediff {

/// `command pid/tid [cpu] misc time: period event: trailing_text`, where any field may be absent.
struct PerfHeader {
  std::string_view command;
  std::string_view pid;  ///< Only in `pid/tid`.
  std::string_view tid;  ///< Also a lone id.
  std::string_view time;
  std::string_view period;
  std::string_view event;          ///< With its modifiers, without the final colon.
  std::string_view trailing_text;  ///< A tracepoint's fields, a data address, `frame_text`...
  std::string_view frame_text;     ///< The one frame of a sample that has no call chain.

  /// Whether only a header can look like this. Other text too may end in a number or a colon.
  [[nodiscard]] bool is_unambiguous() const {
    return !time.empty() || is_side_band() || (!event.empty() && !(tid.empty() && period.empty()));
  }
  /// A record such as `PERF_RECORD_MMAP`, which is not a sample.
  [[nodiscard]] bool is_side_band() const { return event.starts_with("PERF_RECORD_"); }
};

[[nodiscard]] std::optional<PerfHeader> parse_perf_header(std::string_view line);

/// `address symbol+0xoffset (module)`.
struct PerfFrame {
  std::string_view address;
  std::string_view symbol;  ///< With its offset.
  std::string_view module;

  /// Other text too may start with a number and end in parentheses, but not around a path.
  [[nodiscard]] bool has_module_path() const {
    return module.starts_with('/') || module.starts_with('[');
  }
};

[[nodiscard]] std::optional<PerfFrame> parse_perf_frame(std::string_view line);

}  // namespace flamediff
