#include "flamediff/view/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <tuple>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/view/notes.h"
#include "flamediff/view/short_name.h"

namespace flamediff {
namespace {

constexpr std::size_t kNameColumns = 60;
constexpr std::string_view kBelowCut = "below the cut";

TextSpan make_name_span(std::string_view name) {
  return {fit_name(list_short_names(name), kNameColumns), true};
}

std::string format_totals(const ComparisonView& view) {
  const std::string text =
      format_pair(view.total, view.get_unit()) + get_unit_suffix(view.get_unit());
  return view.comparison.statistics.before_scale != 1 ? text + ", before scaled to after" : text;
}

std::string format_inputs(const ComparisonView& view) {
  constexpr std::size_t kInputColumns = 80;
  const std::vector<Run>& runs = view.stacks.profile.runs;
  const std::string_view before = runs.front().source;
  const std::string_view after = runs[static_cast<std::size_t>(view.stacks.before_runs)].source;
  const bool uses_base_names = before == after || get_base_name(before) != get_base_name(after);
  const auto format_side = [&](const std::string& label, std::string_view path, int run_count) {
    if (!label.empty()) return format_single_line(label, kInputColumns);
    const std::string name = format_single_line(
        uses_base_names && !path.starts_with("/dev/") ? get_base_name(path) : path, kInputColumns);
    return run_count > 1 ? fmt::format("{} and {} more", name, run_count - 1) : name;
  };
  const std::string before_text =
      format_side(view.options.before_label, before, view.stacks.before_runs);
  const std::string after_text =
      format_side(view.options.after_label, after, view.stacks.after_runs);
  return !view.stacks.has_two_sides() || before_text == after_text
             ? after_text
             : before_text + " → " + after_text;
}

std::string_view get_direction_label(const ComparisonView& view, Verdict direction) {
  const Unit& unit = view.get_unit();
  if (direction == Verdict::kNoise) return view.is_exact ? "No material change" : "No clear change";
  const bool grew = direction == Verdict::kRegression;
  if (unit.dimension == Dimension::kBytes) return grew ? "Larger" : "Smaller";
  if (unit.name.contains("object") || unit.name.contains("alloc")) return grew ? "More" : "Fewer";
  return grew ? "Slower" : "Faster";
}

std::string format_leading_change(const ComparisonView& view, const LeadingChange& change) {
  if (view.comparison.attribution.outcome == Outcome::kEmptySide) return "No comparison";
  return fmt::format("{}: {}{}", get_direction_label(view, change.direction),
                     format_interval(change.estimate, "95% interval "),
                     change.is_relative && change.direction != Verdict::kNoise
                         ? " relative to unchanged code"
                         : "");
}

std::string format_cause_figures(const ComparisonView& view, const Cause& cause) {
  return fmt::format(" {}, {}", describe_added_cost(cause),
                     format_view_pair(view, view.get_own_amounts(cause)));
}

void append_causes(std::vector<TextSpan>& spans, const ComparisonView& view) {
  if (view.causes.empty())
    return spans.push_back(
        {"The change is in stacks that only one side has, which --common leaves out."});
  const Cause& cause = view.causes.front();
  spans.push_back({view.causes.size() == 1
                       ? "Cause: "
                       : fmt::format("Largest of {} causes: ", view.causes.size())});
  spans.push_back({format_function_name(view, cause.function), true});
  spans.push_back({format_cause_figures(view, cause)});
  if (cause.attributed_caller != kNoFrame) {
    spans.push_back({", under "});
    spans.push_back({format_function_name(view, cause.attributed_caller), true});
  }
  spans.push_back({"."});
}

void append_largest_difference(std::vector<TextSpan>& spans, const ComparisonView& view) {
  if (view.functions.empty()) return;
  const FrameId largest = std::ranges::min(
      std::views::iota(FrameId{0}, static_cast<FrameId>(view.functions.size())), {},
      [&](FrameId id) {
        return std::pair(-static_cast<float>(std::abs(view.functions[id].self.amounts.delta())),
                         view.frame(id).text);
      });
  const ValuePair amounts = view.functions[largest].self.amounts;
  if (amounts.delta() == 0) return;
  spans.push_back({" Moved most: "});
  spans.push_back({format_function_name(view, largest), true});
  spans.push_back({fmt::format(" {} ({}).", format_view_pair(view, amounts),
                               format_view_change(view, amounts))});
}

std::string describe_no_change(const ComparisonView& view) {
  if (!view.shifts.empty()) return "Cost only shifted between functions.";
  if (view.is_exact) {
    const bool is_identical = std::ranges::all_of(
        view.functions,
        [](const FunctionChange& function) { return function.self.amounts.delta() == 0; });
    return is_identical ? "No function changed."
                        : fmt::format("No function changed by {} of the run.",
                                      format_percent(kMinExactShare));
  }
  // One run a side can rule out nothing but sampling error.
  const bool has_spread = view.stacks.before_runs + view.stacks.after_runs > 2;
  return has_spread ? "No function changed beyond noise."
                    : "No function changed beyond sampling noise.";
}

void set_conclusion(ComparisonSummary& summary, const ComparisonView& view) {
  std::vector<TextSpan>& spans = summary.conclusion;
  switch (view.comparison.attribution.outcome) {
    case Outcome::kOneSide:
      break;
    case Outcome::kEmptySide:
      spans.push_back({"One side has no work in it."});
      break;
    case Outcome::kDrifted:
      summary.advice =
          "The total moved, but no more than one run differs from the next. More runs a side "
          "(--vs) would tell whether that is real.";
      [[fallthrough]];
    case Outcome::kUnchanged:
      spans.push_back({describe_no_change(view)});
      break;
    case Outcome::kCaused:
      append_causes(spans, view);
      break;
    case Outcome::kUnexplained:
      spans.push_back({fmt::format("The total {}, but no function explains it.",
                                   view.total.delta() > 0 ? "grew" : "shrank")});
      append_largest_difference(spans, view);
      summary.advice =
          "If the runs differ in length or machine, try -n to compare shares. If the counts are "
          "not sampled, try --exact.";
      break;
    case Outcome::kTooFewSamples:
      spans.push_back({"Too few samples to tell."});
      append_largest_difference(spans, view);
      summary.advice = "Record for longer or, if the counts are not sampled, try --exact.";
      break;
    case Outcome::kUnrelated:
      spans.push_back({"The two sides share almost nothing."});
      summary.advice =
          "Check that both are of one program and one profiler; --rename matches renamed "
          "functions.";
      break;
  }
}

}  // namespace

std::string join_spans(std::span<const TextSpan> spans) {
  std::string text;
  for (const TextSpan& span : spans) text += span.text;
  return text;
}

std::string ComparisonSummary::format_headline() const {
  if (totals.empty()) return fmt::format("{}, {}", change, inputs);
  return fmt::format("{}, {}. {}. {}", change, inputs, totals, format_conclusion());
}

LeadingChange get_leading_change(const ComparisonView& view) {
  const Attribution& attribution = view.comparison.attribution;
  const Measurement& measurement = attribution.measurement;
  const bool compares_shares = view.comparison.statistics.compares_shares;
  const bool is_added_real =
      measurement.added && !attribution.causes.empty() && is_significant(*measurement.added) &&
      std::abs(measurement.added->value) >= (view.is_exact ? kMinExactShare : kRunDrift);
  const Estimate total = measurement.total_change;
  if (!compares_shares) {
    if (!is_added_real) return {total, attribution.verdict};
    // The total leads unless it hides what the causes add: at a fixed duration, or on a faster
    // machine.
    const double added = measurement.added->value;
    if (is_significant(total) && total.value / added >= 0.5) return {total, classify_change(added)};
    const bool is_real_regression = added > 0 && measurement.unscaled_added >= added / 2;
    if (attribution.verdict != Verdict::kNoise && !is_real_regression)
      return {total, attribution.verdict};
  }
  if (!measurement.added) return {measurement.get_undetected_change(), Verdict::kNoise, true};
  return {*measurement.added, classify_change(is_added_real ? measurement.added->value : 0), true};
}

ComparisonSummary summarize_comparison(const ComparisonView& view) {
  constexpr std::size_t kWarningColumns = 400;
  ComparisonSummary summary{.inputs = format_inputs(view), .notes = list_notes(view)};
  for (const std::string& warning : view.warnings)
    summary.warnings.push_back(format_single_line(warning, kWarningColumns));
  if (!view.stacks.has_two_sides()) {
    summary.change =
        format_amount(view.total.after, view.get_unit()) + get_unit_suffix(view.get_unit());
    return summary;
  }
  const LeadingChange change = get_leading_change(view);
  summary.change = format_leading_change(view, change);
  summary.direction = change.direction;
  summary.totals = format_totals(view);
  set_conclusion(summary, view);
  return summary;
}

std::string format_view_change(const ComparisonView& view, ValuePair amounts) {
  if (view.has_cut && amounts.delta() != 0) {
    if (amounts.before == 0) return fmt::format("was {}", kBelowCut);
    if (amounts.after == 0) return fmt::format("now {}", kBelowCut);
  }
  return format_change(amounts);
}

std::string format_view_pair(const ComparisonView& view, ValuePair amounts) {
  const auto format_side = [&](double amount) {
    const bool is_below_cut = view.has_cut && amount == 0 && amounts.sum() > 0;
    return is_below_cut ? std::string(kBelowCut) : format_amount(amount, view.get_unit());
  };
  return format_side(amounts.before) + " → " + format_side(amounts.after);
}

std::string format_function_name(const ComparisonView& view, FrameId function) {
  return make_name_span(get_display_name(view.frame(function))).text;
}

std::string describe_added_cost(const Cause& cause) {
  Estimate magnitude = cause.added;
  if (cause.verdict == Verdict::kImprovement) magnitude.value = -magnitude.value;
  return (cause.verdict == Verdict::kImprovement ? "saves " : "adds ") +
         replace_all(format_interval(magnitude), "+", "");
}

std::string describe_cause(const ComparisonView& view, const Cause& cause) {
  return format_function_name(view, cause.function) + format_cause_figures(view, cause);
}

std::string_view get_name(ShiftKind kind) {
  constexpr std::array<std::string_view, 5> kNames{"renamed", "extracted", "inlined", "wrapped",
                                                   "moved"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::vector<TextSpan> describe_shift(const ComparisonView& view, const ShiftEntry& shift) {
  // Shortening would drop the part that differs, such as the namespace or the signature.
  const auto make_span = [&](std::string_view name, std::string_view other,
                             const char* fallback) -> TextSpan {
    if (name.empty()) return {fallback};
    const TextSpan span = make_name_span(name);
    return span.text == make_name_span(other).text
               ? TextSpan{format_single_line(name, 3 * kNameColumns), true}
               : span;
  };
  const TextSpan from = make_span(shift.from_name, shift.to_name, "Code");
  const TextSpan to = make_span(shift.to_name, shift.from_name,
                                shift.kind == ShiftKind::kExtracted ? "its callees" : "the root");
  constexpr std::array<const char*, 5> kVerbs{" was renamed to ", " had code extracted into ",
                                              " was inlined into ", " is now called through ",
                                              " moved to "};
  return {from,
          {kVerbs[static_cast<std::size_t>(shift.kind)]},
          to,
          {fmt::format(" ({} of the run)", format_share(shift.amount, view.total.after))}};
}

}  // namespace flamediff
