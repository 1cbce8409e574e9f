#include "flamediff/analysis/change_model.h"

#include <algorithm>
#include <vector>

namespace flamediff {
namespace {

/// The median ratio, weighted by the root of each amount so that one large function is no majority.
double find_median_ratio(std::vector<ValuePair>& votes) {
  std::ranges::sort(votes, {}, [](const ValuePair& vote) {
    return std::pair(vote.after / vote.before, vote.before);
  });
  const auto get_weight = [](ValuePair vote) {
    return std::sqrt(std::sqrt(vote.before) * std::sqrt(vote.after));
  };
  double total_weight = 0;
  for (const ValuePair& vote : votes) total_weight += get_weight(vote);
  double weight = 0;
  for (const ValuePair& vote : votes) {
    weight += get_weight(vote);
    if (weight >= total_weight / 2) return vote.after / vote.before;
  }
  return 1;
}

}  // namespace

ChangeModel fit_change_model(const IndexedProfile& stacks,
                             std::span<const FunctionAmounts> functions) {
  constexpr double kMinVoteSamples = 20;
  constexpr double kMaxMajorityZ = 2.5;
  constexpr double kMinScaleChange = 0.03;
  ChangeModel model;
  const ValuePair run_counts{static_cast<double>(stacks.before_runs),
                             static_cast<double>(stacks.after_runs)};
  ValuePair excluded;
  for (const Run& run : stacks.profile.runs) {
    model.variance_per_amount[run.side] +=
        run.get_sample_weight() / (run_counts[run.side] * run_counts[run.side]);
    excluded[run.side] += run.excluded_value / run_counts[run.side];
  }
  const bool is_exact = model.variance_per_amount.sum() == 0;

  // Functions with few samples vote together, as does all that `--focus` dropped.
  std::vector<ValuePair> votes;
  ValuePair small_functions;
  ValuePair total = excluded;
  for (const FunctionAmounts& function : functions) {
    const auto [before, after] = function.self;
    total += function.self;
    if (!is_exact &&
        before / model.variance_per_amount.before + after / model.variance_per_amount.after <
            kMinVoteSamples) {
      small_functions += function.self;
    } else if (before > 0 && after > 0) {
      votes.push_back(function.self);
    }
  }
  for (const ValuePair group : {small_functions, excluded}) {
    if (group.before > 0 && group.after > 0) votes.push_back(group);
  }
  // If little is shared, as between unrelated programs, its ratio says nothing about the rest.
  constexpr double kMinVotingShare = 0.1;
  const ValuePair voting = sum_amounts(votes);
  if (voting.before < kMinVotingShare * total.before &&
      voting.after < kMinVotingShare * total.after)
    votes.clear();
  model.scale = find_median_ratio(votes);
  model.drift_variance =
      is_exact ? 0 : kRunDrift * kRunDrift / std::min(run_counts.before, run_counts.after);
  // With exact counts, this gives a change of kMinExactShare a z-score of 3.
  if (is_exact)
    model.min_variance =
        std::pow(kMinExactShare / 3 * std::max(total.before * model.scale, total.after), 2);

  ValuePair majority;
  for (const ValuePair& vote : votes) {
    if (std::abs(model.get_z_score(vote)) < kMaxMajorityZ) majority += vote;
  }
  if (majority.before > 0 && !is_exact) model.scale = majority.after / majority.before;
  model.is_scale_significant =
      std::abs(model.scale - 1) > kMinScaleChange &&
      std::abs(majority.delta()) > 2 * std::sqrt(model.get_variance(majority));
  return model;
}

}  // namespace flamediff
