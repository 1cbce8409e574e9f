#pragma once

#include <cstdint>
#include <string_view>

#include "flamediff/base/scan.h"

namespace flamediff {

/// Removes a final carriage return, and a byte order mark: concatenated files have several.
[[nodiscard]] constexpr std::string_view trim_line_encoding(std::string_view line) {
  take_prefix(line, "\xEF\xBB\xBF");
  take_suffix(line, "\r");
  return line;
}

/// Iterates over the lines of a text in memory.
class LineCursor {
 public:
  explicit LineCursor(std::string_view text) : remaining_(text) {}

  [[nodiscard]] bool has_line() const { return !remaining_.empty(); }

  /// The next line, without its terminator.
  std::string_view read_line() { return trim_line_encoding(read_raw_line()); }

  /// The next line, up to its line feed.
  std::string_view read_raw_line() {
    ++line_number_;
    return take_until(remaining_, '\n');
  }

  /// Skips `line_count` lines, which have `byte_count` bytes with their line feeds.
  void skip_lines(std::size_t line_count, std::size_t byte_count) {
    line_number_ += line_count;
    remaining_.remove_prefix(byte_count);
  }

  /// The number of the line that was read last, from 1.
  [[nodiscard]] std::uint64_t get_line_number() const { return line_number_; }
  [[nodiscard]] std::string_view get_remaining_text() const { return remaining_; }

 private:
  std::string_view remaining_;
  std::uint64_t line_number_ = 0;
};

}  // namespace flamediff
