#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <ranges>

#include "flamediff/base/error.h"
#include "flamediff/base/text.h"
#include "flamediff/suite/suite_summary.h"
#include "flamediff/suite/suite_writers.h"
#include "flamediff/svg/document.h"
#include "flamediff/svg/frame_writer.h"
#include "flamediff/svg/templates.h"
#include "flamediff/svg/theme.h"

namespace flamediff {
namespace {

std::string format_graph_id(std::ptrdiff_t index) { return fmt::format("benchmark-{}", index + 1); }

PictureOptions make_graph_options(PictureOptions options, std::string title) {
  options.title = std::move(title);
  options.subtitle.clear();
  return options;
}

/// The lines above the table. The first is the heading.
std::vector<std::string> list_header_lines(const Suite& suite, const PictureOptions& options) {
  std::vector<std::string> lines{options.title, options.subtitle, format_suite_headline(suite)};
  if (suite.get_gate_status()) lines.push_back(describe_suite_gate(suite));
  std::erase(lines, "");
  return lines;
}

struct StaticGraph {
  std::string markup;
  double height;
};

/// Returns the graph's `svg` element without style and script, at the vertical offset `y`.
StaticGraph render_static_graph(const ComparisonView& view, const PictureOptions& options,
                                double y) {
  const std::string text = render_to_string([&](Sink& sink) { write_svg(view, options, sink); });
  pugi::xml_document document;
  if (!document.load_buffer(text.data(), text.size(),
                            pugi::parse_default | pugi::parse_ws_pcdata)) {
    throw Error("internal error: a graph is not well-formed XML");
  }
  pugi::xml_node root = document.document_element();
  while (root.remove_child("script") || root.remove_child("style")) {
  }
  root.remove_attribute("id");
  root.append_attribute("y") = fmt::format("{}", y).c_str();
  return {serialize_node(root), root.attribute("height").as_double()};
}

/// Lays out the text of the SVG from the top down.
class SvgTextLayout {
 public:
  explicit SvgTextLayout(double width)
      : max_columns_(
            static_cast<std::size_t>(std::max((width - 2 * kMargin) / kColumnWidth, 8.0))) {}

