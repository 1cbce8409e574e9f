#include <fmt/format.h>

#include <algorithm>

#include "flamediff/base/text.h"
#include "flamediff/svg/document.h"
#include "flamediff/svg/labels.h"
#include "flamediff/view/short_name.h"

// The viewer's callouts.js places callouts in the same way.

namespace flamediff {
namespace {

constexpr std::size_t kMaxCalloutCount = 5;

/// The positions for a callout, in order of preference: beside `frame`, then in the next rows.
std::vector<Callout> list_callout_positions(const Scene& scene, const RowSpan& frame,
                                            const std::string& text) {
  constexpr std::uint32_t kMaxRowDistance = 5;
  constexpr double kGap = 2;
  const double width =
      static_cast<double>(count_columns(text) + 2) * kCharacterWidth + 2 * kLabelPadding;
  const double max_x = kGutterWidth + scene.get_inner_width() - width;
  std::vector<Callout> positions{{{frame.row, frame.get_right() + kGap, width}, frame, "◂ " + text},
                                 {{frame.row, frame.x - kGap - width, width}, frame, text + " ▸"}};
  const double aligned_x =
      std::max(kGutterWidth, std::min(frame.x + frame.width / 2 - 2 * kLabelPadding, max_x));
  for (std::uint32_t distance = 1; distance <= kMaxRowDistance; ++distance)
    positions.push_back({{frame.row + distance, aligned_x, width}, frame, " " + text});
  std::erase_if(positions, [&](const Callout& callout) {
    return callout.span.x < kGutterWidth || callout.span.x > max_x;
  });
  return positions;
}

std::string format_rectangle_path(const Scene& scene, const RowSpan& span) {
  return fmt::format("M{0} {1}h{2}v{3}h-{2}z", format_pixels(span.x),
                     format_pixels(scene.get_row_y(span.row)), format_pixels(span.width),
                     format_pixels(kFrameHeight));
}

}  // namespace

std::vector<Callout> place_callouts(const Scene& scene) {
  constexpr std::size_t kMaxNameColumns = 32;
  const Layout& layout = scene.layout;
  struct Target {
    const Finding* finding;
    BoxId head;
  };
  std::vector<Target> targets;
  std::vector<RowSpan> occupied;
  const auto get_span = [&](BoxId id) {
    return scene.convert_to_pixels(layout.boxes[id].extent, layout.boxes[id].row);
  };
  for (std::size_t i = 0; i < std::min(layout.cause_boxes.size(), kMaxCalloutCount); ++i) {
    const Finding& finding = scene.captions.findings[i];
    BoxId head = layout.cause_boxes[i];
    while (layout.boxes[head].is_collapsed) head = layout.boxes[head].parent;
    if (!layout.boxes[head].is_drawn || layout.boxes[head].frame != finding.function) continue;
    targets.push_back({&finding, head});
    occupied.push_back(get_span(head));
  }

  std::vector<Callout> callouts;
  for (const auto& [finding, head] : targets) {
    const RowSpan frame = get_span(head);
    const Label label = build_label(scene, list_chain_boxes(layout, head));
    if (count_columns(label.names.back() + label.brief_mark) <= compute_label_columns(frame.width))
      continue;
    const std::string text = fit_name(label.names, kMaxNameColumns) + " " + finding->change;
    for (Callout& callout : list_callout_positions(scene, frame, text)) {
      const auto intersects = [&](const RowSpan& other) { return callout.span.intersects(other); };
      if (std::ranges::any_of(occupied, intersects)) continue;
      occupied.push_back(callout.span);
      callout.verdict = finding->verdict;
      callouts.push_back(std::move(callout));
      break;
    }
  }
  return callouts;
}

void draw_callouts(const Scene& scene, pugi::xml_node group) {
  for (const auto& [span, frame, text, verdict] : scene.callouts) {
    const char* const color =
        (verdict == Verdict::kRegression ? theme::kIncreaseText : theme::kDecreaseText).light;
    pugi::xml_node callout = group.append_child("g");
    set_attribute(callout, "class", "callout");
    std::string outline_path = format_rectangle_path(scene, frame);
    if (span.row > frame.row) {
      const double top = std::min(scene.get_row_y(span.row), scene.get_row_y(frame.row));
      outline_path += fmt::format("M{} {}v{}", format_pixels(frame.x + frame.width / 2),
                                  format_pixels(top + kFrameHeight),
                                  format_pixels((span.row - frame.row - 1) * kRowHeight + 1));
    }
    append_element(callout, "path", {{"d", outline_path}, {"fill", "none"}, {"stroke", color}});
    append_element(callout, "rect",
                   {{"x", format_pixels(span.x)},
                    {"y", format_pixels(scene.get_row_y(span.row))},
                    {"width", format_pixels(span.width)},
                    {"height", format_pixels(kFrameHeight)},
                    {"rx", "4"},
                    {"fill", theme::kBackground.light},
                    {"stroke", color}});
    set_text(append_element(callout, "text",
                            {{"x", format_pixels(span.x + kLabelPadding)},
                             {"y", format_pixels(scene.get_row_y(span.row) + kLabelBaseline)},
                             {"fill", color}}),
             text);
  }
}

}  // namespace flamediff
