#include "flamediff/analysis/attribution.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace flamediff {
namespace {

bool sides_share_almost_nothing(const Statistics& statistics) {
  constexpr double kMaxSharedPart = 0.1;
  if (statistics.total.before <= 0 || statistics.total.after <= 0) return false;
  ValuePair shared;
  ValuePair all;
  for (const auto& [function, shift] :
       std::views::zip(statistics.functions, statistics.shift_flags)) {
    all += function.self;
    if ((function.total.before > 0 && function.total.after > 0) || shift.self_belongs_to_caller)
      shared += function.self;
  }
  // Unrelated programs still meet in malloc and the kernel, so both sides must be nearly disjoint.
  return shared.before < kMaxSharedPart * all.before && shared.after < kMaxSharedPart * all.after;
}

/// Whether `amounts` changed by more than the speed of one machine does between runs.
bool has_scaled(ValuePair amounts, ChangeModel model) {
  constexpr double kMinChange = 0.03;
  model.scale = 1;
  return std::abs(amounts.delta()) > kMinChange * amounts.before &&
         std::abs(model.get_z_score(amounts)) > 2;
}

/// The number of coincidences that an explanation needs. A rest that scaled counts as half of one.
double count_assumptions(const Explanation& explanation, const Statistics& statistics) {
  const ValuePair rest =
      compute_side_means(explanation.residual_runs, &RunAggregate::get_unfiltered_total);
  return static_cast<double>(explanation.causes.size()) +
         (has_scaled(rest, statistics.model) ? 0.5 : 0);
}

/// Shares cannot say whether one part grew or the other shrank, so the search runs for each
/// plausible scale of the unchanged code, and the simplest explanation is kept.
Explanation find_simplest_explanation(const IndexedProfile& stacks, const Statistics& statistics,
                                      StackSelector& selector) {
  const ChangeModel& model = statistics.model;
  const double first_scale = statistics.compares_shares ? model.scale : 1;
  if (statistics.is_exact) return select_exact_causes(stacks, statistics, first_scale);
  Explanation first = search_causes(stacks, statistics, selector, first_scale, kMaxCauses);
  // A slower machine hides no regression from raw amounts, but a faster one does.
  if (!model.is_scale_significant || (!statistics.compares_shares && model.scale > 1)) return first;
  Explanation second =
      search_causes(stacks, statistics, selector, statistics.compares_shares ? 1 : model.scale,
                    std::min(first.causes.size() + 1, kMaxCauses));
  return count_assumptions(second, statistics) < count_assumptions(first, statistics)
             ? std::move(second)
             : std::move(first);
}

/// Whether as few regressions would explain the data as the improvements do. Amounts decide that
/// if the rest kept its own.
bool is_baseline_ambiguous(const IndexedProfile& stacks, const Statistics& statistics,
                           StackSelector& selector, const Explanation& explanation,
                           ValuePair rest) {
  constexpr double kMinImprovedShare = 0.1;
  ValuePair improved;
  for (const Cause& cause : explanation.causes) {
    if (cause.verdict == Verdict::kImprovement) improved += cause.amounts;
  }
  if (improved.before < kMinImprovedShare * statistics.total.before || improved.after <= 0)
    return false;
  if (!statistics.compares_shares &&
      (statistics.is_exact || !has_scaled(rest, statistics.model) || rest.delta() < 0))
    return false;
  const double scale = improved.after / improved.before;
  const Explanation other =
      statistics.is_exact ? select_exact_causes(stacks, statistics, scale)
                          : search_causes(stacks, statistics, selector, scale,
                                          std::min(explanation.causes.size() + 1, kMaxCauses));
  return other.causes.size() <= explanation.causes.size() && other.causes.size() < kMaxCauses &&
         std::ranges::contains(other.causes, Verdict::kRegression, &Cause::verdict) &&
         !std::ranges::equal(other.causes, explanation.causes, {}, &Cause::function,
                             &Cause::function);
}

/// The change as the outputs display it.
double get_displayed_change(ValuePair amounts, const Statistics& statistics) {
  return ValuePair{amounts.before * statistics.before_scale, amounts.after}.delta();
}

std::vector<FunctionVerdict> classify_exact_functions(const Statistics& statistics) {
  std::vector<FunctionVerdict> functions;
  for (const auto& [amounts, shift] :
       std::views::zip(statistics.functions, statistics.shift_flags)) {
    const double self_change =
        shift.self_is_shifted ? 0 : get_displayed_change(amounts.self, statistics);
    const double total_change =
        shift.total_is_shifted ? 0 : get_displayed_change(amounts.total, statistics);
    functions.push_back(
        {{classify_change(self_change), classify_change(total_change)}, std::abs(self_change)});
  }
  return functions;
}

/// A significant figure keeps its verdict only if the causes' stacks hold much of its change.
/// Otherwise its share moved because others' did.
std::vector<FunctionVerdict> classify_sampled_functions(const Statistics& statistics,
                                                        const Explanation& explanation) {
  constexpr double kMinExplainedPart = 1.0 / 3;
  std::vector<FunctionVerdict> functions(statistics.functions.size());
  std::vector<ByScope<Verdict>> residual_verdicts(statistics.columns.size());
  for (const HypothesisTest& test : explanation.residual_tests)
    residual_verdicts[test.column][test.scope] = test.verdict;
  const bool reached_limit = explanation.causes.size() == kMaxCauses;
  for (const HypothesisTest& test : explanation.tests) {
    const FrameId id = statistics.columns.function_by_column[test.column];
    functions[id].score = std::max(functions[id].score, test.score);
    if (test.verdict == Verdict::kNoise) continue;
    const auto get_change = [&](std::span<const RunAggregate> runs) {
      const auto [before, after] = compute_side_means(runs, test.column, test.scope);
      return after - explanation.scale * before;
    };
    const bool is_explained =
        1 - get_change(explanation.residual_runs) / get_change(statistics.runs) >=
        kMinExplainedPart;
    if (is_explained ||
        (reached_limit && residual_verdicts[test.column][test.scope] == test.verdict))
      functions[id].verdicts[test.scope] = test.verdict;
  }
  for (const Cause& cause : explanation.causes)
    functions[cause.function].verdicts[cause.scope] = cause.verdict;
  return functions;
}

Outcome classify_without_cause(const Statistics& statistics, const Measurement& measurement,
                               Verdict total_verdict) {
  constexpr double kMinSamples = 100;
  constexpr double kLargeChange = 0.25;
  constexpr double kNoticeableChange = 0.05;
  if (total_verdict != Verdict::kNoise) return Outcome::kUnexplained;
  if (statistics.is_exact) return Outcome::kUnchanged;
  const double change = statistics.compares_shares ? 0 : std::abs(measurement.total_change.value);
  const bool is_beyond_sampling = is_significant(measurement.total_change);
  const bool has_any_change =
      std::ranges::any_of(statistics.functions, [&](const FunctionAmounts& function) {
        return get_displayed_change(function.total, statistics) != 0;
      });
  const bool has_few_samples =
      std::min(statistics.samples.before, statistics.samples.after) < kMinSamples;
  if ((has_few_samples && has_any_change) || (change > kLargeChange && !is_beyond_sampling))
    return Outcome::kTooFewSamples;
  return is_beyond_sampling && change > kNoticeableChange ? Outcome::kDrifted : Outcome::kUnchanged;
}

/// The total's verdict also follows the causes, if they explain half of its change.
Verdict classify_total(const Statistics& statistics, const Attribution& attribution) {
  const Measurement& measurement = attribution.measurement;
  const double change = get_displayed_change(statistics.total, statistics);
  if (statistics.is_exact)
    return classify_change(std::abs(change) >= kMinExactShare * statistics.before_scale *
                                                   statistics.total.before
                               ? change
                               : 0);
  if (!statistics.compares_shares && is_significant(measurement.conservative_total_change))
    return classify_change(change);
  double caused = 0;
  for (const Cause& cause : attribution.causes)
    caused += get_displayed_change(cause.amounts, statistics);
  const bool is_explained =
      change != 0 && caused / change >= 0.5 &&
      (statistics.compares_shares || is_significant(measurement.total_change));
  return classify_change(is_explained ? change : 0);
}

}  // namespace

