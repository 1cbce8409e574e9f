#include "flamediff/analysis/cause_search.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "flamediff/base/parallel.h"

namespace flamediff {
namespace {

/// A function that scores less over all stacks is no cause, so it is not tested again.
constexpr double kMinOwnScore = 1;

class CauseSearch {
 public:
  CauseSearch(const IndexedProfile& stacks, const Statistics& statistics, StackSelector& selector,
              double scale)
      : stacks_(&stacks),
        statistics_(&statistics),
        selector_(&selector),
        result_(stacks, statistics, scale),
        own_scores_(statistics.columns.size()) {
    result_.tests = run_tests(statistics, statistics.runs, plan_tests(statistics),
                              {.scale = scale, .scores_all = true});
    std::ranges::copy_if(result_.tests, std::back_inserter(result_.residual_tests),
                         [](const HypothesisTest& test) { return test.score >= kMinOwnScore; });
    omitted_count_ = result_.tests.size() - result_.residual_tests.size();
    for (const HypothesisTest& test : result_.tests)
      own_scores_[test.column][test.scope] = std::copysign(test.score, test.share_z);
  }

  Explanation run(std::size_t max_causes) && {
    // Rejected candidates take iterations too.
    for (std::size_t iteration = 0;
         iteration < 3 * kMaxCauses && result_.causes.size() < max_causes; ++iteration) {
      const std::optional<HypothesisTest> test = find_best_test();
      if (!test) break;
      if (try_cause(*test))
        result_.residual_tests =
            run_tests(*statistics_, result_.residual_runs, result_.residual_tests,
                      {.scale = result_.scale, .omitted_count = omitted_count_});
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] FrameId get_function(ColumnId column) const {
    return statistics_->columns.function_by_column[column];
  }

  /// A change in what earlier causes left of a function is no cause unless the function's own
  /// figure moved that way too: otherwise only its callers changed.
  [[nodiscard]] bool is_eligible(const HypothesisTest& test) const {
    if (test.verdict == Verdict::kNoise ||
        std::copysign(1, test.share_z) * own_scores_[test.column][test.scope] < kMinOwnScore)
      return false;
    const auto earlier =
        std::ranges::find(result_.causes, get_function(test.column), &Cause::function);
    return earlier == result_.causes.end() || earlier->verdict == test.verdict;
  }

  [[nodiscard]] std::optional<HypothesisTest> find_best_test() const {
    // A thread comes after every function. Rounded, so that the order of summation decides nothing.
    const auto get_rank = [&](const HypothesisTest& test) {
      return std::tuple(bool{statistics_->traits[test.column].is_thread},
                        -static_cast<float>(test.score), test.scope,
                        stacks_->frame(get_function(test.column)).text);
    };
    std::optional<HypothesisTest> best;
    for (const HypothesisTest& test : result_.residual_tests) {
      const bool is_outscored = best && !statistics_->traits[best->column].is_thread &&
                                static_cast<float>(test.score) < static_cast<float>(best->score);
      if (!is_outscored && is_eligible(test) && (!best || get_rank(test) < get_rank(*best)))
        best = test;
    }
    return best;
  }

  /// The outermost new or removed function on the path is what was added or deleted, if it is
  /// as large as the change. Otherwise, of a chain of functions with the same amounts, the
  /// innermost does the work.
  [[nodiscard]] FrameId choose_function_on_path(const Cause& cause, ColumnId column) const {
    const ValuePair amounts = compute_side_means(result_.residual_runs, column, cause.scope);
    const Side absent_side = cause.verdict == Verdict::kRegression ? Side::kBefore : Side::kAfter;
    FrameId best = cause.function;
    // The callers of a focus match look one-sided only because their other stacks were dropped.
    bool is_in_focus = statistics_->unfiltered_total.sum() == statistics_->total.sum();
    for (const FrameId frame : stacks_->profile.tree.get_path(
             stacks_->get_leaf_segment(cause.representative_stack).last_node)) {
      const ColumnId other_column = statistics_->columns.column_by_function[frame];
      const ColumnTraits traits = statistics_->traits[other_column];
      is_in_focus = is_in_focus || traits.is_focus_match;
      const bool agrees = frame == cause.function ||
                          classify_change(own_scores_[other_column].total) == cause.verdict;
      if (!is_in_focus || !agrees || traits.is_thread ||
          std::ranges::contains(result_.causes, frame, &Cause::function))
        continue;
      const ValuePair other =
          compute_side_means(result_.residual_runs, other_column, Scope::kTotal);
      const bool is_one_sided =
          statistics_->functions[frame].total[absent_side] <= 0 && !statistics_->has_cut;
      if (is_one_sided && other.sum() >= std::abs(amounts.delta()) * (1 - 1e-9)) return frame;
      const bool is_equal = ValuePair{other.before, amounts.before}.delta() == 0 &&
                            ValuePair{other.after, amounts.after}.delta() == 0;
      if (is_equal && cause.scope == Scope::kTotal) best = frame;
    }
    return best;
  }

  /// Whether the self costs of the stacks' leaves changed with them. A caller that is missing
  /// from truncated stacks changes its total with no such support, by up to their amount.
  [[nodiscard]] bool is_supported_by_leaves(std::span<const StackId> selected) const {
    std::vector<double> changes(statistics_->columns.size());
    for (const StackId stack : selected)
      changes[statistics_->columns.self_column_by_stack[stack]] +=
          statistics_->model.get_change(stacks_->amounts[stack]);
    double change = 0;
    double supported_change = 0;
    for (ColumnId column = 0; column < changes.size(); ++column) {
      if (changes[column] == 0) continue;
      change += changes[column];
      supported_change += statistics_->model.get_change(
          compute_side_means(result_.residual_runs, column, Scope::kSelf));
    }
    return std::abs(change) > 2 * statistics_->truncated_amount || supported_change / change >= 0.5;
  }

  bool try_cause(const HypothesisTest& test) {
    Cause cause{get_function(test.column), test.scope, test.verdict};
    std::vector<StackId> selected =
        test.scope == Scope::kSelf
            ? result_.select_self_stacks(*statistics_, test.column)
            : selector_->select_stacks(cause.function, result_.cause_by_stack);
    if (statistics_->truncated_amount > 0 && !is_supported_by_leaves(selected)) {
      std::erase_if(result_.residual_tests, [&](const HypothesisTest& other) {
        return other.column == test.column && other.scope == test.scope;
      });
      return false;
    }
    cause = trace_cause(std::move(cause), *stacks_, stacks_->amounts, result_.scale, selected);
    if (const FrameId chosen = choose_function_on_path(cause, test.column);
        chosen != cause.function) {
      selected = selector_->select_stacks(chosen, result_.cause_by_stack);
      cause = trace_cause({chosen, Scope::kTotal, test.verdict}, *stacks_, stacks_->amounts,
                          result_.scale, selected);
    }
    result_.add_cause(*stacks_, *statistics_, std::move(cause), selected);
    return true;
  }

  const IndexedProfile* stacks_;
  const Statistics* statistics_;
  StackSelector* selector_;
  Explanation result_;
  /// Signed scores over all stacks.
  std::vector<ByScope<double>> own_scores_;
  std::size_t omitted_count_ = 0;
};

}  // namespace

std::vector<StackId> Explanation::select_self_stacks(const Statistics& statistics,
                                                     ColumnId column) const {
  std::vector<StackId> selected;
  for (StackId stack = 0; stack < cause_by_stack.size(); ++stack) {
    if (statistics.columns.self_column_by_stack[stack] == column && cause_by_stack[stack] == 0)
      selected.push_back(stack);
  }
  return selected;
}

void Explanation::add_cause(const IndexedProfile& stacks, const Statistics& statistics, Cause cause,
                            std::span<const StackId> selected) {
  const auto index = static_cast<std::size_t>(
      std::ranges::find(causes, cause.function, &Cause::function) - causes.begin());
  if (index == causes.size()) {
    causes.push_back(std::move(cause));
    cause_amounts.emplace_back(residual_runs.size());
  } else {
    cause.amounts += causes[index].amounts;
    causes[index] = std::move(cause);
  }
  for (const StackId stack : selected) cause_by_stack[stack] = static_cast<std::uint8_t>(index + 1);
  constexpr std::size_t kStepsPerStack = 20;
  parallel_for_if_large(selected.size() * kStepsPerStack, residual_runs.size(),
                        [&](std::size_t run_index) {
                          RunAggregate& run = residual_runs[run_index];
                          cause_amounts[index][run_index] += run.amount;
                          run.subtract_stacks(stacks, statistics.columns, selected);
                          cause_amounts[index][run_index] -= run.amount;
                        });
}

Explanation search_causes(const IndexedProfile& stacks, const Statistics& statistics,
                          StackSelector& selector, double scale, std::size_t max_causes) {
  return CauseSearch(stacks, statistics, selector, scale).run(max_causes);
}

Explanation select_exact_causes(const IndexedProfile& stacks, const Statistics& statistics,
                                double scale) {
  constexpr std::size_t kMaxExactCauses = 10;
  constexpr double kMinPartOfLargest = 0.05;
  std::vector<std::pair<double, ColumnId>> changes;
  for (ColumnId column = 1; column < statistics.columns.size(); ++column) {
    const auto [before, after] = compute_side_means(statistics.runs, column, Scope::kSelf);
    const double change = ValuePair{scale * before, after}.delta();
    const bool is_material =
        std::abs(change) >= kMinExactShare * scale * statistics.get_reference_total();
    if (change != 0 && is_material && !statistics.traits[column].shift.self_is_shifted)
      changes.emplace_back(change, column);
  }
  const std::vector<FrameId>& functions = statistics.columns.function_by_column;
  std::ranges::sort(changes, {}, [&](const auto& entry) {
    return std::pair(-static_cast<float>(std::abs(entry.first)),
                     stacks.frame(functions[entry.second]).text);
  });
  Explanation result(stacks, statistics, scale);
  for (const auto& [change, column] : changes) {
    if (result.causes.size() == kMaxExactCauses ||
        std::abs(change) < kMinPartOfLargest * std::abs(changes.front().first))
      break;
    const std::vector<StackId> selected = result.select_self_stacks(statistics, column);
    result.add_cause(stacks, statistics,
                     trace_cause({functions[column], Scope::kSelf, classify_change(change)}, stacks,
                                 stacks.amounts, scale, selected),
                     selected);
  }
  return result;
}

}  // namespace flamediff
