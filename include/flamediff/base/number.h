#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace flamediff {

constexpr double kMaxExactInteger = 0x1p53;

[[nodiscard]] inline bool is_integer(double amount) {
  return std::abs(amount) >= kMaxExactInteger ||
         amount == static_cast<double>(static_cast<std::int64_t>(amount));
}

using NumberBuffer = std::array<char, 32>;

/// For programs: whole numbers in full, others to 15 significant digits.
[[nodiscard]] std::string_view format_plain_number(double amount, NumberBuffer& buffer);
void append_number(std::string& out, double amount);
[[nodiscard]] std::string format_plain_number(double amount);

}  // namespace flamediff
