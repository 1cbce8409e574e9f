#pragma once

#include "flamediff/base/sink.h"
#include "flamediff/compat/classic_layout.h"

namespace flamediff {

/// The SVG of flamegraph.pl. A colour in `stored_colors` overrides the palette's.
void write_classic_svg(const ClassicLayout& layout, const ClassicOptions& options,
                       const PaletteMap& stored_colors, Sink& sink);

/// What flamegraph.pl writes when it has no stacks.
void write_classic_error_svg(const ClassicOptions& options, Sink& sink);

}  // namespace flamediff
