#include "flamediff/io/decode.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <utf8cpp/utf8.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

using namespace std::string_view_literals;

class GzipDecoder {
 public:
  explicit GzipDecoder(Input compressed) : compressed_(std::move(compressed)) {
    constexpr int kExpectGzipHeader = 16;
    if (inflateInit2(stream_.get(), MAX_WBITS + kExpectGzipHeader) != Z_OK) throw std::bad_alloc();
    // zlib's CRC takes as long as its decompression; libdeflate's uses carry-less multiplication.
    inflateValidate(stream_.get(), 0);
  }

  std::size_t read(std::span<char> buffer) {
    stream_->next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_->avail_out = static_cast<uInt>(buffer.size());
    while (stream_->avail_out == buffer.size()) {
      if (is_between_members_) skip_zero_padding();
      const std::string_view bytes = compressed_.peek(1);
      if (bytes.empty() && is_between_members_) break;
      stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
      stream_->avail_in = static_cast<uInt>(bytes.size());
      const int status = inflate(stream_.get(), Z_NO_FLUSH);
      update_checksum(bytes.substr(0, bytes.size() - stream_->avail_in),
                      buffer.first(buffer.size() - stream_->avail_out));
      compressed_.consume(bytes.size() - stream_->avail_in);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status == Z_STREAM_END ? !matches_trailer() : status != Z_OK) {
        throw compressed_.make_offset_error(
            compressed_.get_offset(),
            status == Z_BUF_ERROR ? "the gzip data is cut off" : "the gzip data is corrupt");
      }
      is_between_members_ = status == Z_STREAM_END;
      if (is_between_members_) {
        inflateReset(stream_.get());
        checksum_ = 0;
      }
    }
    return buffer.size() - stream_->avail_out;
  }

 private:
  void update_checksum(std::string_view consumed, std::span<const char> produced) {
    checksum_ = libdeflate_crc32(checksum_, produced.data(), produced.size());
    for (const char byte :
         consumed.substr(consumed.size() - std::min(consumed.size(), sizeof trailer_))) {
      trailer_ = trailer_ >> 8 | std::uint64_t{static_cast<unsigned char>(byte)} << 56;
    }
  }

  /// A member ends in its CRC-32 and its size modulo 2^32, both little-endian.
  [[nodiscard]] bool matches_trailer() const {
    return trailer_ == (std::uint64_t{stream_->total_out} << 32 | checksum_);
  }

  /// tar and tape devices pad a file to a whole block.
  void skip_zero_padding() {
    for (std::string_view bytes; (bytes = compressed_.peek(1)).starts_with('\0');) {
      compressed_.consume(take_leading(bytes, [](char c) { return c == '\0'; }).size());
    }
  }

  Input compressed_;
  z_stream state_{};
  std::unique_ptr<z_stream, int (*)(z_stream*)> stream_{&state_, inflateEnd};
  std::uint32_t checksum_ = 0;
  std::uint64_t trailer_ = 0;  ///< The last eight bytes consumed.
  bool is_between_members_ = false;
};

