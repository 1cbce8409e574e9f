#pragma once

#include <array>
#include <string>
#include <string_view>

// The diff picture's colours. Text has AA contrast on every fill, in both themes.

namespace flamediff::theme {

/// The static picture has `light` in attributes, which need no CSS. The viewer uses `var(--name)`.
struct Color {
  const char* name;
  const char* light;  ///< Unique among the colours, since the dark theme selects by it.
  const char* dark;
};

constexpr Color kBackground{"background", "#ffffff", "#16181d"};
constexpr Color kText{"text", "#1b1e24", "#f1f2f5"};
constexpr Color kMutedText{"muted-text", "#565c68", "#adb2bd"};
constexpr Color kDivider{"divider", "#e0e2e7", "#2e323a"};
constexpr Color kIncrease{"increase", "#f2826f", "#b53c2d"};
constexpr Color kDecrease{"decrease", "#74a7f1", "#2f64c0"};
constexpr Color kIncreaseText{"increase-text", "#a82617", "#ff9f91"};
constexpr Color kDecreaseText{"decrease-text", "#1a53b0", "#95beff"};
constexpr Color kWarningText{"warning-text", "#845200", "#ebc066"};
constexpr Color kShift{"shift", "#cdeadd", "#22463b"};
constexpr Color kShiftText{"shift-text", "#0b624a", "#86dcbd"};
constexpr Color kChain{"chain", "#f0f1f4", "#262930"};

/// By a Shade's tint, from -3 to 3.
constexpr auto kTints = std::to_array<Color>({
    {"decrease-3", "#b1cdf7", "#2d4a7d"},
    {"decrease-2", "#c8dcfa", "#2c4166"},
    {"decrease-1", "#dfeafc", "#29374f"},
    {"neutral", "#e1e3e8", "#353941"},
    {"increase-1", "#fce3de", "#492e2f"},
    {"increase-2", "#facdc5", "#5c3332"},
    {"increase-3", "#f8b8ad", "#743531"},
});
constexpr int kMaxTint = 3;

/// For a single profile, in which colour only distinguishes neighbours.
constexpr auto kWarmColors = std::to_array<Color>({
    {"warm-0", "#f6d98f", "#5f4c1c"},
    {"warm-1", "#f5c583", "#66461c"},
    {"warm-2", "#f2e3a4", "#554f24"},
    {"warm-3", "#f3b987", "#6b4021"},
    {"warm-4", "#ecd07a", "#675415"},
    {"warm-5", "#f7d3a6", "#5a432a"},
});

[[nodiscard]] inline const Color& get_tint(int tint) {
  const int index = tint + kMaxTint;
  return kTints[static_cast<std::size_t>(index)];
}

/// The index into `kWarmColors` of the function `name`.
[[nodiscard]] std::size_t compute_warm_index(std::string_view name);

/// The CSS that defines the variables and the static picture's dark theme.
[[nodiscard]] std::string build_style_sheet();

}  // namespace flamediff::theme
