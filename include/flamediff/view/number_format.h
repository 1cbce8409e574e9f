#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "flamediff/profile/unit.h"
#include "flamediff/profile/value_pair.h"

// How amounts print. The viewer's amounts.js prints the same, which a browser test checks.
#include "flamediff/stats/estimate.h"

namespace flamediff {

/// Puts thousands commas into a number that has none.
[[nodiscard]] std::string insert_separators(std::string number);

/// For people: `2,305`, `101.3`, `0.0025`.
[[nodiscard]] std::string format_number(double amount);

/// `2,305`, `789 M` or `1.20 s`, without the unit's noun.
[[nodiscard]] std::string format_amount(double amount, const Unit& unit);

/// As `format_amount`, with a sign.
[[nodiscard]] std::string format_delta(double delta, const Unit& unit);

/// `64 → 291`, without the unit's noun.
[[nodiscard]] std::string format_pair(ValuePair amounts, const Unit& unit);

/// `13.3%`, `355%` or `0.02%` for a fraction that is not negative.
[[nodiscard]] std::string format_percent(double fraction);

/// `+13.3%`, `-2.0%` or `0%`.
[[nodiscard]] std::string format_signed_percent(double fraction);

/// `+13.3% (+7.6% to +19.2%)` for a fraction, with `label` after the parenthesis opens. An exact
/// estimate has no interval.
[[nodiscard]] std::string format_interval(Estimate estimate, std::string_view label = "");

/// `+13.3%`, `0%`, `new` or `removed`.
[[nodiscard]] std::string format_change(ValuePair amounts);

/// The part's share of the whole: `12.5%`, or `<0.1%`.
[[nodiscard]] std::string format_share(double part, double whole);

}  // namespace flamediff
