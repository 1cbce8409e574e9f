#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "flamediff/base/text.h"
#include "flamediff/report/markdown_tables.h"
#include "flamediff/view/cause_details.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

/// GitHub's limit for a comment is 65,536 characters, which are never more than bytes. The rest
/// is for what a CI script adds.
constexpr std::size_t kMaxReportBytes = 65'000;

std::string format_spans(std::span<const TextSpan> spans) {
  std::string text;
  for (const TextSpan& span : spans)
    text += span.is_name ? markdown::format_code(span.text) : replace_all(span.text, "<", "&lt;");
  return text;
}

std::string format_header(const ComparisonView& view, const ComparisonSummary& summary,
                          const ReportOptions& options) {
  constexpr std::size_t kMaxWarnings = 10;
  const std::string_view default_title = view.stacks.has_two_sides() ? "Profile diff" : "Profile";
  std::string text = fmt::format(
      "## {}\n\n", markdown::escape_text(options.title.empty() ? default_title : options.title));
  if (!options.subtitle.empty()) text += markdown::escape_text(options.subtitle) + "\n\n";
  text += fmt::format("**{}**, {}", markdown::escape_text(summary.change),
                      markdown::format_code(summary.inputs));
  if (!options.report_url.empty())
    text += " · " + markdown::format_link("Flame graph", options.report_url);
  if (!summary.totals.empty())
    text += fmt::format("\n\n{}. {}", markdown::escape_text(summary.totals),
                        format_spans(summary.conclusion));
  if (!summary.advice.empty()) text += " " + markdown::escape_text(summary.advice);
  text += "\n\n";
  if (view.comparison.gate)
    text += fmt::format("> {}\n\n", markdown::escape_text(describe_gate(view)));
  for (const std::string& warning : summary.warnings | std::views::take(kMaxWarnings))
    text += fmt::format("> **Warning:** {}\n\n", markdown::escape_text(warning));
  if (summary.warnings.size() > kMaxWarnings)
    text += fmt::format("> And {} more warnings.\n\n", summary.warnings.size() - kMaxWarnings);
  return text;
}

std::string format_cause_details(const ComparisonView& view, const Cause& cause,
                                 const CauseDetails& details) {
  constexpr std::size_t kPathLength = 4;
  std::vector<std::string> sentences;
  std::vector<std::string> items;
  items.reserve(details.callers.size() + 1);
  for (const CallEdge& edge : details.callers) {
    items.push_back(markdown::format_code(format_function_name(view, edge.caller)) + " " +
                    format_view_pair(view, edge.outermost_amounts));
  }
  if (details.omitted_caller_count > 0)
    items.push_back(fmt::format("and {} more", details.omitted_caller_count));
  if (!items.empty()) sentences.push_back(fmt::format("Callers: {}.", fmt::join(items, ", ")));
  items = list_path_names(view, cause, kPathLength);
  for (std::string& name : items) {
    if (name != kSkippedCalls) name = markdown::format_code(name);
  }
  if (items.size() > 1) sentences.push_back(fmt::format("Path: {}.", fmt::join(items, " › ")));
  items.clear();
  for (const SourceLine& line : details.lines) {
    const std::string url =
        view.options.source_url.format_url(view.frame(cause.function), line.line);
    items.push_back(fmt::format("{} ({})", markdown::format_link(std::to_string(line.line), url),
                                replace_all(format_line_share(view, line), "<", "&lt;")));
  }
  if (!items.empty())
    sentences.push_back(fmt::format("Lines {}: {}.",
                                    details.line_side == Side::kAfter ? "after" : "before",
                                    fmt::join(items, ", ")));
  if (sentences.empty()) return "";
  return fmt::format("- {} — {}\n",
                     markdown::format_code(format_function_name(view, cause.function)),
                     fmt::join(sentences, " "));
}

