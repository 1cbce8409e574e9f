#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace flamediff {

/// Finds a record by the id that a file gave it. Ids are nearly always 1, 2, 3..., but need not be.
class IdIndex {
 public:
  /// Assigns `id` the next index: 0, 1, 2... Returns whether the id is new.
  bool add_id(std::uint64_t id) {
    if (find_index(id)) return false;
    if (id < 2 * std::uint64_t{count_} + kDenseSlack) {
      if (id >= dense_.size()) dense_.resize(id + 1);
      dense_[id] = ++count_;
    } else {
      sparse_.emplace(id, count_++);
    }
    return true;
  }

  /// Without inlining, the result is returned through memory, which stalls.
  [[nodiscard, gnu::always_inline]] std::optional<std::uint32_t> find_index(
      std::uint64_t id) const {
    if (id < dense_.size() && dense_[id] != 0) return dense_[id] - 1;
    const auto found = sparse_.find(id);
    return found == sparse_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  static constexpr std::uint64_t kDenseSlack = 1 << 22;

  std::uint32_t count_ = 0;
  std::vector<std::uint32_t> dense_;  ///< The index plus one, or zero.
  std::unordered_map<std::uint64_t, std::uint32_t> sparse_;
};

}  // namespace flamediff
