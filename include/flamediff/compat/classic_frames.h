#pragma once

#include "flamediff/base/sink.h"
#include "flamediff/compat/classic_layout.h"

namespace flamediff {

/// `name` without one annotation such as `_[k]`.
[[nodiscard]] std::string_view strip_annotation(std::string_view name);

/// The `--nameattr` entry for `frame`, or null.
[[nodiscard]] const NameAttributes* find_name_attributes(const ClassicFrame& frame,
                                                         const ClassicOptions& options);

/// Adds the palette's colour for each name in `layout` that `stored_colors` lacks.
void store_palette_colors(const ClassicLayout& layout, const ClassicOptions& options,
                          PaletteMap& stored_colors);

/// Writes each frame with the tooltip, colour and label that flamegraph.pl gives it. `root_y` is
/// the top of the root's rectangle.
void write_classic_frames(const ClassicLayout& layout, const ClassicOptions& options,
                          const PaletteMap& stored_colors, double root_y, Sink& sink);

}  // namespace flamediff
