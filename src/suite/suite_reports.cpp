#include <fmt/format.h>

#include <ranges>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/report/folded.h"
#include "flamediff/suite/suite_summary.h"
#include "flamediff/suite/suite_writers.h"
#include "flamediff/view/summary.h"

namespace flamediff {

std::string render_to_string(const std::function<void(Sink&)>& write_output) {
  std::string text;
  Sink sink([&](std::string_view bytes) { text += bytes; });
  write_output(sink);
  sink.flush();
  return text;
}

void write_suite_text(const Suite& suite, const ReportOptions& options, Sink& sink) {
  const auto write_line = [&](std::string_view sgr_code, std::string_view text) {
    if (text.empty()) return;
    sink.write(options.use_color ? fmt::format("\x1b[{}m{}\x1b[0m\n", sgr_code, text)
                                 : fmt::format("{}\n", text));
  };
  write_line("1", make_printable(options.title));
  write_line("0", make_printable(options.subtitle));
  write_line("1", format_suite_headline(suite));
  if (suite.get_gate_status()) write_line("1", describe_suite_gate(suite));

  std::vector<BenchmarkRow> rows;
  for (const Benchmark& benchmark : suite.benchmarks) {
    if (rows.size() < options.top || needs_attention(benchmark)) {
      rows.push_back(make_benchmark_row(benchmark));
    }
  }
  sink.write("\n");
  for (const auto& [row, line] : std::views::zip(rows, format_aligned_rows(rows))) {
    write_line(row.color == Verdict::kRegression    ? "31"
               : row.color == Verdict::kImprovement ? "34"
                                                    : "0",
               "  " + line);
  }
  if (rows.size() < suite.benchmarks.size()) {
    write_line("2",
               fmt::format("  and {} more within noise", suite.benchmarks.size() - rows.size()));
  }
  sink.write("\n");
  if (!options.report_url.empty()) write_line("0", "Graphs: " + options.report_url);
  for (const std::string& footnote : list_suite_footnotes(suite)) write_line("2", footnote);
}

void write_suite_json(const Suite& suite, const ReportOptions& options, Sink& sink) {
  JsonWriter json(sink, JsonWriter::Style::kReadable);
  json.begin_object();
  json.write_member("schema", 1);
  json.write_member("verdict", get_name(get_suite_verdict(suite)));
  json.write_member("headline", format_suite_headline(suite));
  json.write_key("gate");
  if (const std::optional<GateStatus> status = suite.get_gate_status()) {
    json.begin_object();
    json.write_member("result", get_name(*status));
    json.write_member("reason", describe_suite_gate_reason(suite));
    json.end_object();
  } else {
    json.write_value(nullptr);
  }
  json.write_key("notes").write_array(suite.notes);
  json.write_key("warnings").write_array(suite.warnings);
  json.write_key("unpaired_benchmarks")
      .write_array(suite.unpaired_benchmarks, [&](const UnpairedBenchmark& benchmark) {
        json.begin_object();
        json.write_member("name", benchmark.name);
        json.write_member("side", benchmark.side == Side::kBefore ? "before" : "after");
        json.end_object();
      });
  json.write_key("benchmarks").write_array(suite.benchmarks, [&](const Benchmark& benchmark) {
    json.begin_object();
    json.write_member("name", benchmark.name);
    write_report_members(json, *benchmark.view, options);
    json.end_object();
  });
  json.end_object();
  sink.write("\n");
}

void write_suite_folded(const Suite& suite, bool leaf_first, Sink& sink) {
  for (const Benchmark& benchmark : suite.benchmarks) {
    const std::string root_frame = replace_all(replace_all(benchmark.name, ";", ":"), "\n", " ");
    const std::string rows = render_to_string(
        [&](Sink& row_sink) { write_folded(*benchmark.view, leaf_first, row_sink); });
    for (std::string_view text = rows; !text.empty();) {
      sink.write(fmt::format("{};{}\n", root_frame, take_until(text, '\n')));
    }
  }
}

}  // namespace flamediff