class ZstdDecoder {
 public:
  explicit ZstdDecoder(Input compressed) : compressed_(std::move(compressed)) {
    if (!stream_) throw std::bad_alloc();
    // Files compressed with --long need a larger window than the library allows by default.
    ZSTD_DCtx_setParameter(stream_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  std::size_t read(std::span<char> buffer) {
    ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
    while (out.pos == 0) {
      const std::string_view bytes = compressed_.peek(1);
      if (bytes.empty() && is_between_frames_) break;
      ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
      const std::size_t status = ZSTD_decompressStream(stream_.get(), &out, &in);
      compressed_.consume(in.pos);
      if (ZSTD_isError(status) != 0) {
        throw compressed_.make_offset_error(
            compressed_.get_offset(),
            fmt::format("cannot decompress zstd data: {}", ZSTD_getErrorName(status)));
      }
      is_between_frames_ = status == 0;
      if (bytes.empty() && out.pos == 0 && !is_between_frames_) {
        throw compressed_.make_offset_error(compressed_.get_offset(), "the zstd data is cut off");
      }
    }
    return out.pos;
  }

 private:
  Input compressed_;
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool is_between_frames_ = false;
};

class Utf16Decoder {
 public:
  explicit Utf16Decoder(Input utf16) : utf16_(std::move(utf16)) {
    high_byte_ = utf16_.peek(2)[0] == '\xFE' ? 0 : 1;
  }

  std::size_t read(std::span<char> buffer) {
    constexpr std::size_t kMaxBytesPerUnit = 3;
    const std::string_view bytes = utf16_.peek(4);
    if (bytes.size() == 1)
      throw utf16_.make_offset_error(utf16_.get_offset(), "the UTF-16 text is cut off");
    units_.resize(std::min(bytes.size() / 2, buffer.size() / kMaxBytesPerUnit));
    for (std::size_t i = 0; i < units_.size(); ++i) {
      const auto high = static_cast<unsigned char>(bytes[2 * i + high_byte_]);
      const auto low = static_cast<unsigned char>(bytes[2 * i + 1 - high_byte_]);
      units_[i] = static_cast<char16_t>(high << 8 | low);
    }
    const bool ends_inside_pair = units_.size() > 1 && (units_.back() & 0xFC00) == 0xD800;
    if (ends_inside_pair) units_.pop_back();
    try {
      const char* const end = utf8::utf16to8(units_.begin(), units_.end(), buffer.data());
      utf16_.consume(2 * units_.size());
      return static_cast<std::size_t>(end - buffer.data());
    } catch (const utf8::invalid_utf16& error) {
      const std::size_t index = std::min(units_.find(error.utf16_word()), units_.size());
      throw utf16_.make_offset_error(utf16_.get_offset() + 2 * index, "the UTF-16 text is invalid");
    }
  }

 private:
  Input utf16_;
  std::size_t high_byte_ = 0;
  std::u16string units_;
};

class CarriageReturnDecoder {
 public:
  explicit CarriageReturnDecoder(Input text) : text_(std::move(text)) {}

  /// Binary formats have low control bytes throughout.
  static bool matches_header(std::string_view head) {
    return !head.contains('\n') && head.contains('\r') &&
           all_bytes_match(head, [](char c) { return static_cast<unsigned char>(c) >= '\t'; });
  }

  std::size_t read(std::span<char> buffer) {
    const std::string_view bytes = text_.peek(1).substr(0, buffer.size());
    std::ranges::replace_copy(bytes, buffer.begin(), '\r', '\n');
    text_.consume(bytes.size());
    return bytes.size();
  }

 private:
  Input text_;
};

/// Empties the fence lines of text that was copied from a Markdown code block.
class FenceDecoder {
 public:
  explicit FenceDecoder(Input text) : text_(std::move(text)) {}

  static bool matches_header(std::string_view head) { return get_fence_size(head) > 0; }

  std::size_t read(std::span<char> buffer) {
    constexpr std::size_t kMaxFenceBytes = 64;
    if (is_at_line_start_) text_.consume(get_fence_size(text_.peek(kMaxFenceBytes)));
    const std::string_view bytes = text_.peek(1).substr(0, buffer.size());
    const std::size_t line_end = bytes.find('\n');
    is_at_line_start_ = line_end != std::string_view::npos;
    const std::size_t size = bytes.copy(buffer.data(), is_at_line_start_ ? line_end + 1 : line_end);
    text_.consume(size);
    return size;
  }

 private:
  static std::size_t get_fence_size(std::string_view text) {
    const std::string_view line = take_until(text, '\n');
    return line.starts_with("```") && std::ranges::none_of(trim(line), is_blank) ? line.size() : 0;
  }

  Input text_;
  bool is_at_line_start_ = true;
};

template <typename Decoder>
Input wrap_with_decoder(Input input) {
  std::string name = input.get_name();
  return {std::move(name), [decoder = std::make_shared<Decoder>(std::move(input))](
                               std::span<char> buffer) { return decoder->read(buffer); }};
}

struct Encoding {
  std::string_view magic;
  Input (*decode)(Input);
};

/// Outermost first. A pprof file is gzipped already, and may be compressed once more.
constexpr auto kEncodings = std::to_array<Encoding>({
    {"\x28\xB5\x2F\xFD", wrap_with_decoder<ZstdDecoder>},
    {"\x1F\x8B", wrap_with_decoder<GzipDecoder>},
    {"\x1F\x8B", wrap_with_decoder<GzipDecoder>},
    {"\xFF\xFE", wrap_with_decoder<Utf16Decoder>},
    {"\xFE\xFF", wrap_with_decoder<Utf16Decoder>},
});

}  // namespace

Input decode_input(Input input) {
  // zstd data may start with a skippable frame, whose magic number is 0x184D2A5?.
  if (const std::string_view head = input.peek(4);
      head.size() >= 4 && (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "\x2A\x4D\x18") {
    input = wrap_with_decoder<ZstdDecoder>(std::move(input));
  }
  for (const Encoding& encoding : kEncodings) {
    const std::string_view head = input.peek(4);
    if (head.starts_with("\xFF\xFE\0\0"sv) || head.starts_with("\0\0\xFE\xFF"sv)) {
      throw Error("{}: this is UTF-32 text; convert it with: iconv -f UTF-32 -t UTF-8",
                  input.get_name());
    }
    if (head.starts_with(encoding.magic)) input = encoding.decode(std::move(input));
  }
  if (input.peek(3).starts_with("\xEF\xBB\xBF")) input.consume(3);
  constexpr std::size_t kProbeBytes = std::size_t{128} << 10;
  const auto head = [&] { return input.peek(kProbeBytes).substr(0, kProbeBytes); };
  if (CarriageReturnDecoder::matches_header(head()))
    input = wrap_with_decoder<CarriageReturnDecoder>(std::move(input));
  if (FenceDecoder::matches_header(head()))
    input = wrap_with_decoder<FenceDecoder>(std::move(input));
  return input;
}

}  // namespace flamediff
