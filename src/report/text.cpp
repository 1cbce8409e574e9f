#include "flamediff/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "flamediff/report/report.h"
#include "flamediff/view/cause_details.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

/// Without `--top`, the summary fits a screen.
constexpr std::size_t kDefaultRowCount = 8;
constexpr std::size_t kLineColumns = 300;

/// SGR parameters.
enum class TextStyle : std::uint8_t {
  kBold = 1,
  kFaint = 2,
  kRed = 31,
  kGreen = 32,
  kYellow = 33,
  kBlue = 34
};

class TextWriter {
 public:
  TextWriter(const ComparisonView& view, const ReportOptions& options, Sink& sink)
      : view_(view),
        options_(options),
        sink_(sink),
        max_rows_(options.is_top_given ? options.top : kDefaultRowCount) {}

  void write_report() {
    const ComparisonSummary summary = summarize_comparison(view_);
    write_line(apply_style(TextStyle::kBold, format_single_line(options_.title, kLineColumns)));
    write_line(format_single_line(options_.subtitle, kLineColumns));
    write_line(apply_style(TextStyle::kBold, make_printable(summary.change)) + ", " +
               summary.inputs);
    // The list below says more about the causes than the conclusion does.
    const bool lists_causes =
        view_.comparison.attribution.outcome == Outcome::kCaused && !view_.causes.empty();
    if (!summary.totals.empty())
      write_line(make_printable(summary.totals) +
                 (lists_causes ? "" : ". " + summary.format_conclusion()));
    write_line(summary.advice);
    if (const std::optional<GateResult>& gate = view_.comparison.gate)
      write_line(apply_style(get_gate_style(gate->status), describe_gate(view_)));
    for (const std::string& warning : summary.warnings)
      write_line(apply_style(TextStyle::kYellow, "Warning: " + warning));
    view_.stacks.has_two_sides() ? write_changes() : write_top_functions();
    if (!options_.report_url.empty()) write_line("Graph: " + options_.report_url);
    for (const std::string& note : summary.notes) write_line(apply_style(TextStyle::kFaint, note));
  }

 private:
  static TextStyle get_gate_style(GateStatus status) {
    if (status == GateStatus::kPass) return TextStyle::kGreen;
    return status == GateStatus::kFail ? TextStyle::kRed : TextStyle::kYellow;
  }

  [[nodiscard]] std::string apply_style(TextStyle style, const std::string& text) const {
    if (!options_.use_color || text.empty()) return text;
    return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
  }

  void write_line(const std::string& text) {
    if (!text.empty()) sink_.write(text + "\n");
  }

  void write_detail(std::string_view label, const std::vector<std::string>& items,
                    std::string_view separator) {
    if (!items.empty())
      write_line("    " + apply_style(TextStyle::kFaint,
                                      fmt::format("{:<8} {}", label, fmt::join(items, separator))));
  }

  [[nodiscard]] std::string format_location(FrameId function, std::uint32_t line) const {
    const Frame& frame = view_.frame(function);
    const std::string url = view_.options.source_url.format_url(frame, line);
    return frame.location.empty()
               ? ""
               : "  " + apply_style(
                            TextStyle::kFaint,
                            url.empty() ? format_single_line(frame.location, kLineColumns) : url);
  }

