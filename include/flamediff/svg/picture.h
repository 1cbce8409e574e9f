#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "flamediff/base/sink.h"
#include "flamediff/layout/layout.h"
#include "flamediff/layout/min_width.h"
#include "flamediff/view/comparison_view.h"

namespace flamediff {

struct PictureOptions {
  std::string title;
  std::string subtitle;
  double width = 1200;
  std::optional<MinWidth> min_width;
  bool root_on_top = true;
  bool leaf_first = false;
  bool collapses_chains = true;
  SizeBy size_by = SizeBy::kBoth;
};

/// The diff picture as a self-contained SVG.
void write_svg(const ComparisonView& view, const PictureOptions& options, Sink& sink);

/// The same picture as an HTML page, which lists more functions.
void write_html(const ComparisonView& view, const PictureOptions& options, Sink& sink);

/// One of several pictures in an HTML page: a `div` with the id `graph_id` around an `svg`, as
/// well-formed XML. It is static unless `write_viewer_assets` follows.
void write_graph_fragment(const ComparisonView& view, const PictureOptions& options,
                          std::string_view graph_id, Sink& sink);

/// The `style` and `script` elements for all the fragments before them. The style sheet also
/// defines the colours of theme.h as CSS variables on the class `flamediff-theme`.
void write_viewer_assets(Sink& sink);

}  // namespace flamediff
