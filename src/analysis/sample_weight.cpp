#include "flamediff/analysis/sample_weight.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "flamediff/base/error.h"

namespace flamediff {
namespace {

/// With this many stacks, the smallest are single samples.
constexpr std::size_t kMinStacksForQuantiles = 50;
/// With this many distinct counts, a common divisor is neither chance nor hand-rounding.
constexpr std::size_t kMinDistinctCounts = 8;
/// Counts in nanoseconds or cycles are at least this large; sample counts seldom all are.
constexpr double kMinLargePeriod = 1e5;
constexpr double kMinPeriod = 1000;

using Runs = std::vector<Run*>;

struct WeightGuess {
  double weight;
  std::optional<double> alternative;
};

/// Stops at the first positive amount that fails `predicate`.
template <typename Predicate>
bool all_amounts_match(const Runs& runs, Predicate predicate) {
  return std::ranges::all_of(runs, [&](const Run* run) {
    return std::ranges::all_of(run->stacks, [&](const StackAmount& stack) {
      return stack.amount <= 0 || predicate(stack.amount);
    });
  });
}

std::vector<double> list_sorted_amounts(const Runs& runs) {
  std::vector<double> amounts;
  all_amounts_match(runs, [&](double amount) {
    amounts.push_back(amount);
    return true;
  });
  std::ranges::sort(amounts);
  return amounts;
}

/// At most kMinDistinctCounts.
std::size_t count_distinct_amounts(const Runs& runs) {
  std::set<double> distinct;
  all_amounts_match(runs, [&](double amount) {
    distinct.insert(amount);
    return distinct.size() < kMinDistinctCounts;
  });
  return distinct.size();
}

/// 1 unless all amounts are integers.
double compute_common_divisor(const Runs& runs) {
  std::uint64_t divisor = 0;
  const bool is_common = all_amounts_match(runs, [&](double amount) {
    if (amount >= 0x1p63 || !is_integer(amount)) return false;
    divisor = std::gcd(divisor, static_cast<std::uint64_t>(amount));
    return divisor != 1;
  });
  return is_common && divisor > 0 ? static_cast<double>(divisor) : 1;
}

/// Whether nine amounts in ten are at least kMinPeriod.
bool are_mostly_large(const Runs& runs) {
  std::size_t small_count = 0;
  std::size_t count = 0;
  all_amounts_match(runs, [&](double amount) {
    small_count += amount < kMinPeriod ? 1 : 0;
    ++count;
    return true;
  });
  return small_count <= count / 10;
}

/// For periods that vary, as under `perf record -e cycles`: the mean of the single samples.
double estimate_period(const std::vector<double>& sorted_amounts) {
  const auto end =
      std::ranges::lower_bound(sorted_amounts, 2 * sorted_amounts[sorted_amounts.size() / 10]);
  return std::accumulate(sorted_amounts.begin(), end, 0.0) /
         static_cast<double>(end - sorted_amounts.begin());
}

/// The weight that the differences between two runs imply: a stack's amount has a variance of
/// the weight times its mean. The median ignores the stacks that really changed.
std::optional<double> estimate_weight_from_differences(const Runs& runs) {
  if (runs.size() < 2) return std::nullopt;
  boost::unordered_flat_map<NodeId, ValuePair> amounts;
  for (const StackAmount& stack : runs.front()->stacks) amounts[stack.node].before += stack.amount;
  for (const StackAmount& stack : runs.back()->stacks) amounts[stack.node].after += stack.amount;
  const auto compute_median_weight = [&](double scale) {
    std::vector<double> weights;
    for (const auto& [node, pair] : amounts) {
      const double difference = pair.after - scale * pair.before;
      if (pair.sum() > 0) weights.push_back(difference * difference / (scale * pair.sum()));
    }
    if (weights.size() < 2) return HUGE_VAL;
    const auto median = weights.begin() + (std::ssize(weights) - 1) / 2;
    std::ranges::nth_element(weights, median);
    constexpr double kChiSquareMedian = 0.455;
    return *median / kChiSquareMedian;
  };
  const double scale = runs.back()->get_total() / runs.front()->get_total();
  const double weight = compute_median_weight(1);
  return scale > 0 && std::isfinite(scale) && amounts.size() >= kMinDistinctCounts
             ? std::min(weight, compute_median_weight(scale))
             : weight;
}

/// For counts with no common divisor. `plain_weight` applies if they are not sums of periods.
WeightGuess infer_varying_period(const Runs& runs, double plain_weight) {
  const std::vector<double> amounts = list_sorted_amounts(runs);
  const double period =
      plain_weight > 0 ? std::round(estimate_period(amounts)) : estimate_period(amounts);
  const bool has_many_stacks = amounts.size() >= kMinStacksForQuantiles * runs.size();
  // Among millions of multiples, any number is close to one.
  const bool are_multiples = std::ranges::all_of(amounts, [&](double amount) {
    const double multiple = amount / amounts.front();
    return multiple < 1e9 && std::abs(multiple - std::round(multiple)) < 1e-3;
  });
  if (are_multiples && count_distinct_amounts(runs) >= kMinDistinctCounts) return {amounts.front()};
  constexpr double kMaxWeightError = 30;
  const std::optional<double> implied_weight = estimate_weight_from_differences(runs);
  if (implied_weight && *implied_weight * kMaxWeightError < period) {
    // The runs agree too well for the smallest counts to be single samples.
    return {plain_weight};
  }
  if (has_many_stacks && (period >= kMinLargePeriod || (implied_weight && plain_weight == 0)))
    return {period};
  if (has_many_stacks && implied_weight) return {period, plain_weight};
  if (plain_weight > 0 && period < kMinLargePeriod) return {plain_weight};
  return {plain_weight, period};
}

WeightGuess infer_weight(const Runs& runs) {
  if (!all_amounts_match(runs, is_integer)) return infer_varying_period(runs, 0);
  const double divisor = compute_common_divisor(runs);
  if (divisor == 1)
    return are_mostly_large(runs) && count_distinct_amounts(runs) > 0
               ? infer_varying_period(runs, 1)
               : WeightGuess{1};
  const std::size_t distinct_count = count_distinct_amounts(runs);
  if (distinct_count >= kMinDistinctCounts) return {divisor};
  // A few counts may be round because somebody typed them, but not multiples of perf's 1001001.
  if (divisor >= kMinLargePeriod && distinct_count > 2) {
    return std::fmod(divisor, 100) != 0 ? WeightGuess{divisor} : WeightGuess{divisor, 1};
  }
  if (divisor >= kMinLargePeriod || (divisor >= kMinPeriod && distinct_count > 4))
    return {1, divisor};
  return {1};
}

/// The run's own period if its counts prove one, since runs may be recorded at different rates.
std::optional<double> find_own_period(Run* run) {
  const double divisor = compute_common_divisor({run});
  const bool is_proven =
      divisor >= kMinPeriod && count_distinct_amounts({run}) >= kMinDistinctCounts;
  return is_proven ? std::optional(divisor) : std::nullopt;
}

WeightDecision assign_inferred_weights(const Runs& runs) {
  WeightGuess guess = infer_weight(runs);
  Runs periodic_runs;
  Runs counted_runs;
  for (Run* run : runs) {
    run->sampling = make_sampling_model(guess.weight);
    if (runs.size() == 1) break;
    const bool is_large = are_mostly_large({run});
    if (const std::optional<double> period = is_large ? find_own_period(run) : std::nullopt) {
      if (guess.weight < kMinPeriod || std::fmod(*period, guess.weight) != 0 ||
          *period > 2 * guess.weight)
        run->sampling = SampleWeight{*period};
    }
    (is_large ? periodic_runs : counted_runs).push_back(run);
  }
  WeightDecision decision{WeightDecision::Source::kInferred, runs.back()->get_sample_weight(),
                          guess.alternative};
  if (periodic_runs.empty() || counted_runs.empty()) return decision;
  constexpr double kMinUnitRatio = 100;
  const double periodic_weight = infer_weight(periodic_runs).weight;
  decision.implies_different_units =
      periodic_weight >= kMinUnitRatio * std::max(infer_weight(counted_runs).weight, 1.0);
  if (decision.implies_different_units) {
    for (Run* run : periodic_runs) run->sampling = SampleWeight{periodic_weight};
  }
  return decision;
}

}  // namespace

SamplingModel make_sampling_model(double weight) {
  return weight > 0 ? SamplingModel(SampleWeight{weight}) : ExactCounts{};
}

WeightDecision resolve_sample_weights(Profile& merged) {
  Runs unknown_runs;
  for (Run& run : merged.runs) {
    if (std::holds_alternative<UnknownWeight>(run.sampling)) unknown_runs.push_back(&run);
  }
  const WeightDecision decision =
      unknown_runs.empty() ? WeightDecision{} : assign_inferred_weights(unknown_runs);
  // Exact runs among sampled ones are taken to be as noisy as the noisiest.
  double max_weight = 0;
  for (const Run& run : merged.runs) max_weight = std::max(max_weight, run.get_sample_weight());
  for (Run& run : merged.runs) {
    if (run.get_sample_weight() == 0) run.sampling = make_sampling_model(max_weight);
    constexpr double kMaxSampleCount = 1e30;
    if (max_weight > 0 && run.get_total() > kMaxSampleCount * run.get_sample_weight()) {
      throw Error("{}: a sample weight of {} gives more than {} samples; use --exact", run.source,
                  run.get_sample_weight(), kMaxSampleCount);
    }
  }
  return decision;
}

}  // namespace flamediff
