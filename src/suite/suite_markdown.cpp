#include <fmt/format.h>

#include "flamediff/base/text.h"
#include "flamediff/report/markdown_syntax.h"
#include "flamediff/suite/suite_summary.h"
#include "flamediff/suite/suite_writers.h"

namespace flamediff {
namespace {

/// GitHub's limit is 65,536 characters. The rest is for the last sentence and a CI job's links.
constexpr std::size_t kMaxReportBytes = 64'000;
constexpr std::size_t kMaxTableBytes = 30'000;

std::string format_benchmark_table(const Suite& suite) {
  const auto format_unbroken = [](const std::string& text) {
    return replace_all(markdown::escape_text(text), " ", "&nbsp;");
  };
  std::vector<markdown::Row> rows;
  std::size_t byte_count = 0;
  for (const Benchmark& benchmark : suite.benchmarks) {
    const BenchmarkRow row = make_benchmark_row(benchmark);
    const std::string_view arrow = row.color == Verdict::kRegression    ? "▲&nbsp;"
                                   : row.color == Verdict::kImprovement ? "▼&nbsp;"
                                                                        : "";
    markdown::Row cells{markdown::format_code(row.name),
                        benchmark.get_gate_status() == GateStatus::kFail
                            ? fmt::format("**{}**", row.result)
                            : row.result,
                        fmt::format("{}{}", arrow, row.change),
                        format_unbroken(row.interval),
                        format_unbroken(row.amounts),
                        row.cause.empty() ? "" : markdown::format_code(row.cause)};
    // The table escapes each `|`, and separates the cells with three bytes.
    for (const std::string& cell : cells) byte_count += replace_all(cell, "|", "\\|").size() + 3;
    if (byte_count > kMaxTableBytes) break;
    rows.push_back(std::move(cells));
  }
  std::string text = markdown::format_table({{"Benchmark"},
                                             {"Result"},
                                             {"Change", true},
                                             {"95% interval", true},
                                             {"Before → after", true},
                                             {"Leading cause"}},
                                            rows);
  if (rows.size() < suite.benchmarks.size()) {
    text += fmt::format("And {} more benchmarks, which the HTML and JSON reports list.\n\n",
                        suite.benchmarks.size() - rows.size());
  }
  return text;
}

std::string format_benchmark_details(const Benchmark& benchmark, ReportOptions options) {
  constexpr std::size_t kMaxDetailRows = 5;
  const BenchmarkRow row = make_benchmark_row(benchmark);
  options.title = row.name;
  options.subtitle.clear();
  options.report_url.clear();
  options.top = std::min(options.top, kMaxDetailRows);
  const std::string report =
      render_to_string([&](Sink& sink) { write_markdown(*benchmark.view, options, sink); });
  // The section's heading replaces the report's first line.
  return markdown::format_collapsed_section(3, markdown::format_code(row.name),
                                            fmt::format("{}, {}", row.result, row.change),
                                            report.substr(report.find("\n\n") + 2) + "\n");
}

}  // namespace

void write_suite_markdown(const Suite& suite, const ReportOptions& options, Sink& sink) {
  constexpr std::size_t kMaxTitleColumns = 300;
  const auto format_title = [](std::string_view title) {
    return markdown::escape_text(format_single_line(title, kMaxTitleColumns));
  };
  std::string text = fmt::format(
      "## {}\n\n", format_title(options.title.empty() ? "Profile diff" : options.title));
  if (!options.subtitle.empty()) text += format_title(options.subtitle) + "\n\n";
  text += fmt::format("**{}.**\n\n", format_suite_headline(suite));
  if (suite.get_gate_status()) {
    text += fmt::format("> {}\n\n", markdown::escape_text(describe_suite_gate(suite)));
  }
  if (!options.report_url.empty()) {
    text += markdown::format_link("Flame graphs", options.report_url) + "\n\n";
  }
  text += format_benchmark_table(suite);

  std::size_t omitted_count = 0;
  const auto append_section = [&](const std::string& section) {
    if (text.size() + section.size() <= kMaxReportBytes) {
      text += section;
    } else {
      ++omitted_count;
    }
  };
  for (const std::string& footnote : list_suite_footnotes(suite)) {
    append_section(fmt::format("<sub>{}</sub>\n\n", markdown::escape_text(footnote)));
  }
  for (const Benchmark& benchmark : suite.benchmarks) {
    if (needs_attention(benchmark)) append_section(format_benchmark_details(benchmark, options));
  }
  if (omitted_count > 0) {
    text += fmt::format(
        "_{} sections were dropped to fit one comment. The HTML and JSON reports are "
        "complete._\n\n",
        omitted_count);
  }
  text.pop_back();
  sink.write(text);
}

}  // namespace flamediff
