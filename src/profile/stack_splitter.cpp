#include "flamediff/profile/stack_splitter.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "flamediff/base/byte_offsets.h"
#include "flamediff/base/common_prefix.h"
#include "flamediff/base/limits.h"

namespace flamediff {

std::size_t StackSplitter::split_stack(std::string_view stack) {
  if (stack.empty()) {
    clear_stack();
    return 0;
  }
  const std::size_t shared = get_common_prefix_size(stack, {text_.data(), size_});
  const std::size_t previous_size = std::exchange(size_, stack.size());
  if (text_.size() < size_ + kScanBytes) text_.resize(size_ + kScanBytes);
  std::memcpy(text_.data() + shared, stack.data() + shared, size_ - shared);
  std::memset(text_.data() + size_, 0, kScanBytes);
  text_[size_] = ';';

  // A frame is shared if it and the semicolon after it are unchanged. Counting is vectorised, and
  // so faster than a binary search.
  std::uint32_t shared_count = 0;
  for (const std::uint32_t offset : get_offsets().subspan(1))
    shared_count += offset <= static_cast<std::uint32_t>(shared) ? 1 : 0;
  const std::size_t capacity = std::min(size_ + 1, limits::kStackDepth) + kScanBytes + 4;
  if (offsets_.size() < capacity) offsets_.resize(capacity);
  const char* const text = text_.data();
  std::uint32_t* const frame_ends = offsets_.data() + 1;
  std::uint32_t* end = frame_ends + shared_count;
  // Every value that is written takes time, found or not.
  constexpr std::size_t kLongNameBytes = 40;
  const bool has_long_names = previous_size > kLongNameBytes * depth_;
  for (std::uint32_t offset = offsets_[shared_count];
       offset <= stack.size() && std::cmp_less_equal(end - frame_ends, limits::kStackDepth);
       offset += kScanBytes) {
    end = has_long_names ? write_separator_offsets<2>(text, offset, ';', end)
                         : write_separator_offsets<4>(text, offset, ';', end);
  }
  depth_ = static_cast<std::size_t>(end - frame_ends);
  return shared_count;
}

}  // namespace flamediff