  void add_line(std::string_view text, std::string_view attributes, std::string_view link = "") {
    height_ += kLineHeight;
    const std::string element =
        fmt::format(R"(<text x="{}" y="{}" {}>{}</text>)", kMargin, height_, attributes,
                    escape_xml(format_single_line(text, max_columns_)));
    markup_ += link.empty() ? element : fmt::format(R"(<a href="#{}">{}</a>)", link, element);
    markup_ += '\n';
  }

  /// Wraps `text` at spaces.
  void add_paragraph(std::string_view text, std::string_view attributes) {
    while (text.size() > max_columns_) {
      const std::size_t length = text.rfind(' ', max_columns_);
      if (length == std::string_view::npos) break;
      add_line(text.substr(0, length), attributes);
      text.remove_prefix(length + 1);
    }
    add_line(text, attributes);
  }

  void add_gap() { height_ += kLineHeight / 2; }

  [[nodiscard]] const std::string& get_markup() const { return markup_; }
  [[nodiscard]] double get_height() const { return height_; }

 private:
  static constexpr double kMargin = 16;
  static constexpr double kLineHeight = 20;
  static constexpr double kColumnWidth = 7.85;  ///< Of a 13 px monospace font.

  std::size_t max_columns_;
  std::string markup_;
  double height_ = 4;
};

}  // namespace

void write_suite_html(const Suite& suite, const PictureOptions& options, Sink& sink) {
  const std::vector<std::string> header_lines = list_header_lines(suite, options);
  sink.write(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta name="color-scheme" content="light dark"/>
<title>{0}</title>
<style>{1}</style>
</head>
<body class="flamediff-theme">
<header class="suite-summary" id="summary">
<h1>{0}</h1>
)",
                         escape_xml(header_lines.front()), templates::kSuiteCss));
  for (const std::string& line : header_lines | std::views::drop(1)) {
    sink.write(fmt::format("<p>{}</p>\n", escape_xml(line)));
  }
  // Alignment is in attributes, since Jenkins blocks inline style sheets.
  constexpr std::string_view kRow =
      R"(<tr><th align="left">{1}</th><{0} align="left"{7}>{2}</{0}><{0} align="right"{7}>{3}</{0}>)"
      R"(<{0} align="right">{4}</{0}><{0} align="right">{5}</{0}><{0} align="left">{6}</{0}></tr>)"
      "\n";
  sink.write("<div class=\"suite-table\"><table>\n<thead>");
  sink.write(fmt::format(kRow, "th", "Benchmark", "Result", "Change", "95% interval",
                         "Before → after", "Leading cause", ""));
  sink.write("</thead>\n<tbody>\n");
  for (const auto& [index, benchmark] : std::views::enumerate(suite.benchmarks)) {
    const BenchmarkRow row = make_benchmark_row(benchmark);
    sink.write(fmt::format(
        kRow, "td",
        fmt::format(R"(<a href="#{}">{}</a>)", format_graph_id(index), escape_xml(row.name)),
        row.result, row.change, row.interval, escape_xml(row.amounts), escape_xml(row.cause),
        fmt::format(R"( class="{}")", get_name(row.color))));
  }
  sink.write("</tbody>\n</table></div>\n");
  for (const std::string& footnote : list_suite_footnotes(suite)) {
    sink.write(fmt::format("<p class=\"footnote\">{}</p>\n", escape_xml(footnote)));
  }
  sink.write("</header>\n");
  for (const auto& [index, benchmark] : std::views::enumerate(suite.benchmarks)) {
    sink.write(fmt::format(
        R"(<section class="suite-benchmark" id="{}"><h2>{} <a href="#summary">Back to the table</a></h2>)",
        format_graph_id(index), escape_xml(benchmark.name)));
    write_graph_fragment(*benchmark.view, make_graph_options(options, ""),
                         format_graph_id(index) + "-graph", sink);
    sink.write("</section>\n");
  }
  write_viewer_assets(sink);
  sink.write("</body>\n</html>\n");
}

void write_suite_svg(const Suite& suite, const PictureOptions& options, Sink& sink) {
  SvgTextLayout layout(options.width);
  const std::vector<std::string> header_lines = list_header_lines(suite, options);
  for (const std::string& line : header_lines) {
    layout.add_paragraph(make_printable(line), R"(font-weight="bold")");
  }
  layout.add_gap();
  const auto rows =
      suite.benchmarks | std::views::transform(make_benchmark_row) | std::ranges::to<std::vector>();
  for (const auto& [index, line] : std::views::enumerate(format_aligned_rows(rows))) {
    const Verdict verdict = rows[index].color;
    const theme::Color& color = verdict == Verdict::kRegression    ? theme::kIncreaseText
                                : verdict == Verdict::kImprovement ? theme::kDecreaseText
                                                                   : theme::kText;
    layout.add_line(line, fmt::format(R"(xml:space="preserve" fill="{}")", color.light),
                    format_graph_id(index));
  }
  layout.add_gap();
  for (const std::string& footnote : list_suite_footnotes(suite)) {
    layout.add_paragraph(footnote, fmt::format(R"(fill="{}")", theme::kMutedText.light));
  }
  layout.add_gap();

  std::string graphs;
  double height = layout.get_height();
  for (const auto& [index, benchmark] : std::views::enumerate(suite.benchmarks)) {
    const StaticGraph graph =
        render_static_graph(*benchmark.view, make_graph_options(options, benchmark.name), height);
    graphs += fmt::format("<g id=\"{}\">{}</g>\n", format_graph_id(index), graph.markup);
    height += graph.height;
  }
  sink.write(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<title>{2}</title>
<rect width="100%" height="100%" fill="#ffffff"/>
<g font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13" fill="#1a1a1f">
{3}</g>
)",
                         options.width, height, escape_xml(header_lines.front()),
                         layout.get_markup()));
  sink.write(graphs);
  sink.write("</svg>\n");
}

}  // namespace flamediff
