#include "flamediff/profile/unit.h"

#include <array>

#include "flamediff/base/text.h"

namespace flamediff {
namespace {

struct KnownUnit {
  std::string_view name;
  std::string_view short_name;
  Dimension dimension;
  double size;
};

constexpr auto kKnownUnits = std::to_array<KnownUnit>({
    {"samples", "none", Dimension::kCount, 1},
    {"nanoseconds", "ns", Dimension::kTime, 1},
    {"microseconds", "us", Dimension::kTime, 1e3},
    {"milliseconds", "ms", Dimension::kTime, 1e6},
    {"seconds", "s", Dimension::kTime, 1e9},
    {"bytes", "B", Dimension::kBytes, 1},
    {"kilobytes", "kB", Dimension::kBytes, 1024},
    {"megabytes", "MB", Dimension::kBytes, 1024 * 1024},
});

constexpr auto kEventSteps =
    std::to_array<UnitStep>({{1, ""}, {1e6, " M"}, {1e9, " G"}, {1e12, " T"}});
constexpr auto kTimeSteps =
    std::to_array<UnitStep>({{1, " ns"}, {1e3, " µs"}, {1e6, " ms"}, {1e9, " s"}});
constexpr auto kByteSteps =
    std::to_array<UnitStep>({{1, " B"}, {1e3, " kB"}, {1e6, " MB"}, {1e9, " GB"}, {1e12, " TB"}});

}  // namespace

Unit parse_unit(std::string_view name) {
  for (const KnownUnit& known : kKnownUnits) {
    const std::string_view singular = known.name.substr(0, known.name.size() - 1);
    if (name == known.name || name == known.short_name || name == singular) {
      return {std::string(known.name), known.dimension, known.size};
    }
  }
  if (name.empty()) return {};
  constexpr std::size_t kMaxNameColumns = 60;
  return {format_single_line(name, kMaxNameColumns), Dimension::kEvents, 1};
}

std::span<const UnitStep> get_unit_steps(const Unit& unit) {
  switch (unit.dimension) {
    case Dimension::kEvents:
      return kEventSteps;
    case Dimension::kTime:
      return kTimeSteps;
    case Dimension::kBytes:
      return kByteSteps;
    case Dimension::kCount:
      break;
  }
  return {};
}

std::string get_unit_suffix(const Unit& unit) {
  const bool in_suffix = unit.dimension == Dimension::kTime || unit.dimension == Dimension::kBytes;
  return in_suffix || unit.name.empty() || unit == get_unnamed_unit() ? "" : " " + unit.name;
}

}  // namespace flamediff
