#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "flamediff/compat/string_map.h"

// The colours of flamegraph.pl.

namespace flamediff {

/// Red, green and blue, each from 0 to 255.
using Rgb = std::array<int, 3>;

/// Appends `rgb(r,g,b)`.
void append_color(std::string& out, Rgb color);

/// What selects a frame's shade within its palette.
enum class Variation : std::uint8_t { kBySum, kByHash, kRandom };

class Palette {
 public:
  /// Throws an Error that lists the palettes if none has this name.
  Palette(std::string_view name, Variation variation);

  /// `name` includes its annotation, and is empty for the root. Only kRandom uses `frame_index`.
  [[nodiscard]] Rgb compute_color(std::string_view name, std::size_t frame_index) const;

  [[nodiscard]] std::string_view get_name() const { return name_; }

 private:
  std::string name_;
  Variation variation_;
  std::uint64_t random_seed_;
};

/// Red for a positive `change` and blue for a negative one, saturated at `max_change`.
[[nodiscard]] Rgb compute_change_color(double change, double max_change);

struct Gradient {
  std::string top;
  std::string bottom;
};

/// The background that `--bgcolors` names or, if `name` is empty, the default for `palette`.
[[nodiscard]] Gradient get_background(std::string_view name, std::string_view palette);

/// The content of `palette.map`: a colour for each name.
using PaletteMap = StringMap<std::string>;

[[nodiscard]] PaletteMap parse_palette_map(std::string_view text);
[[nodiscard]] std::string format_palette_map(const PaletteMap& map);

}  // namespace flamediff
