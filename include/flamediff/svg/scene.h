#pragma once

#include <pugixml.hpp>

#include <string>
#include <vector>

#include "flamediff/svg/frame_writer.h"
#include "flamediff/svg/picture.h"
#include "flamediff/svg/theme.h"
#include "flamediff/view/source_lines.h"

// The parts of the diff picture. The viewer's graph.js draws with the same dimensions.

namespace flamediff {

constexpr double kGutterWidth = 16;
constexpr double kRowHeight = 19;
constexpr double kFrameHeight = kRowHeight - 1;
constexpr double kLabelBaseline = 13;
constexpr double kLabelPadding = 4;
constexpr double kCharacterWidth = 7.23;  ///< Of a 12-pixel monospace font.
constexpr std::string_view kMonospaceFonts =
    "Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace";

/// A cause or a cost shift.
struct Finding {
  Verdict verdict;  ///< kNoise for a cost shift.
  FrameId function;
  std::string label;        ///< A short name.
  std::string figure;       ///< The change relative to the run, or the kind of shift.
  std::string change;       ///< Of a cause, relative to the function.
  std::string description;  ///< One sentence.
};

/// A paragraph of the header. `role` is also its class.
struct Paragraph {
  const char* role;
  std::string text;
};

struct LegendEntry {
  const theme::Color* color;  ///< Null if the entry has no swatch.
  std::string text;
};

/// The text around the graph, for both the static picture and the viewer.
struct Captions {
  std::string headline;
  std::vector<Paragraph> paragraphs;     ///< The headline is one of them.
  std::vector<Finding> findings;         ///< The view's causes in order, then the cost shifts.
  std::vector<FrameId> shift_functions;  ///< Those that show a cost shift, sorted.
  std::vector<LegendEntry> legend;
};

/// A horizontal extent in pixels, in one row.
struct RowSpan {
  std::uint32_t row;
  double x;
  double width;

  [[nodiscard]] double get_right() const { return x + width; }
  [[nodiscard]] bool intersects(const RowSpan& other) const {
    return row == other.row && x < other.get_right() && other.x < get_right();
  }
};

/// The name of a cause whose frame is too narrow for a label.
struct Callout {
  RowSpan span;
  RowSpan frame;
  std::string text;
  Verdict verdict;
};

struct Scene {
  const ComparisonView& view;
  const PictureOptions& options;
  Captions captions;
  SourceLines source_lines{view};
  Layout layout;
  std::vector<Callout> callouts;
  double top = 0;  ///< Of the graph.
  std::uint32_t row_count = 0;

  [[nodiscard]] double get_inner_width() const { return options.width - 2 * kGutterWidth; }

  [[nodiscard]] RowSpan convert_to_pixels(Extent extent, std::uint32_t row) const {
    const double root_size = layout.boxes[0].extent.size;
    const double scale = root_size > 0 ? get_inner_width() / root_size : 0;
    return {row, kGutterWidth + extent.offset * scale, extent.size * scale};
  }

  [[nodiscard]] double get_row_y(std::uint32_t row) const {
    return top + kRowHeight * (options.root_on_top ? row : row_count - 1 - row);
  }
};

[[nodiscard]] Captions build_captions(const ComparisonView& view, const PictureOptions& options);

/// At most `max_count` callers of `function`, by the change in their outermost calls.
[[nodiscard]] std::vector<CallEdge> list_main_callers(const ComparisonView& view, FrameId function,
                                                      std::size_t max_count);

/// Adds the captions to `group`, and returns their height. `scene` needs no layout yet.
double draw_header(const Scene& scene, pugi::xml_node group);

[[nodiscard]] std::vector<Callout> place_callouts(const Scene& scene);
void draw_callouts(const Scene& scene, pugi::xml_node group);

void write_frames(const Scene& scene, FrameWriter& writer);

/// The JSON that the viewer's model.js decodes, and formats/ reads back. Beside the functions that
/// have a box, it lists others up to about `extra_function_bytes`.
[[nodiscard]] std::string build_viewer_data(const Scene& scene, std::size_t extra_function_bytes);

}  // namespace flamediff
