#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "flamediff/base/error.h"
#include "flamediff/base/flat_array.h"

namespace flamediff {

/// Fills the start of the buffer and returns the byte count; 0 at the end.
using ByteSource = std::function<std::size_t(std::span<char>)>;

/// Returns the offset of the last record that starts in `text`, or 0 if there is none after its
/// start. `text` starts with a record and may end inside one.
using FindRecordBoundary = std::size_t (*)(std::string_view text);

/// A stream of bytes or lines through one reused buffer. A view is valid until the next call.
class Input {
 public:
  Input(std::string name, ByteSource source, bool is_regular_file = false);

  /// The bytes not yet consumed: at least `size` of them, unless the stream ends first.
  std::string_view peek(std::size_t size);
  void consume(std::size_t size) { start_ += size; }

  /// The next line, without its terminator or a byte order mark.
  std::optional<std::string_view> read_line();

  /// The next few hundred kilobytes of whole records, or nothing at the end. They are in
  /// `storage`, and stay valid while other blocks are read. Does not count lines.
  std::string_view read_block(PageBuffer& storage, FindRecordBoundary find_boundary);
  void advance_line_number(std::uint64_t line_count) { line_number_ += line_count; }

  [[nodiscard]] const std::string& get_name() const { return name_; }
  /// The bytes are those of the regular file at the path `get_name()`: no pipe, no decompression.
  [[nodiscard]] bool is_regular_file() const { return is_regular_file_; }
  [[nodiscard]] std::uint64_t get_line_number() const { return line_number_; }
  [[nodiscard]] std::uint64_t get_offset() const { return discarded_bytes_ + start_; }
  /// The last line returned had no terminator, so it may be cut off.
  [[nodiscard]] bool is_line_unfinished() const { return is_line_unfinished_; }

  [[nodiscard]] Error make_line_error(std::string_view reason) const;
  [[nodiscard]] Error make_offset_error(std::uint64_t offset, std::string_view reason) const;

 private:
  [[nodiscard]] std::string_view get_buffered_bytes() const;
  bool read_chunk(std::size_t max_size);

  std::string name_;
  ByteSource source_;
  PageBuffer buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::uint64_t discarded_bytes_ = 0;
  std::uint64_t line_number_ = 0;
  bool is_line_unfinished_ = false;
  bool has_ended_ = false;
  bool is_regular_file_;
};

/// Opens a file, or stdin for `-`, and adds to `bytes_read`, if given, as it is read.
[[nodiscard]] Input open_file(const std::string& path, std::atomic<std::uint64_t>* bytes_read);

/// Reads `bytes`, which must outlive the Input.
[[nodiscard]] Input open_bytes(std::string name, std::string_view bytes);

}  // namespace flamediff
