#include "flamediff/base/scan.h"

#include <charconv>
#include <cmath>

namespace flamediff {

std::optional<std::string_view> take_parenthesized_suffix(std::string_view& text) {
  if (!text.ends_with(')')) return std::nullopt;
  int open = 0;
  for (std::size_t at = text.size(); at-- > 1;) {
    if (text[at] == ')') ++open;
    if (text[at] != '(' || --open > 0) continue;
    if (text[at - 1] != ' ') break;
    const std::string_view inside = text.substr(at + 1, text.size() - at - 2);
    text = text.substr(0, at - 1);
    return inside;
  }
  return std::nullopt;
}

std::optional<double> parse_number(std::string_view text) {
  const char* const end = text.data() + text.size();
  std::uint64_t whole = 0;  // Nearly every count is whole, and those parse several times faster.
  if (const auto [stop, error] = std::from_chars(text.data(), end, whole);
      stop == end && error == std::errc()) {
    return static_cast<double>(whole);
  }
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (stop != end || error != std::errc() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::uint64_t parse_digits(std::string_view digits, int base) {
  std::uint64_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return value;
}

}  // namespace flamediff
