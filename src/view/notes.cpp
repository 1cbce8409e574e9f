#include "flamediff/view/notes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "flamediff/base/text.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

std::string format_amounts(const ComparisonView& view, ValuePair amounts) {
  return (view.stacks.has_two_sides() ? format_pair(amounts, view.get_unit())
                                      : format_amount(amounts.after, view.get_unit())) +
         get_unit_suffix(view.get_unit());
}

void append_method_notes(std::vector<std::string>& notes, const ComparisonView& view) {
  const IndexedProfile& stacks = view.stacks;
  const Statistics& statistics = view.comparison.statistics;
  const Attribution& attribution = view.comparison.attribution;
  const bool has_sampled_causes = attribution.outcome == Outcome::kCaused && !view.is_exact;
  if (stacks.before_runs + stacks.after_runs > 2) {
    notes.push_back(
        fmt::format("Figures are means of {} and {} runs, whose spread counts as noise.",
                    stacks.before_runs, stacks.after_runs));
  } else if (has_sampled_causes) {
    notes.emplace_back("With one run a side, a cause is beyond sampling noise only.");
  }
  const ValuePair rest = attribution.measurement.unchanged_amounts;
  if (has_sampled_causes && !statistics.compares_shares && rest.before > 0 &&
      std::abs(rest.delta()) > 0.1 * rest.before) {
    notes.push_back(
        fmt::format("All the rest moved alike, by {}, as with another machine or length of run. "
                    "The causes are measured against it.",
                    format_change(rest)));
  }
  if (attribution.has_ambiguous_baseline)
    notes.emplace_back(
        "The shares fit the opposite reading as well: that the improved functions are unchanged, "
        "and the rest got slower.");
  if (statistics.before_scale != 1 && view.comparison.had_one_unit) {
    notes.push_back(fmt::format("Before is scaled from {}{}.",
                                format_amount(statistics.total.before, view.get_unit()),
                                get_unit_suffix(view.get_unit())));
  }
  if (view.options.common_only)
    notes.push_back(fmt::format("Only stacks that both sides have are shown: {}.",
                                format_amounts(view, sum_amounts(view.amounts))));
}

void append_role_notes(std::vector<std::string>& notes, const ComparisonView& view) {
  const RoleSummary& roles = view.comparison.roles;
  const auto format_names = [&](const RoleAmount& role) {
    constexpr std::size_t kMaxNames = 3;
    std::vector<std::string> names;
    names.reserve(role.functions.size());
    for (const FrameId id : role.functions) names.push_back(format_function_name(view, id));
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    if (names.size() > kMaxNames) {
      names.resize(kMaxNames);
      names.emplace_back("…");
    }
    return fmt::format("{}", fmt::join(names, ", "));
  };
  if (roles.idle.amounts.sum() > 0) {
    notes.push_back(fmt::format("Idle time in {} is excluded: {}; --include-idle keeps it.",
                                format_names(roles.idle),
                                format_amounts(view, roles.idle.amounts)));
  }
  if (roles.transparent.amounts.sum() > 0) {
    notes.push_back(fmt::format("The cost of {} counts in its callers: {}.",
                                format_names(roles.transparent),
                                format_amounts(view, roles.transparent.amounts)));
  }
  if (roles.truncated.sum() > 0) {
    notes.push_back(fmt::format("Stacks at the profiler's depth limit have unknown callers: {}.",
                                format_amounts(view, roles.truncated)));
  }
  if (view.stacks.profile.has_estimated_paths)
    notes.emplace_back(
        "Self costs are measured; call paths and totals are estimated from caller-callee totals.");
}

std::string describe_weight(const WeightDecision& decision, bool is_exact) {
  const std::string weight = format_number(decision.weight);
  if (decision.source != WeightDecision::Source::kInferred) {
    if (is_exact) return "Counts are exact, so every difference is real.";
    if (decision.source == WeightDecision::Source::kGiven)
      return fmt::format("One sample weighs {}, as given.", weight);
    return "The number of samples is as the files state it.";
  }
  if (is_exact)
    return "Counts have fractions, so they are taken as exact and every difference is real; "
           "--sample-weight N says that they were sampled.";
  if (decision.implies_different_units)
    return "One side's counts look like periods and the other's like samples; compare shares with "
           "-n.";
  if (decision.weight == 1)
    return "Each count is taken as one sample; use --exact or --sample-weight N if it is not.";
  return fmt::format(
      "One sample is taken to weigh {}, judging by the counts; --sample-weight N or --exact "
      "overrides that.",
      weight);
}

}  // namespace

std::vector<std::string> list_notes(const ComparisonView& view) {
  constexpr std::size_t kNoteColumns = 400;
  std::vector<std::string> notes = view.options.notes;
  append_method_notes(notes, view);
  append_role_notes(notes, view);
  notes.append_range(view.stacks.profile.notes);
  if (view.stacks.has_two_sides())
    notes.push_back(describe_weight(view.comparison.weights, view.is_exact));
  for (std::string& note : notes) note = format_single_line(note, kNoteColumns);
  return notes;
}

}  // namespace flamediff