std::string format_causes(const ComparisonView& view, const SourceLines& lines,
                          std::size_t max_rows) {
  if (view.causes.empty()) return "";
  // This table is not collapsed, so it must fit a comment's width with its figures unbroken.
  constexpr std::size_t kNameColumns = 48;
  const auto prevent_breaks = [](const std::string& text) {
    return replace_all(text, " ", "&nbsp;");
  };
  std::vector<markdown::Row> rows;
  std::string details;
  for (const Cause& cause : view.causes | std::views::take(max_rows)) {
    const ValuePair amounts = view.get_own_amounts(cause);
    markdown::Row& row =
        rows.emplace_back(format_function_cells(view, cause.function, kNameColumns));
    row.insert(row.end(), {prevent_breaks((cause.verdict == Verdict::kRegression ? "▲ " : "▼ ") +
                                          format_interval(cause.added)),
                           cause.scope == Scope::kSelf ? "self" : "total",
                           prevent_breaks(format_view_pair(view, amounts)),
                           format_view_change(view, amounts)});
    details += format_cause_details(view, cause, get_cause_details(view, lines, cause));
  }
  std::string text = markdown::format_table({{"Cause"},
                                             {"Location"},
                                             {"Adds to the run", true},
                                             {"Scope"},
                                             {format_amount_heading(view.get_unit()), true},
                                             {"Change", true}},
                                            rows);
  if (rows.size() < view.causes.size())
    text += fmt::format("And {} smaller causes.\n\n", view.causes.size() - rows.size());
  return details.empty() ? text : text + details + "\n";
}

std::string format_shifts(const ComparisonView& view, std::size_t max_rows) {
  if (view.shifts.empty()) return "";
  std::string text = "Cost that shifted without growing:\n\n";
  for (const ShiftEntry& shift : view.shifts | std::views::take(max_rows))
    text += fmt::format("- {}\n", format_spans(describe_shift(view, shift)));
  if (view.shifts.size() > max_rows)
    text += fmt::format("- And {} more.\n", view.shifts.size() - max_rows);
  return text + "\n";
}

}  // namespace

void write_markdown(const ComparisonView& view, const ReportOptions& options, Sink& sink) {
  const std::size_t max_causes = options.is_top_given ? options.top : 10;
  const std::size_t max_shifts = options.is_top_given ? options.top : 5;
  constexpr std::size_t kMaxRows = 2000;
  const ComparisonSummary summary = summarize_comparison(view);
  const SourceLines lines(view);
  const MarkdownTables tables(view, options);
  const std::size_t top = std::min(options.top, kMaxRows);
  std::string notes;
  for (const std::string& note : summary.notes)
    notes += (notes.empty() ? "" : " ") + markdown::escape_text(note);

  // At `2 * top` every table is whole. Below it the categories' tables shrink, and then all do.
  const auto render = [&](std::size_t row_budget) {
    const RowLimits limits{std::min(top, row_budget), row_budget / 2};
    std::string text = format_header(view, summary, options);
    text += view.stacks.has_two_sides()
                ? format_causes(view, lines, std::min(max_causes, limits.overall)) +
                      format_shifts(view, std::min(max_shifts, limits.overall))
                : format_top_functions(view, Scope::kSelf, limits.overall);
    if (!notes.empty()) text += fmt::format("<sub>{}</sub>\n\n", notes);
    if (row_budget > 0) text += tables.render(limits);
    if (row_budget < 2 * top) {
      text += fmt::format(
          "_Rows were dropped to fit GitHub's limit of 65,536 characters: tables have {} at most, "
          "and {} in a category. The JSON report has every function._\n\n",
          limits.overall, limits.by_category);
    }
    text.pop_back();
    return text;
  };
  std::string report = render(2 * top);
  if (report.size() > kMaxReportBytes) {
    std::size_t fits = 0;
    for (std::size_t too_large = 2 * top; too_large - fits > 1;) {
      const std::size_t middle = (fits + too_large) / 2;
      (render(middle).size() <= kMaxReportBytes ? fits : too_large) = middle;
    }
    report = render(fits);
  }
  sink.write(report);
}

}  // namespace flamediff
