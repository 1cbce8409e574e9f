#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "flamediff/base/text.h"
#include "flamediff/svg/scene.h"
#include "flamediff/view/short_name.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

constexpr std::size_t kMaxFindingColumns = 36;

std::vector<LegendEntry> build_legend(const ComparisonView& view, bool has_shifts) {
  if (!view.stacks.has_two_sides()) return {};
  const theme::Color* const neutral = &theme::get_tint(0);
  std::vector<LegendEntry> legend{{&theme::kIncrease, "▲ grew"},
                                  {&theme::kDecrease, "▼ shrank"},
                                  {neutral, view.is_exact ? "unchanged" : "within noise"},
                                  {nullptr, "A solid band is as wide as the change"}};
  if (view.shows_plain_change && !view.is_exact) {
    legend = {{&theme::get_tint(theme::kMaxTint), "▲ grew"},
              {&theme::get_tint(-theme::kMaxTint), "▼ shrank"},
              {neutral, "unchanged"},
              {nullptr, "Tints show the raw change, which may be noise"}};
  }
  if (has_shifts) legend.insert(legend.end() - 1, {&theme::kShift, "↔ cost shift"});
  return legend;
}

Finding make_cause_finding(const ComparisonView& view, const Cause& cause) {
  const std::string_view name = get_display_name(view.frame(cause.function));
  return {
      .verdict = cause.verdict,
      .function = cause.function,
      .label = fit_name(list_short_names(name), kMaxFindingColumns),
      .figure = format_signed_percent(cause.added.value),
      .change = format_view_change(view, view.get_own_amounts(cause)),
      .description = fmt::format("{} {} of the run.", format_function_name(view, cause.function),
                                 describe_added_cost(cause))};
}

Finding make_shift_finding(const ComparisonView& view, const ShiftEntry& shift) {
  constexpr std::size_t kMaxNameColumns = 24;
  std::vector<std::string> names;
  for (const std::string_view name : {shift.from_name, shift.to_name}) {
    if (!name.empty()) names.push_back(fit_name(list_short_names(name), kMaxNameColumns));
  }
  names.erase(std::ranges::unique(names).begin(), names.end());
  return {.verdict = Verdict::kNoise,
          .function = shift.function,
          .label = fmt::format("{}", fmt::join(names, " → ")),
          .figure = std::string(get_name(shift.kind)),
          .description = join_spans(describe_shift(view, shift)) + "."};
}

}  // namespace

Captions build_captions(const ComparisonView& view, const PictureOptions& options) {
  const ComparisonSummary summary = summarize_comparison(view);
  Captions captions{summary.format_headline()};
  const auto add_paragraph = [&](const char* role, std::string_view text) {
    if (!text.empty()) captions.paragraphs.push_back({role, make_printable(text)});
  };
  add_paragraph("title", options.title);
  add_paragraph("subtitle", options.subtitle);
  add_paragraph("headline", summary.change);
  add_paragraph("inputs",
                summary.totals.empty() ? summary.inputs : summary.inputs + " · " + summary.totals);
  add_paragraph("conclusion", summary.format_conclusion());
  add_paragraph("advice", summary.advice);
  if (view.comparison.gate) add_paragraph("gate", describe_gate(view));
  for (const std::string& warning : summary.warnings)
    add_paragraph("warning", "Warning: " + warning);
  add_paragraph("notes", fmt::format("{}", fmt::join(summary.notes, " ")));

  for (const Cause& cause : view.causes)
    captions.findings.push_back(make_cause_finding(view, cause));
  for (const ShiftEntry& shift : view.shifts) {
    captions.findings.push_back(make_shift_finding(view, shift));
    captions.shift_functions.push_back(shift.function);
  }
  std::ranges::sort(captions.shift_functions);
  captions.legend = build_legend(view, !captions.shift_functions.empty());
  return captions;
}

std::vector<CallEdge> list_main_callers(const ComparisonView& view, FrameId function,
                                        std::size_t max_count) {
  std::vector<CallEdge> callers = view.call_graph.get()->list_callers(function);
  std::erase_if(callers, [](const CallEdge& edge) {
    return edge.caller == kNoFrame || edge.outermost_amounts.sum() <= 0;
  });
  // Rounded, so that the order of summing fractions has no effect.
  std::ranges::sort(callers, {}, [&](const CallEdge& edge) {
    return std::tuple(-static_cast<float>(std::abs(edge.outermost_amounts.delta())),
                      -static_cast<float>(edge.outermost_amounts.sum()),
                      view.frame(edge.caller).text);
  });
  callers.resize(std::min(callers.size(), max_count));
  return callers;
}

}  // namespace flamediff
