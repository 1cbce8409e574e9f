#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace flamediff {

enum class Dimension : std::uint8_t {
  kCount,   ///< Printed in full: samples, or whatever the user calls them.
  kEvents,  ///< Cycles, objects: printed as `789 M cycles`.
  kTime,
  kBytes,
};

/// What a profile's amounts measure.
struct Unit {
  std::string name = "samples";
  Dimension dimension = Dimension::kCount;
  double size = 1;  ///< In nanoseconds or bytes.

  bool operator==(const Unit&) const = default;
};

/// The unit that a profile calls `name`. An unknown name counts events.
[[nodiscard]] Unit parse_unit(std::string_view name);

/// For amounts that are not sample counts, in a file that does not say what they are.
[[nodiscard]] inline Unit get_unnamed_unit() { return {"units", Dimension::kEvents}; }

/// From `size` upward, amounts are divided by it and followed by `suffix`.
struct UnitStep {
  double size;
  std::string_view suffix;
};

/// Smallest first.
[[nodiscard]] std::span<const UnitStep> get_unit_steps(const Unit& unit);

/// What follows an amount or a pair of them: ` samples`, or nothing after `1.2 s`.
[[nodiscard]] std::string get_unit_suffix(const Unit& unit);

}  // namespace flamediff
