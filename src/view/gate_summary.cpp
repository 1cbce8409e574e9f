#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

/// What more to record.
std::string describe_remedy(const ComparisonView& view, const GateResult& gate) {
  constexpr double kMinRunsForSpread = 3;
  constexpr double kMaxFactor = 1e9;
  if (gate.required_sample_factor == 0)
    return "give a limit above 0, or use --exact if the counts are not sampled";
  const double run_count = std::min(view.stacks.before_runs, view.stacks.after_runs);
  const double required_runs =
      std::max({std::ceil(run_count * std::min(gate.required_sample_factor, kMaxFactor)),
                run_count + 1, kMinRunsForSpread});
  if (view.is_exact)
    return fmt::format("about {} runs a side would decide", format_number(required_runs));
  const ValuePair samples = view.comparison.statistics.samples;
  const double samples_per_run = std::max(1.0, std::min(samples.before / view.stacks.before_runs,
                                                        samples.after / view.stacks.after_runs));
  return fmt::format("about {} such runs a side ({} samples) would decide",
                     format_number(required_runs),
                     format_number(std::round(required_runs * samples_per_run)));
}

std::string describe_largest_regression(const ComparisonView& view) {
  const std::vector<Cause>& causes = view.comparison.attribution.causes;
  const auto largest =
      std::ranges::max_element(causes, {}, [](const Cause& cause) { return cause.added.value; });
  if (largest == causes.end())
    return view.comparison.statistics.compares_shares ? ""
                                                      : "; if the runs differ in length, use -n";
  return largest->verdict == Verdict::kRegression ? "; " + describe_cause(view, *largest) : "";
}

}  // namespace

std::string_view get_name(GateStatus status) {
  if (status == GateStatus::kPass) return "pass";
  return status == GateStatus::kFail ? "fail" : "blind";
}

std::string describe_gate_reason(const ComparisonView& view) {
  const GateResult gate = view.comparison.gate.value_or(GateResult{});
  const std::string limit = format_plain_number(gate.limit_percent) + "%";
  const std::string change = format_interval(gate.added);
  const std::string bound = format_signed_percent(gate.upper_bound);
  switch (gate.reason) {
    case GateReason::kCausesAboveLimit:
      return fmt::format("the causes change the run by {}, above the limit of {}{}", change, limit,
                         describe_largest_regression(view));
    case GateReason::kTotalAboveLimit:
      return fmt::format("the total changed by {}, beyond noise and above the limit of {}{}",
                         change, limit, describe_largest_regression(view));
    case GateReason::kTooNoisy:
      return fmt::format(
          "the change is {}, and these recordings only rule out more than {}, against a limit of "
          "{}; {}",
          change, bound, limit, describe_remedy(view, gate));
    case GateReason::kEmptySide:
      return "one side has no work in it; check that its recording ran";
    case GateReason::kIncompleteInput:
      return "an input is cut off or partly unparsed, so its totals are not whole; record or copy "
             "it again";
    case GateReason::kDifferentUnits:
      return "one side's counts look like periods and the other's like samples; convert both in "
             "one way, use -n, or give --sample-weight";
    case GateReason::kGuessedWeight:
      return fmt::format(
          "the result depends on whether one sample weighs {} or {}, which the files do not say; "
          "give --sample-weight N or --exact",
          view.is_exact ? "nothing (exact counts)" : format_number(view.comparison.weights.weight),
          format_number(view.comparison.weights.alternative.value_or(1)));
    case GateReason::kUnrelatedSides:
      return "the two sides share almost nothing; record the same program on both, or match "
             "renamed functions with --rename";
    case GateReason::kAmbiguousBaseline:
      return "the recordings fit one part getting slower as well as the rest getting faster; "
             "record a fixed amount of work on one machine, as flamediff run does, and compare "
             "without -n";
    case GateReason::kWithinLimit:
      break;
  }
  const std::string within = fmt::format("the change is {}, within the limit of {}", change, limit);
  return gate.upper_bound > std::max(gate.added.value, 0.0)
             ? fmt::format("{}, and more than {} is ruled out", within, bound)
             : within;
}

std::string describe_gate(const ComparisonView& view) {
  const GateStatus status = view.comparison.gate.value_or(GateResult{}).status;
  const std::string_view state = status == GateStatus::kPass   ? "passed"
                                 : status == GateStatus::kFail ? "failed"
                                                               : "is blind";
  return fmt::format("Gate {}: {}.", state, describe_gate_reason(view));
}

}  // namespace flamediff
