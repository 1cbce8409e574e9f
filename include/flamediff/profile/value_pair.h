#pragma once

#include <cmath>
#include <cstdint>

#include "flamediff/base/number.h"

namespace flamediff {

enum class Side : std::uint8_t { kBefore, kAfter };

/// An amount on each side of a diff.
struct ValuePair {
  double before = 0;
  double after = 0;

  [[nodiscard]] double& operator[](Side side) { return side == Side::kBefore ? before : after; }
  [[nodiscard]] double operator[](Side side) const {
    return side == Side::kBefore ? before : after;
  }

  ValuePair& operator+=(const ValuePair& other) {
    before += other.before;
    after += other.after;
    return *this;
  }

  [[nodiscard]] double sum() const { return before + after; }

  /// After less before; zero if they differ only as sums of fractions in another order do.
  [[nodiscard]] double delta() const {
    constexpr double kRoundingError = 1e-12;
    const double difference = after - before;
    if (difference == 0 || std::abs(difference) > kRoundingError * sum()) return difference;
    return is_integer(before) && is_integer(after) && sum() < kMaxExactInteger ? difference : 0;
  }
};

}  // namespace flamediff
