#include "flamediff/base/number.h"

#include <charconv>

namespace flamediff {

std::string_view format_plain_number(double amount, NumberBuffer& buffer) {
  constexpr int kSignificantDigits = 15;
  char* const first = buffer.data();
  char* const last = first + buffer.size();
  const std::to_chars_result written =
      std::abs(amount) < 2 * kMaxExactInteger && is_integer(amount)
          ? std::to_chars(first, last, static_cast<std::int64_t>(amount))
          : std::to_chars(first, last, amount, std::chars_format::general, kSignificantDigits);
  return {first, written.ptr};
}

void append_number(std::string& out, double amount) {
  if (amount >= 0 && amount < 10 && is_integer(amount))
    return out.push_back(static_cast<char>('0' + static_cast<int>(amount)));
  NumberBuffer buffer{};
  out.append(format_plain_number(amount, buffer));
}

std::string format_plain_number(double amount) {
  std::string text;
  append_number(text, amount);
  return text;
}

}  // namespace flamediff
