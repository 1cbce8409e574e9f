#include "flamediff/analysis/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "flamediff/analysis/renames.h"
#include "flamediff/analysis/run_checks.h"
#include "flamediff/analysis/units.h"
#include "flamediff/match/match.h"
#include "flamediff/match/merge.h"

namespace flamediff {
namespace {

/// One profile with every run, in one unit, whose frames are the matched functions.
Profile merge_inputs(std::vector<Profile> profiles, const CompareOptions& options) {
  if (profiles.front().format != profiles.back().format) {
    profiles.back().notes.push_back(fmt::format(
        "The sides are in two formats ({}, {}), which may name one function differently.",
        profiles.front().format, profiles.back().format));
  }
  FrameMapping mapping = match_frames(profiles, {.raw_names = options.raw_names});
  Profile merged = merge_profiles(std::move(profiles), std::move(mapping));
  std::ranges::stable_sort(merged.runs, {},
                           [](const Run& run) { return std::pair(run.side, run.pair_index); });
  return merged;
}

/// The indexed stacks, with renamed functions joined and the other shifts flagged.
struct ShiftedProfile {
  IndexedProfile stacks;
  std::shared_ptr<const CallGraph> call_graph;
  std::vector<CostShift> shifts;
  FunctionFacts facts;
};

ShiftedProfile index_and_find_shifts(Profile profile, bool joins_renames) {
  ShiftedProfile result{IndexedProfile(std::move(profile))};
  const IndexedProfile& stacks = result.stacks;
  result.call_graph = std::make_shared<const CallGraph>(stacks, stacks.amounts);
  const std::span<const FunctionAmounts> functions = result.call_graph->get_function_amounts();
  result.facts.amounts = functions;
  result.facts.shift_flags.resize(functions.size());
  if (!stacks.has_two_sides()) return result;
  const ChangeModel& model = result.facts.model = fit_change_model(stacks, functions);
  if (stacks.profile.omits_callers) return result;  // A flat report has no callers to compare.

  if (std::vector<CostShift> renames =
          joins_renames ? find_renames(stacks.profile, *result.call_graph, functions, model)
                        : std::vector<CostShift>();
      !renames.empty()) {
    Profile renamed = std::move(result.stacks.profile);
    apply_renames(renamed, renames);
    result = index_and_find_shifts(std::move(renamed), false);
    result.shifts.append_range(renames);
    return result;
  }
  ShiftAnalysis analysis = find_cost_shifts(*result.call_graph, functions, model);
  result.shifts = std::move(analysis.shifts);
  result.facts.shift_flags = std::move(analysis.flags);
  return result;
}

/// The gate's status if every sample had the other plausible weight.
GateStatus evaluate_with_weight(IndexedProfile& stacks, const CallGraph& call_graph,
                                FunctionFacts facts, const RoleSummary& roles,
                                const CompareOptions& options, double weight) {
  std::vector<SamplingModel> inferred_models;
  inferred_models.reserve(stacks.profile.runs.size());
  for (Run& run : stacks.profile.runs)
    inferred_models.push_back(std::exchange(run.sampling, make_sampling_model(weight)));
  facts.model = fit_change_model(stacks, facts.amounts);
  if (!stacks.profile.omits_callers)
    facts.shift_flags = find_cost_shifts(call_graph, facts.amounts, facts.model).flags;
  const Statistics statistics =
      compute_statistics(stacks, std::move(facts), roles, options.normalize);
  const GateResult result = evaluate_gate(statistics, attribute_changes(stacks, statistics),
                                          options.gate.value_or(GateOptions{}));
  for (auto [run, model] : std::views::zip(stacks.profile.runs, inferred_models))
    run.sampling = model;
  return result.status;
}

/// Why no verdict on this input can be trusted, if it cannot.
std::optional<GateReason> find_input_fault(const Comparison& comparison,
                                           std::optional<GateStatus> alternative_status,
                                           GateStatus status) {
  if (comparison.stacks.profile.is_incomplete) return GateReason::kIncompleteInput;
  if (comparison.weights.implies_different_units && !comparison.statistics.compares_shares)
    return GateReason::kDifferentUnits;
  if (alternative_status && *alternative_status != status) return GateReason::kGuessedWeight;
  return std::nullopt;
}

}  // namespace

Comparison compare_profiles(std::vector<Profile> profiles, const CompareOptions& options) {
  check_profiles(profiles);
  for (Profile& profile : profiles) {
    for (Run& run : profile.runs) {
      run.source = profile.source;
      if (options.sample_weight) run.sampling = make_sampling_model(*options.sample_weight);
    }
  }
  unify_units(profiles, {.compares_shares = options.normalize,
                         .prefers_counts = options.prefers_counts || options.count_name});
  const bool had_one_unit = profiles.front().unit == profiles.back().unit;
  Profile merged = merge_inputs(std::move(profiles), options);
  WeightDecision weights = resolve_sample_weights(merged);
  if (options.sample_weight) weights = {WeightDecision::Source::kGiven, *options.sample_weight};
  if (merged.unit == Unit{} && merged.runs.back().get_sample_weight() != 1 &&
      options.sample_weight != 0)
    merged.unit = get_unnamed_unit();
  if (options.count_name) merged.unit = {*options.count_name};
  remove_duplicate_runs(merged);
  RoleSummary roles = normalize_stacks(
      merged, {.keeps_idle = options.includes_idle, .keeps_transparent = options.raw_names});
  std::vector<bool> is_focus_match = filter_stacks(merged, options.filters);

  auto [stacks, call_graph, shifts, facts] =
      index_and_find_shifts(std::move(merged), !options.raw_names);
  // Callers that appear where stacks were cut off are unknown on the other side, not new.
  std::erase_if(shifts, [&](const CostShift& shift) {
    const bool adds_callers = shift.kind == ShiftKind::kWrapped ||
                              (shift.kind == ShiftKind::kInlined && shift.to == kNoFrame);
    return adds_callers && shift.amount < 2 * roles.truncated.sum();
  });
  std::ranges::sort(shifts, {}, [&](const CostShift& shift) {
    return std::pair(-static_cast<float>(shift.amount), stacks.frame(shift.function).text);
  });
  facts.is_focus_match = std::move(is_focus_match);
  const bool has_gate = options.gate && stacks.has_two_sides();
  std::optional<GateStatus> alternative_status;
  if (has_gate && weights.alternative)
    alternative_status =
        evaluate_with_weight(stacks, *call_graph, facts, roles, options, *weights.alternative);
  Statistics statistics = compute_statistics(stacks, std::move(facts), roles, options.normalize);
  Attribution attribution = attribute_changes(stacks, statistics);

  Comparison comparison{std::move(stacks),      std::move(call_graph), weights,
                        std::move(roles),       std::move(shifts),     std::move(statistics),
                        std::move(attribution), std::nullopt,          had_one_unit};
  if (!has_gate) return comparison;
  GateResult gate = evaluate_gate(comparison.statistics, comparison.attribution, *options.gate);
  if (const std::optional<GateReason> fault =
          find_input_fault(comparison, alternative_status, gate.status)) {
    gate.status = GateStatus::kInconclusive;
    gate.reason = *fault;
  }
  comparison.gate = gate;
  return comparison;
}

}  // namespace flamediff
