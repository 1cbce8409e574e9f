#include "flamediff/view/number_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

/// Fixed notation with thousands separators. Rounds halves up, as JavaScript does.
std::string format_fixed(double value, int decimal_count) {
  constexpr int kMaxDecimals = 100;
  decimal_count = std::min(decimal_count, kMaxDecimals);
  const double scale = std::pow(10.0, decimal_count);
  return insert_separators(
      fmt::format("{:.{}f}", std::round(value * scale) / scale, decimal_count));
}

/// As `format_fixed`, without trailing zeros.
std::string format_rounded(double value, int decimal_count) {
  std::string text = format_fixed(value, decimal_count);
  if (decimal_count > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

/// The decimals that give `value` three significant digits.
int count_decimals(double value) {
  return std::max(0, 2 - static_cast<int>(std::floor(std::log10(value))));
}

}  // namespace

std::string insert_separators(std::string number) {
  std::string_view rest = number;
  const std::size_t start = take_prefix(rest, "-") ? 1 : 0;
  for (std::size_t digits = take_leading(rest, is_digit).size(); digits > 3;) {
    digits -= 3;
    number.insert(start + digits, 1, ',');
  }
  return number;
}

std::string format_number(double amount) {
  if (is_integer(amount)) return insert_separators(format_plain_number(amount));
  return format_rounded(amount, amount < 1000 ? std::max(1, count_decimals(amount)) : 0);
}

std::string format_amount(double amount, const Unit& unit) {
  const std::span<const UnitStep> steps = get_unit_steps(unit);
  if (steps.empty() || amount == 0) return format_number(amount);
  amount *= unit.size;
  constexpr double kRoundsUpToNextStep = 0.9995;
  UnitStep step = steps.front();
  for (const UnitStep& larger : steps) {
    if (amount >= larger.size * kRoundsUpToNextStep) step = larger;
  }
  amount /= step.size;
  if (step.size == 1) return format_rounded(amount, count_decimals(amount)).append(step.suffix);
  // 9.996 rounds to 10.0, which has one decimal fewer.
  return format_fixed(amount, count_decimals(amount / kRoundsUpToNextStep)).append(step.suffix);
}

std::string format_delta(double delta, const Unit& unit) {
  if (delta == 0) return "0";
  return (delta > 0 ? "+" : "-") + format_amount(std::abs(delta), unit);
}

std::string format_pair(ValuePair amounts, const Unit& unit) {
  return format_amount(amounts.before, unit) + " → " + format_amount(amounts.after, unit);
}

std::string format_percent(double fraction) {
  const double percent = 100 * fraction;
  if (percent == 0) return "0%";
  if (percent < 0.1) return format_rounded(percent, count_decimals(percent) - 2) + "%";
  if (percent >= 99.95) return format_rounded(percent, 0) + "%";
  const auto tenths = static_cast<int>(std::round(percent * 10));
  return std::to_string(tenths / 10).append({'.', static_cast<char>('0' + tenths % 10), '%'});
}

std::string format_signed_percent(double fraction) {
  constexpr double kMaxFraction = 1e12;
  if (fraction == 0) return "0%";
  return (fraction > 0 ? "+" : "-") + format_percent(std::min(std::abs(fraction), kMaxFraction));
}

std::string format_interval(Estimate estimate, std::string_view label) {
  if (estimate.standard_error == 0) return format_signed_percent(estimate.value);
  const Interval interval = compute_confidence_interval(estimate);
  return fmt::format("{} ({}{} to {})", format_signed_percent(interval.estimate), label,
                     format_signed_percent(std::max(interval.low, -1.0)),
                     format_signed_percent(interval.high));
}

std::string format_change(ValuePair amounts) {
  if (amounts.delta() == 0) return "0%";
  if (amounts.before == 0) return "new";
  if (amounts.after == 0) return "removed";
  return format_signed_percent(amounts.delta() / amounts.before);
}

std::string format_share(double part, double whole) {
  if (part <= 0 || whole <= 0) return "0.0%";
  return part / whole < 0.001 ? "<0.1%" : format_percent(part / whole);
}

}  // namespace flamediff
