#include "flamediff/suite/suite_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

constexpr std::size_t kMaxNameColumns = 120;
constexpr std::size_t kMaxListedNames = 10;

Verdict get_verdict(const Benchmark& benchmark) {
  return get_leading_change(*benchmark.view).direction;
}

std::string join_names(std::vector<std::string> names) {
  if (names.size() > kMaxListedNames) {
    names[kMaxListedNames] = fmt::format("and {} more", names.size() - kMaxListedNames);
    names.resize(kMaxListedNames + 1);
  }
  for (std::string& name : names) name = format_single_line(name, kMaxNameColumns);
  return fmt::format("{}", fmt::join(names, ", "));
}

std::vector<std::string> list_names_with_status(const Suite& suite, GateStatus status) {
  std::vector<std::string> names;
  for (const Benchmark& benchmark : suite.benchmarks) {
    if (benchmark.get_gate_status() == status) names.push_back(benchmark.name);
  }
  return names;
}

}  // namespace

BenchmarkRow make_benchmark_row(const Benchmark& benchmark) {
  const ComparisonView& view = *benchmark.view;
  const Verdict verdict = get_verdict(benchmark);
  BenchmarkRow row{
      .name = format_single_line(benchmark.name, kMaxNameColumns),
      .result = verdict == Verdict::kRegression    ? "slower"
                : verdict == Verdict::kImprovement ? "faster"
                                                   : "noise",
      .color = verdict,
      .amounts = format_pair(view.total, view.get_unit()) + get_unit_suffix(view.get_unit())};
  // `+13.3% (+7.6% to +19.2%)`
  const std::string change_text = format_interval(get_leading_change(view).estimate);
  std::string_view change = change_text;
  row.interval = take_parenthesized_suffix(change).value_or("");
  row.change = trim(change);
  if (const std::optional<GateStatus> status = benchmark.get_gate_status()) {
    row.result = get_name(*status);
    if (status == GateStatus::kFail) row.color = Verdict::kRegression;
  }
  if (!view.causes.empty()) {
    row.cause = format_function_name(view, view.causes.front().function);
  }
  return row;
}

std::vector<std::string> format_aligned_rows(const std::vector<BenchmarkRow>& rows) {
  std::vector<std::string> lines(rows.size());
  const auto append_column = [&](std::string BenchmarkRow::* member, bool aligns_right) {
    std::size_t width = 0;
    for (const BenchmarkRow& row : rows) width = std::max(width, count_columns(row.*member));
    if (width == 0) return;
    for (const auto& [line, row] : std::views::zip(lines, rows)) {
      const std::string padding(width - count_columns(row.*member), ' ');
      line += (aligns_right ? padding + row.*member : row.*member + padding) + "  ";
    }
  };
  append_column(&BenchmarkRow::result, false);
  append_column(&BenchmarkRow::name, false);
  append_column(&BenchmarkRow::change, true);
  append_column(&BenchmarkRow::interval, true);
  append_column(&BenchmarkRow::amounts, true);
  append_column(&BenchmarkRow::cause, false);
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return lines;
}

bool needs_attention(const Benchmark& benchmark) {
  return get_verdict(benchmark) != Verdict::kNoise ||
         benchmark.get_gate_status().value_or(GateStatus::kPass) != GateStatus::kPass;
}

Verdict get_suite_verdict(const Suite& suite) {
  for (const Verdict verdict : {Verdict::kRegression, Verdict::kImprovement}) {
    if (std::ranges::contains(suite.benchmarks, verdict, get_verdict)) return verdict;
  }
  return Verdict::kNoise;
}

std::string format_suite_headline(const Suite& suite) {
  std::vector<std::string> counts;
  for (const auto& [verdict, label] :
       {std::pair{Verdict::kRegression, "slower"}, std::pair{Verdict::kImprovement, "faster"},
        std::pair{Verdict::kNoise, "within noise"}}) {
    const auto count = std::ranges::count(suite.benchmarks, verdict, get_verdict);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, label));
  }
  return fmt::format("{} benchmark{}: {}", suite.benchmarks.size(),
                     suite.benchmarks.size() == 1 ? "" : "s", fmt::join(counts, ", "));
}

std::string describe_suite_gate_reason(const Suite& suite) {
  const GateResult& worst = *suite.benchmarks.front().view->comparison.gate;
  const std::vector<std::string> names = list_names_with_status(suite, worst.status);
  if (worst.status == GateStatus::kPass) {
    return fmt::format("every benchmark is within the limit of {:g}%", worst.limit_percent);
  }
  if (worst.status == GateStatus::kFail) {
    return fmt::format("{} exceed{} the limit of {:g}%", join_names(names),
                       names.size() == 1 ? "s" : "", worst.limit_percent);
  }
  return fmt::format("{} {} undecided at the limit of {:g}%", join_names(names),
                     names.size() == 1 ? "is" : "are", worst.limit_percent);
}

std::string describe_suite_gate(const Suite& suite) {
  const GateStatus status = *suite.get_gate_status();
  return fmt::format("Gate {}: {}.",
                     status == GateStatus::kPass   ? "passed"
                     : status == GateStatus::kFail ? "failed"
                                                   : "blind",
                     describe_suite_gate_reason(suite));
}

std::vector<std::string> list_suite_footnotes(const Suite& suite) {
  constexpr std::size_t kMaxFootnoteColumns = 1000;
  std::vector<std::string> footnotes = suite.warnings;
  if (footnotes.size() > kMaxListedNames) {
    footnotes[kMaxListedNames] =
        fmt::format("There are {} more warnings.", footnotes.size() - kMaxListedNames);
    footnotes.resize(kMaxListedNames + 1);
  }
  for (const Side side : {Side::kBefore, Side::kAfter}) {
    std::vector<std::string> names;
    for (const UnpairedBenchmark& benchmark : suite.unpaired_benchmarks) {
      if (benchmark.side == side) names.push_back(benchmark.name);
    }
    if (names.empty()) continue;
    footnotes.push_back(fmt::format("Only {}, so not compared: {}.",
                                    side == Side::kBefore ? "before" : "after", join_names(names)));
  }
  footnotes.append_range(suite.notes);
  for (std::string& footnote : footnotes)
    footnote = format_single_line(footnote, kMaxFootnoteColumns);
  return footnotes;
}

}  // namespace flamediff
