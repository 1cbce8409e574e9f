#include "flamediff/base/fingerprint_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace flamediff {

[[gnu::flatten]] Fingerprint compute_fingerprint(std::string_view bytes) {
  return {XXH3_64bits(bytes.data(), bytes.size()), static_cast<std::uint32_t>(bytes.size())};
}

FingerprintTable::FingerprintTable(std::size_t expected_count) {
  constexpr std::size_t kMinSlotCount = 1024;
  slots_ = FlatArray<Slot>(std::bit_ceil(std::max(kMinSlotCount, 2 * expected_count)));
}

void FingerprintTable::insert_id(Fingerprint key, std::uint32_t id) {
  // While the table is small, a low load factor is cheap, and avoids the branch misses of
  // collisions.
  constexpr std::size_t kSlotsInCache = 1 << 16;
  const std::size_t factor = slots_.size() < kSlotsInCache ? 4 : 2;
  if (++entry_count_ * factor > slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, FlatArray<Slot>(slots_.size() * factor))) {
      if (slot.id_plus_one != 0) slots_[find_slot({slot.hash, slot.size})] = slot;
    }
  }
  slots_[find_slot(key)] = {key.hash, key.size, id + 1};
}

}  // namespace flamediff
