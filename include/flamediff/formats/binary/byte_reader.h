#pragma once

#include <cstdint>
#include <string_view>

#include "flamediff/io/input.h"

namespace flamediff {

/// A bounds-checked cursor over buffered bytes of an Input. Reading past the end throws an Error
/// with the file offset. It is invalidated by the next `Input::peek`.
class ByteReader {
 public:
  /// `bytes` starts at the current offset of `input`.
  ByteReader(const Input& input, std::string_view bytes)
      : input_(&input), bytes_(bytes), file_offset_(input.get_offset()) {}

  /// Relative to the start of the bytes given to the constructor.
  [[nodiscard]] std::size_t get_position() const { return position_; }
  [[nodiscard]] std::size_t get_remaining_size() const { return bytes_.size() - position_; }

  /// Returns a cursor at `position` over the same bytes.
  [[nodiscard]] ByteReader seek_to(std::uint64_t position) const;

  /// Returns a cursor that ends after the next `size` bytes, and advances past them.
  ByteReader read_block(std::uint64_t size);

  std::uint8_t read_byte() {
    require_bytes(1);
    return static_cast<std::uint8_t>(bytes_[position_++]);
  }

  std::string_view read_bytes(std::uint64_t size) {
    require_bytes(size);
    position_ += size;
    return bytes_.substr(position_ - size, size);
  }

  /// `size` is at most 8.
  std::uint64_t read_big_endian(std::size_t size);
  std::uint64_t read_little_endian(std::size_t size);

  /// Consumes the terminator, but does not return it.
  std::string_view read_null_terminated();

  /// Throws unless `size` bytes remain. Call it for a declared count before allocating.
  void require_bytes(std::uint64_t size) const {
    if (size > get_remaining_size()) [[unlikely]]
      throw_overrun_error(size);
  }

  /// Returns an Error that names the file and the current offset.
  [[nodiscard]] Error make_error(std::string_view reason) const;

 private:
  [[noreturn]] void throw_overrun_error(std::uint64_t size) const;

  const Input* input_;
  std::string_view bytes_;
  std::uint64_t file_offset_;
  std::size_t position_ = 0;
};

}  // namespace flamediff
