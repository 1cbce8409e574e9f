#include "flamediff/svg/picture.h"

#include <algorithm>

#include "flamediff/svg/document.h"
#include "flamediff/svg/scene.h"
#include "flamediff/svg/templates.h"

namespace flamediff {
namespace {

constexpr std::size_t kMaxDrawnCount = 2500;
constexpr std::size_t kDetailBytes = 400'000;
/// For the functions that have no box.
constexpr std::size_t kExtraFunctionBytes = 200'000;
constexpr std::size_t kExtraFunctionBytesInPage = 4'000'000;
/// The first cause's frame and a callout under it end above this, unless the header is taller.
constexpr double kFirstScreenHeight = 700;

LayoutOptions make_layout_options(const Scene& scene) {
  constexpr double kCalloutRowCount = 3;
  constexpr double kMinCauseRow = 8;
  const PictureOptions& options = scene.options;
  const MinWidth min_width = options.min_width.value_or(MinWidth{});
  const double max_cause_row = (kFirstScreenHeight - scene.top) / kRowHeight - kCalloutRowCount;
  return {
      .leaf_first = options.leaf_first,
      .size_by = scene.view.stacks.has_two_sides() ? options.size_by : SizeBy::kBoth,
      .min_width = min_width.value,
      .full_width = min_width.is_percent ? 100 : scene.get_inner_width(),
      .max_drawn_count = options.min_width ? LayoutOptions::kUnlimited : kMaxDrawnCount,
      .detail_bytes = kDetailBytes,
      .collapses_chains = options.collapses_chains,
      .max_cause_row = static_cast<std::uint32_t>(std::max(max_cause_row, kMinCauseRow)),
      .prominent_functions = scene.captions.shift_functions,
  };
}

std::string build_picture_style() { return theme::build_style_sheet().append(templates::kDiffCss); }

/// Fills `document`, which is made from the skeleton kDiffSvg, and writes it.
void write_picture(Scene scene, const Document& document, std::size_t extra_function_bytes,
                   Sink& sink) {
  scene.top = draw_header(scene, document.find_by_class("header"));
  scene.layout = compute_layout(scene.view, make_layout_options(scene));
  scene.callouts = place_callouts(scene);
  scene.row_count = scene.layout.row_count;
  for (const Callout& callout : scene.callouts)
    scene.row_count = std::max(scene.row_count, callout.span.row + 1);

  document.set_size(scene.options.width, scene.top + scene.row_count * kRowHeight + kGutterWidth);
  set_attribute(document.get_root(), "aria-label", scene.captions.headline);
  set_attribute(document.find_by_class("backdrop"), "fill", theme::kBackground.light);
  set_attribute(document.find_by_class("graph"), "fill", theme::kText.light);
  set_attribute(document.find_by_class("graph"), "font-family", kMonospaceFonts);
  draw_callouts(scene, document.find_by_class("callouts"));
  document.write(
      sink, scene.layout.boxes.size(), [&](FrameWriter& writer) { write_frames(scene, writer); },
      [&] { return build_viewer_data(scene, extra_function_bytes); });
}

void write_fragment(Scene scene, std::string_view graph_id, std::size_t extra_function_bytes,
                    Sink& sink) {
  Document document(templates::kDiffSvg);
  document.convert_to_fragment({{"class", "flamediff-graph"}, {"id", graph_id}});
  write_picture(std::move(scene), document, extra_function_bytes, sink);
}

}  // namespace

void write_svg(const ComparisonView& view, const PictureOptions& options, Sink& sink) {
  const Document document(templates::kDiffSvg);
  document.add_viewer(build_picture_style(), templates::kDiffScript);
  write_picture({view, options, build_captions(view, options)}, document, kExtraFunctionBytes,
                sink);
}

void write_html(const ComparisonView& view, const PictureOptions& options, Sink& sink) {
  Scene scene{view, options, build_captions(view, options)};
  std::string_view page = templates::kPageHtml;
  write_until_mark(page, "<?title?>", sink);
  sink.write(escape_xml(options.title.empty() ? scene.captions.headline : options.title));
  write_until_mark(page, "<?content?>", sink);
  write_fragment(std::move(scene), "graph", kExtraFunctionBytesInPage, sink);
  write_viewer_assets(sink);
  sink.write(page);
}

void write_graph_fragment(const ComparisonView& view, const PictureOptions& options,
                          std::string_view graph_id, Sink& sink) {
  write_fragment({view, options, build_captions(view, options)}, graph_id, kExtraFunctionBytes,
                 sink);
}

void write_viewer_assets(Sink& sink) {
  FrameWriter(sink) << "<style>" << build_picture_style() << "</style>\n"
                    << "<script id=\"flamediff-viewer\">" << templates::kDiffScript
                    << "</script>\n";
}

}  // namespace flamediff
