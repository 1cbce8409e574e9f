#pragma once

#include <fmt/format.h>

#include <map>
#include <random>

#include "support.h"

namespace flamediff::test {

/// The expected sample count of each stack.
using MeanCounts = std::map<std::string, double>;

/// 10,000 samples: 2,000 in `hot`, and 100 in each of 80 functions under 10 modules.
inline MeanCounts make_baseline() {
  MeanCounts means{{"main;hot", 2000}};
  for (int i = 0; i < 80; ++i) means[fmt::format("main;module{};f{}", i % 10, i)] = 100;
  return means;
}

inline MeanCounts scale_counts(MeanCounts means, double factor) {
  for (auto& [stack, mean] : means) mean *= factor;
  return means;
}

inline MeanCounts override_counts(MeanCounts means, const MeanCounts& overrides) {
  for (const auto& [stack, mean] : overrides) means[stack] = mean;
  return means;
}

/// Draws folded runs with Poisson counts from a fixed seed.
class SimulationTest : public testing::Test {
 protected:
  std::string draw_run(const MeanCounts& means, double period = 1) {
    std::string text;
    for (const auto& [stack, mean] : means) {
      const int count = mean > 0 ? std::poisson_distribution<int>(mean)(random_) : 0;
      if (count > 0) text += fmt::format("{} {:.15g}\n", stack, count * period);
    }
    return text;
  }

  Texts draw_runs(const MeanCounts& means, int run_count) {
    Texts runs;
    while (std::ssize(runs) < run_count) runs.push_back(draw_run(means));
    return runs;
  }

  /// Under a gate of 5%.
  ComparisonView compare_means(const MeanCounts& before, const MeanCounts& after, int run_count = 3,
                               bool normalize = false) {
    const Texts before_runs = draw_runs(before, run_count);
    return compare_runs(before_runs, draw_runs(after, run_count),
                        {.normalize = normalize, .gate = GateOptions{5}});
  }

  std::mt19937 random_{1};  // NOLINT(*-non-private-member-variables-in-classes)
};

inline GateResult get_gate(const ComparisonView& view) {
  if (!view.comparison.gate) throw std::logic_error("the comparison has no gate");
  return *view.comparison.gate;
}

inline ComparisonView compare_gated(const std::string& before, const std::string& after,
                                    bool normalize = false) {
  return compare_pair(before, after, {.normalize = normalize, .gate = GateOptions{5}});
}

}  // namespace flamediff::test
