#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "flamediff/base/flat_array.h"

namespace flamediff {

/// Stands for a string of bytes. Among a million strings of one size, two have the same hash with
/// a probability of 3 × 10^-8.
struct Fingerprint {
  std::uint64_t hash;
  std::uint32_t size;
};

[[nodiscard]] Fingerprint compute_fingerprint(std::string_view bytes);

/// Maps fingerprints to ids. A lookup reads one cache line, and never the bytes of a key.
class FingerprintTable {
 public:
  static constexpr std::uint32_t kNotFound = std::numeric_limits<std::uint32_t>::max();

  /// Reserves capacity for about `expected_count` entries.
  explicit FingerprintTable(std::size_t expected_count = 0);

  [[nodiscard]] std::size_t size() const { return entry_count_; }

  void prefetch(Fingerprint key) const {
    __builtin_prefetch(&slots_[key.hash & (slots_.size() - 1)]);
  }

  [[nodiscard]] std::uint32_t find_id(Fingerprint key) const {
    return slots_[find_slot(key)].id_plus_one - 1;
  }

  void insert_id(Fingerprint key, std::uint32_t id);

 private:
  struct Slot {
    std::uint64_t hash;
    std::uint32_t size;
    std::uint32_t id_plus_one;  ///< 0 in a free slot.
  };

  [[nodiscard]] std::size_t find_slot(Fingerprint key) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t index = key.hash & mask;; index = (index + 1) & mask) {
      const Slot& slot = slots_[index];
      if ((slot.hash == key.hash && slot.size == key.size) || slot.id_plus_one == 0) return index;
    }
  }

  FlatArray<Slot> slots_;
  std::size_t entry_count_ = 0;
};

}  // namespace flamediff
