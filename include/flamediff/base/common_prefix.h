#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <string_view>

namespace flamediff {

/// The length of the longest common prefix. memcmp does not report where it stopped.
[[nodiscard]] inline std::size_t get_common_prefix_size(std::string_view a, std::string_view b) {
  const std::size_t limit = std::min(a.size(), b.size());
  std::size_t size = 0;
  constexpr std::size_t kLongBlock = 512;  // memcmp uses the CPU's widest vectors.
  while (size + kLongBlock <= limit && std::memcmp(&a[size], &b[size], kLongBlock) == 0)
    size += kLongBlock;
#ifdef __SSE2__
  constexpr std::size_t kBlock = sizeof(__m128i);
  const auto compare_block = [&](std::size_t offset) {
    return _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(a.data() + offset)),
                          _mm_loadu_si128(reinterpret_cast<const __m128i*>(b.data() + offset)));
  };
  for (; size + 4 * kBlock <= limit; size += 4 * kBlock) {
    const __m128i first = _mm_and_si128(compare_block(size), compare_block(size + kBlock));
    const __m128i second =
        _mm_and_si128(compare_block(size + 2 * kBlock), compare_block(size + 3 * kBlock));
    if (_mm_movemask_epi8(_mm_and_si128(first, second)) != 0xFFFF) break;
  }
  for (; size + kBlock <= limit; size += kBlock) {
    const auto equal_bits = static_cast<unsigned>(_mm_movemask_epi8(compare_block(size)));
    if (equal_bits != 0xFFFF) return size + static_cast<std::size_t>(std::countr_one(equal_bits));
  }
#endif
  while (size < limit && a[size] == b[size]) ++size;
  return size;
}

}  // namespace flamediff
