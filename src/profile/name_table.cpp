#include "flamediff/profile/name_table.h"

#include <algorithm>
#include <array>
#include <iterator>

namespace flamediff {

char* StringArena::allocate(std::size_t size) {
  if (size > remaining_bytes_) {
    const std::size_t default_size = std::size_t{32}
                                     << 10 << std::min<std::size_t>(2 * blocks_.size(), 6);
    PageBuffer& block = blocks_.emplace_back();
    block.grow(std::max(size, default_size));
    next_ = static_cast<char*>(block.data());
    remaining_bytes_ = block.size();
  }
  remaining_bytes_ -= size;
  return std::exchange(next_, next_ + size);
}

std::string_view StringArena::copy_string(std::string_view text) {
  if (text.empty()) return "";
  char* const copy = allocate(text.size());
  return {copy, text.copy(copy, text.size())};
}

void StringArena::merge_arena(StringArena&& other) {
  std::ranges::move(other.blocks_, std::back_inserter(blocks_));
  other = {};
}

std::uint32_t NameTable::add_name(std::string_view name, Fingerprint fingerprint) {
  ids_.insert_id(fingerprint, size());
  names_.push_back(arena_.copy_string(name));
  return size() - 1;
}

void NameTable::intern_joined(const char* text, std::span<const std::uint32_t> starts,
                              std::span<std::uint32_t> ids) {
  constexpr std::size_t kBatchSize = 128;
  std::array<Fingerprint, kBatchSize> batch;  // NOLINT(*-member-init): zeroing would dominate.
  for (std::size_t first = 0; first < ids.size(); first += kBatchSize) {
    const std::size_t end = std::min(first + kBatchSize, ids.size());
    for (std::size_t i = first; i < end; ++i) {
      const Fingerprint fingerprint =
          compute_fingerprint({text + starts[i], starts[i + 1] - starts[i] - 1});
      ids_.prefetch(fingerprint);
      batch[i - first] = fingerprint;
    }
    for (std::size_t i = first; i < end; ++i)
      ids[i] = intern({text + starts[i], batch[i - first].size}, batch[i - first]);
  }
}

}  // namespace flamediff