  void write_cause(const Cause& cause, const SourceLines& source_lines) {
    constexpr std::size_t kPathLength = 4;
    const bool grew = cause.verdict == Verdict::kRegression;
    const ValuePair amounts = view_.get_own_amounts(cause);
    const CauseDetails details = get_cause_details(view_, source_lines, cause);
    write_line(
        apply_style(
            grew ? TextStyle::kRed : TextStyle::kBlue,
            fmt::format("  {} {} {}", grew ? "▲" : "▼", format_function_name(view_, cause.function),
                        describe_added_cost(cause))) +
        fmt::format(": {} {} ({})", cause.scope == Scope::kSelf ? "self" : "total",
                    format_view_pair(view_, amounts), format_view_change(view_, amounts)) +
        format_location(cause.function, details.lines.empty() ? 0 : details.lines.front().line));
    std::vector<std::string> callers;
    callers.reserve(details.callers.size() + 1);
    for (const CallEdge& edge : details.callers)
      callers.push_back(format_function_name(view_, edge.caller) + " " +
                        format_view_pair(view_, edge.outermost_amounts));
    if (details.omitted_caller_count > 0)
      callers.push_back(fmt::format("and {} more", details.omitted_caller_count));
    write_detail("callers", callers, ", ");
    if (const std::vector<std::string> path = list_path_names(view_, cause, kPathLength);
        path.size() > 1)
      write_detail("path", path, " › ");
    std::vector<std::string> lines;
    lines.reserve(details.lines.size());
    for (const SourceLine& line : details.lines)
      lines.push_back(fmt::format("{} ({})", line.line, format_line_share(view_, line)));
    if (!lines.empty() && details.line_side == Side::kBefore) lines.back() += " before";
    write_detail("lines", lines, ", ");
  }

  /// The functions that fill the rows that `--top` asks for beyond the causes.
  void write_other_functions(std::size_t row_count) {
    for (const FrameId id : rank_functions(view_)) {
      const FunctionChange& function = view_.functions[id];
      const Scope scope =
          function.self.verdict == Verdict::kNoise && function.total.verdict != Verdict::kNoise
              ? Scope::kTotal
              : Scope::kSelf;
      const Change& change = function[scope];
      if (change.amounts.delta() == 0 || std::ranges::contains(view_.causes, id, &Cause::function))
        continue;
      if (row_count-- == 0) break;
      write_line(fmt::format("  · {}: {} {} ({}, {}){}", format_function_name(view_, id),
                             scope == Scope::kSelf ? "self" : "total",
                             format_view_pair(view_, change.amounts),
                             format_view_change(view_, change.amounts), get_name(change.verdict),
                             format_location(id, 0)));
    }
  }

  void write_changes() {
    if (view_.causes.empty() && view_.shifts.empty() && !options_.is_top_given) return;
    sink_.write("\n");
    const SourceLines source_lines(view_);
    for (const Cause& cause : view_.causes | std::views::take(max_rows_))
      write_cause(cause, source_lines);
    if (view_.causes.size() > max_rows_) {
      write_line(fmt::format("  and {} more causes", view_.causes.size() - max_rows_));
    } else if (options_.is_top_given) {
      write_other_functions(max_rows_ - view_.causes.size());
    }
    for (const ShiftEntry& shift : view_.shifts | std::views::take(max_rows_))
      write_line("  ↔ " + join_spans(describe_shift(view_, shift)));
    if (view_.shifts.size() > max_rows_)
      write_line(fmt::format("  and {} more cost shifts", view_.shifts.size() - max_rows_));
    sink_.write("\n");
  }

  void write_top_functions() {
    sink_.write("\n");
    std::size_t width = 0;
    for (const FrameId id : rank_functions(view_, max_rows_)) {
      const double self = view_.functions[id].self.amounts.after;
      if (self <= 0) break;
      const std::string amount = format_amount(self, view_.get_unit());
      width = std::max(width, count_columns(amount) + 1);
      write_line(apply_style(TextStyle::kBold, fmt::format(" {:>{}}  {:>5}", amount, width,
                                                           format_share(self, view_.total.after))) +
                 "  " + format_function_name(view_, id) + format_location(id, 0));
    }
  }

  const ComparisonView& view_;
  const ReportOptions& options_;
  Sink& sink_;
  std::size_t max_rows_;
};

}  // namespace

void write_text(const ComparisonView& view, const ReportOptions& options, Sink& sink) {
  TextWriter(view, options, sink).write_report();
}

}  // namespace flamediff
