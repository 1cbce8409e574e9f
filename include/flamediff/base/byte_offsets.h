#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <bit>
#include <cstddef>
#include <cstdint>

// For separators that are a few dozen bytes apart, where a call of memchr for each would cost as
// much as the rest of the parsing.

namespace flamediff {

constexpr std::size_t kScanBytes = 64;

/// A bit for each `separator` in the next kScanBytes.
[[nodiscard]] inline std::uint64_t find_separator_bits(const char* bytes, char separator) {
  std::uint64_t bits = 0;
#ifdef __SSE2__
  for (std::size_t offset = 0; offset < kScanBytes; offset += sizeof(__m128i)) {
    const __m128i block = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + offset));
    const __m128i matches = _mm_cmpeq_epi8(block, _mm_set1_epi8(separator));
    bits |= static_cast<std::uint64_t>(_mm_movemask_epi8(matches)) << offset;
  }
#else
  for (std::size_t offset = 0; offset < kScanBytes; ++offset)
    bits |= std::uint64_t{bytes[offset] == separator} << offset;
#endif
  return bits;
}

/// Writes the offset after each `separator` in the kScanBytes from `text + offset`, and returns
/// the end of what it wrote. `output` must have room for kScanBytes + 1 values.
///
/// It writes `GroupSize` values at a time, found or not, since a branch for each is unpredictable.
template <int GroupSize>
[[nodiscard]] std::uint32_t* write_separator_offsets(const char* text, std::uint32_t offset,
                                                     char separator, std::uint32_t* output) {
  std::uint64_t bits = find_separator_bits(text + offset, separator);
  do {
    for (int i = 0; i < GroupSize; ++i) {
      *output =
          offset + 1 + static_cast<std::uint32_t>(std::countr_zero(bits | std::uint64_t{1} << 63));
      output += bits != 0 ? 1 : 0;
      bits &= bits - 1;
    }
  } while (bits != 0);
  return output;
}

}  // namespace flamediff
