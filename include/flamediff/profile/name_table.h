#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "flamediff/base/fingerprint_table.h"
#include "flamediff/base/flat_array.h"

namespace flamediff {

/// Owns text. What it returns stays valid while it lives, also when it is moved.
class StringArena {
 public:
  StringArena() = default;
  StringArena(StringArena&& other) noexcept { *this = std::move(other); }
  StringArena& operator=(StringArena&& other) noexcept {
    blocks_ = std::exchange(other.blocks_, {});
    next_ = std::exchange(other.next_, nullptr);
    remaining_bytes_ = std::exchange(other.remaining_bytes_, 0);
    return *this;
  }
  StringArena(const StringArena&) = delete;
  StringArena& operator=(const StringArena&) = delete;
  ~StringArena() = default;

  std::string_view copy_string(std::string_view text);
  [[nodiscard]] char* allocate(std::size_t size);

  /// Takes ownership of `other`'s text without moving it.
  void merge_arena(StringArena&& other);

 private:
  std::vector<PageBuffer> blocks_;
  char* next_ = nullptr;
  std::size_t remaining_bytes_ = 0;
};

/// Numbers distinct names 0, 1, 2... in the order in which they are first seen.
class NameTable {
 public:
  /// Reserves capacity for about `expected_count` names.
  explicit NameTable(std::size_t expected_count) : ids_(expected_count) {}
  NameTable() : NameTable(0) {}

  std::uint32_t intern(std::string_view name) { return intern(name, compute_fingerprint(name)); }

  /// Prefetches the slot of a `name` that will soon be interned.
  void prefetch(std::string_view name) const { ids_.prefetch(compute_fingerprint(name)); }

  /// Interns names that follow each other in `text`, one byte apart. `starts` has one entry more
  /// than `ids`. This is faster than one at a time, since the cache misses overlap.
  void intern_joined(const char* text, std::span<const std::uint32_t> starts,
                     std::span<std::uint32_t> ids);

  [[nodiscard]] std::string_view operator[](std::uint32_t id) const { return names_[id]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(names_.size()); }

  /// The owner of the names' bytes, for callers that keep them longer than the table.
  [[nodiscard]] StringArena& get_arena() { return arena_; }

 private:
  std::uint32_t intern(std::string_view name, Fingerprint fingerprint) {
    const std::uint32_t id = ids_.find_id(fingerprint);
    return id != FingerprintTable::kNotFound ? id : add_name(name, fingerprint);
  }

  std::uint32_t add_name(std::string_view name, Fingerprint fingerprint);

  FingerprintTable ids_;
  FlatArray<std::string_view> names_;
  StringArena arena_;
};

}  // namespace flamediff
