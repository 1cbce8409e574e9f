#include "flamediff/view/comparison_view.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <tuple>

#include "flamediff/view/short_name.h"

namespace flamediff {
namespace {

bool has_changed_by(ValuePair amounts, double percent) {
  return amounts.delta() != 0 && 100 * std::abs(amounts.delta()) >= percent * amounts.before;
}

FlatArray<ValuePair> compute_displayed_amounts(const ComparisonView& view) {
  FlatArray<ValuePair> displayed(view.stacks.size());
  for (StackId stack = 0; stack < view.stacks.size(); ++stack) {
    const auto [before, after] = view.stacks.amounts[stack];
    if (view.options.common_only && (before <= 0 || after <= 0)) continue;
    displayed[stack] = {before * view.comparison.statistics.before_scale, after};
  }
  return displayed;
}

std::vector<FunctionChange> join_verdicts(std::span<const FunctionAmounts> amounts,
                                          double before_scale,
                                          std::span<const FunctionVerdict> verdicts) {
  std::vector<FunctionChange> functions(amounts.size());
  for (FrameId id = 0; id < amounts.size(); ++id) {
    for (const Scope scope : {Scope::kSelf, Scope::kTotal}) {
      functions[id][scope] = {{amounts[id][scope].before * before_scale, amounts[id][scope].after},
                              verdicts[id].verdicts[scope]};
    }
    functions[id].score = verdicts[id].score;
  }
  return functions;
}

/// The functions' amounts in the displayed stacks. A verdict that those contradict is dropped.
std::vector<FunctionChange> compute_common_functions(const ComparisonView& view) {
  std::vector<FunctionChange> functions = join_verdicts(
      view.call_graph.get()->get_function_amounts(), 1, view.comparison.attribution.functions);
  for (FunctionChange& function : functions) {
    for (Change* change : {&function.self, &function.total}) {
      const Verdict displayed = classify_change(change->amounts.delta());
      change->verdict =
          (view.is_exact && change->verdict != Verdict::kNoise) || displayed == change->verdict
              ? displayed
              : Verdict::kNoise;
    }
  }
  return functions;
}

/// The causes with their amounts in the displayed stacks. `--common` may hide some.
std::vector<Cause> list_displayed_causes(const ComparisonView& view) {
  const Attribution& attribution = view.comparison.attribution;
  std::vector<Cause> causes = attribution.causes;
  for (Cause& cause : causes) cause.amounts.before *= view.comparison.statistics.before_scale;
  if (!view.options.common_only) return causes;
  std::vector<std::vector<StackId>> stacks_by_cause(causes.size() + 1);
  for (StackId stack = 0; stack < view.stacks.size(); ++stack) {
    if (view.amounts[stack].sum() > 0)
      stacks_by_cause[attribution.cause_by_stack[stack]].push_back(stack);
  }
  for (std::size_t index = 0; index < causes.size(); ++index) {
    causes[index] = trace_cause(std::move(causes[index]), view.stacks, view.amounts, 1,
                                stacks_by_cause[index + 1]);
  }
  std::erase_if(causes, [](const Cause& cause) {
    return classify_change(cause.amounts.delta()) != cause.verdict;
  });
  return causes;
}

std::vector<ShiftEntry> list_shifts(const ComparisonView& view) {
  std::vector<ShiftEntry> entries;
  const auto get_frame = [&](FrameId id) { return id == kNoFrame ? Frame{} : view.frame(id); };
  for (const CostShift& shift : view.comparison.shifts) {
    const Frame from = get_frame(shift.from);
    const Frame to = get_frame(shift.to);
    const bool names_differ = from.name != to.name;
    entries.push_back(
        {shift.kind, from.text, to.text, names_differ ? get_display_name(from) : from.text,
         names_differ ? get_display_name(to) : to.text, shift.function, shift.amount});
  }
  for (const RenamedFile& file : view.stacks.profile.renamed_files) {
    if (file.functions.empty()) continue;
    const auto get_total = [&](FrameId id) { return view.functions[id].total.amounts.after; };
    const FrameId largest = std::ranges::max(file.functions, {}, get_total);
    double self_amount = 0;
    for (const FrameId id : file.functions) self_amount += view.functions[id].self.amounts.after;
    entries.push_back({ShiftKind::kRenamed, file.before, file.after, file.before, file.after,
                       largest, std::max(self_amount, get_total(largest))});
  }
  std::ranges::stable_sort(entries, std::greater(), [](const ShiftEntry& entry) {
    return static_cast<float>(entry.amount);
  });
  return entries;
}

/// The outermost caller whose own change is mostly the cause's: often the edited function.
FrameId find_attributed_caller(const Cause& cause, const ComparisonView& view) {
  for (const FrameId frame : cause.path) {
    if (frame == cause.function) break;
    const Change& caller = view.functions[frame].total;
    if (caller.verdict == cause.verdict && caller.amounts.sum() < 0.5 * view.total.sum() &&
        caller.amounts.sum() < 2 * cause.amounts.sum() &&
        std::abs(caller.amounts.delta()) >= 0.9 * std::abs(cause.amounts.delta())) {
      return frame;
    }
  }
  return kNoFrame;
}

// If a frame's total changed by some percent, so did one of the stacks through it. So a subtree
// has a frame that changed only if it has such a stack.
FlatArray<StackMark> mark_stacks(const ComparisonView& view) {
  FlatArray<StackMark> marks(view.stacks.size());
  if (!view.stacks.has_two_sides()) return marks;
  const Attribution& attribution = view.comparison.attribution;
  const double percent = view.options.elide_percent.value_or(0);
  for (StackId stack = 0; stack < view.stacks.size(); ++stack) {
    const std::size_t owner = attribution.cause_by_stack[stack];
    const Cause* const cause = owner != 0 ? &attribution.causes[owner - 1] : nullptr;
    if (cause != nullptr && !view.is_exact) marks[stack].cause = cause->verdict;
    if (cause == nullptr && !view.shows_plain_change) continue;
    const ValuePair amounts = view.amounts[stack];
    const bool is_real =
        view.shows_plain_change || (classify_change(amounts.delta()) == cause->verdict &&
                                    has_changed_by(cause->amounts, percent));
    marks[stack].has_changed = is_real && has_changed_by(amounts, percent);
  }
  for (const Cause& cause : view.causes) marks[cause.representative_stack].is_representative = true;
  return marks;
}

}  // namespace

ComparisonView build_view(Comparison comparison, const ViewOptions& options) {
  ComparisonView view(std::make_shared<const Comparison>(std::move(comparison)));
  const Statistics& statistics = view.comparison.statistics;
  const Attribution& attribution = view.comparison.attribution;
  view.options = options;
  view.options.common_only = options.common_only && view.stacks.has_two_sides();
  view.total = {statistics.total.before * statistics.before_scale, statistics.total.after};
  if (view.total.delta() == 0) view.total.before = view.total.after;
  view.is_exact = statistics.is_exact;
  view.has_cut = statistics.has_cut;
  view.shows_plain_change = view.is_exact || attribution.outcome == Outcome::kUnexplained ||
                            attribution.outcome == Outcome::kTooFewSamples ||
                            attribution.outcome == Outcome::kEmptySide;
  const bool replaces_amounts = view.options.common_only || statistics.before_scale != 1;
  if (replaces_amounts) view.replace_amounts(compute_displayed_amounts(view));
  view.call_graph = std::async(
      std::launch::deferred, [&stacks = view.stacks, amounts = view.amounts,
                              existing = replaces_amounts ? nullptr : view.comparison.call_graph] {
        return existing ? existing : std::make_shared<const CallGraph>(stacks, amounts);
      });
  view.functions =
      view.options.common_only
          ? compute_common_functions(view)
          : join_verdicts(statistics.functions, statistics.before_scale, attribution.functions);
  view.causes = list_displayed_causes(view);
  view.shifts = list_shifts(view);
  view.warnings = view.stacks.profile.warnings;
  for (Cause& cause : view.causes) cause.attributed_caller = find_attributed_caller(cause, view);
  view.marks = mark_stacks(view);
  std::ranges::stable_sort(view.causes, std::greater(), [](const Cause& cause) {
    return static_cast<float>(std::abs(cause.added.value));
  });
  return view;
}

std::vector<FrameId> rank_functions(const ComparisonView& view, std::size_t max_count) {
  struct Rank {
    std::size_t cause;
    bool is_noise;
    float score;  // Rounded, so that the order of summing fractions decides nothing.
    float change;
    float size;
    FrameId function;

    [[nodiscard]] auto get_key() const {
      return std::tuple(cause, is_noise, -score, -change, -size);
    }
  };
  std::vector<Rank> ranks;
  for (FrameId id = 0; id < view.functions.size(); ++id) {
    const FunctionChange& function = view.functions[id];
    if (function.total.amounts.sum() <= 0) continue;
    const auto cause = std::ranges::find(view.causes, id, &Cause::function) - view.causes.begin();
    ranks.push_back(
        {static_cast<std::size_t>(cause),
         function.self.verdict == Verdict::kNoise && function.total.verdict == Verdict::kNoise,
         static_cast<float>(function.score),
         static_cast<float>(std::abs(function.total.amounts.delta())),
         static_cast<float>(function.total.amounts.sum()), id});
  }
  const auto is_earlier = [&](const Rank& a, const Rank& b) {
    if (const auto order = a.get_key() <=> b.get_key(); std::is_neq(order))
      return std::is_lt(order);
    return view.frame(a.function).text < view.frame(b.function).text;
  };
  if (ranks.size() > max_count) {
    std::ranges::nth_element(ranks, ranks.begin() + static_cast<std::ptrdiff_t>(max_count),
                             is_earlier);
    ranks.resize(max_count);
  }
  std::ranges::sort(ranks, is_earlier);
  std::vector<FrameId> functions;
  functions.reserve(ranks.size());
  for (const Rank& rank : ranks) functions.push_back(rank.function);
  return functions;
}

}  // namespace flamediff
