#include <algorithm>
#include <cmath>

#include "flamediff/svg/labels.h"

namespace flamediff {
namespace {

/// Narrower frames have no gap between them.
constexpr double kMinSeparatedWidth = 4;
constexpr double kMinBandWidth = 1;
/// A band is omitted below this fraction of a pixel, or of its frame if that is narrower.
constexpr double kMinVisibleBand = 0.1;

const theme::Color& select_fill(const Scene& scene, std::span<const BoxId> chain) {
  const Box& box = scene.layout.boxes[chain.front()];
  const int tint = box.get_shade(scene.view.options.self_only).tint;
  if (tint != 0 || box.frame == kNoFrame) return theme::get_tint(tint);
  if (!is_one_function(scene.layout, chain)) return theme::kChain;
  if (is_in_cost_shift(scene, box.frame)) return theme::kShift;
  if (scene.view.stacks.has_two_sides()) return theme::get_tint(0);
  return theme::kWarmColors[theme::compute_warm_index(scene.view.frame(box.frame).name)];
}

/// The part of `frame` that is left for its label: at each callout over it, the wider side.
RowSpan find_label_span(const Scene& scene, RowSpan frame) {
  for (const Callout& callout : scene.callouts) {
    if (!frame.intersects(callout.span)) continue;
    const RowSpan left{frame.row, frame.x, callout.span.x - frame.x};
    const RowSpan right{frame.row, callout.span.get_right(),
                        frame.get_right() - callout.span.get_right()};
    frame = left.width >= right.width ? left : right;
  }
  return frame;
}

void write_frame(const Scene& scene, BoxId id, FrameWriter& writer) {
  const Box& box = scene.layout.boxes[id];
  const std::vector<BoxId> chain = list_chain_boxes(scene.layout, id);
  const RowSpan frame = scene.convert_to_pixels(box.extent, box.row);
  const double right = frame.get_right() - (frame.width >= kMinSeparatedWidth ? 1 : 0);
  const double y = scene.get_row_y(box.row);
  // Both edges are rounded, so that neighbours meet and children stay inside their parents.
  const auto write_rectangle = [&](double from, double to, const theme::Color& color) {
    const double width = (std::round(to * 100) - std::round(from * 100)) / 100;
    writer << "<rect x=\"" << Pixels{from} << "\" y=\"" << Pixels{y} << "\" width=\""
           << Pixels{width} << "\" height=\"" << Pixels{kFrameHeight} << "\" fill=\"" << color.light
           << "\"/>";
  };
  const auto write_band = [&](Extent extent, const theme::Color& color) {
    const RowSpan band = scene.convert_to_pixels(extent, box.row);
    if (band.width <= 0 || band.width < kMinVisibleBand * std::min(1.0, frame.width)) return;
    const double width = std::min(std::max(band.width, kMinBandWidth), right - frame.x);
    const double from = std::min(band.x, right - width);
    write_rectangle(from, from + width, color);
  };

  writer << "<g><title>" << escape_xml(format_tooltip(scene, chain)) << "</title>";
  write_rectangle(frame.x, right, select_fill(scene, chain));
  write_band(box.decrease_band, theme::kDecrease);
  write_band(box.increase_band, theme::kIncrease);
  const RowSpan label_span = find_label_span(scene, frame);
  if (const std::size_t column_count = compute_label_columns(label_span.width); column_count > 0) {
    if (const std::string label = fit_label(build_label(scene, chain), column_count);
        !label.empty()) {
      writer << "<text x=\"" << Pixels{label_span.x + kLabelPadding} << "\" y=\""
             << Pixels{y + kLabelBaseline} << "\">" << escape_xml(label) << "</text>";
    }
  }
  writer << "</g>\n";
}

}  // namespace

void write_frames(const Scene& scene, FrameWriter& writer) {
  for (BoxId id = 0; id < scene.layout.boxes.size(); ++id) {
    if (scene.layout.boxes[id].has_rectangle()) write_frame(scene, id, writer);
  }
}

}  // namespace flamediff