bool is_significant(Estimate estimate) {
  const Interval interval = compute_confidence_interval(estimate);
  return interval.low > 0 || interval.high < 0;
}

Attribution attribute_changes(const IndexedProfile& stacks, const Statistics& statistics) {
  Attribution attribution;
  attribution.cause_by_stack = CauseByStack(stacks.size());
  if (statistics.unfiltered_total.before <= 0 || statistics.unfiltered_total.after <= 0) {
    if (stacks.has_two_sides()) attribution.outcome = Outcome::kEmptySide;
    for (const FunctionAmounts& function : statistics.functions)
      attribution.functions.push_back({.score = function.self.sum()});
    return attribution;
  }
  StackSelector selector(stacks);
  Explanation explanation = find_simplest_explanation(stacks, statistics, selector);
  attribution.measurement = measure_change(statistics, explanation);
  attribution.has_ambiguous_baseline = is_baseline_ambiguous(
      stacks, statistics, selector, explanation, attribution.measurement.unchanged_amounts);
  attribution.functions = statistics.is_exact ? classify_exact_functions(statistics)
                                              : classify_sampled_functions(statistics, explanation);
  attribution.cause_by_stack = std::move(explanation.cause_by_stack);
  attribution.causes = std::move(explanation.causes);
  for (auto [cause, added] :
       std::views::zip(attribution.causes, attribution.measurement.added_by_cause))
    cause.added = added;
  attribution.verdict = classify_total(statistics, attribution);
  attribution.outcome =
      attribution.causes.empty()
          ? classify_without_cause(statistics, attribution.measurement, attribution.verdict)
          : Outcome::kCaused;
  if (sides_share_almost_nothing(statistics)) attribution.outcome = Outcome::kUnrelated;
  return attribution;
}

}  // namespace flamediff
