#include "flamediff/formats/binary/byte_reader.h"

#include <ranges>

namespace flamediff {

ByteReader ByteReader::seek_to(std::uint64_t position) const {
  if (position > bytes_.size()) {
    throw make_error(fmt::format("the file is corrupt: offset {} is outside a block of {} bytes",
                                 position, bytes_.size()));
  }
  ByteReader reader = *this;
  reader.position_ = position;
  return reader;
}

ByteReader ByteReader::read_block(std::uint64_t size) {
  ByteReader block = *this;
  read_bytes(size);
  block.bytes_ = bytes_.substr(0, position_);
  return block;
}

std::uint64_t ByteReader::read_big_endian(std::size_t size) {
  std::uint64_t value = 0;
  for (const char byte : read_bytes(size)) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

std::uint64_t ByteReader::read_little_endian(std::size_t size) {
  std::uint64_t value = 0;
  for (const char byte : read_bytes(size) | std::views::reverse) {
    value = value << 8 | static_cast<std::uint8_t>(byte);
  }
  return value;
}

std::string_view ByteReader::read_null_terminated() {
  const std::size_t size = bytes_.substr(position_).find('\0');
  if (size == std::string_view::npos) {
    throw make_error("the file is cut off or corrupt: a string has no terminator");
  }
  return read_bytes(size + 1).substr(0, size);
}

Error ByteReader::make_error(std::string_view reason) const {
  return input_->make_offset_error(file_offset_ + position_, reason);
}

void ByteReader::throw_overrun_error(std::uint64_t size) const {
  throw make_error(fmt::format("the file is cut off or corrupt: expected {} more bytes, found {}",
                               size, get_remaining_size()));
}

}  // namespace flamediff
