// Seeded simulations of the error rates of sequential gates and of suites. Each prints its counts.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <map>
#include <random>

#include "flamediff/suite/sequential.h"

namespace flamediff {
namespace {

constexpr auto kFunctionNames = std::to_array<std::string_view>(
    {"parse", "render", "encode", "hash", "sort", "search", "escape", "merge"});
constexpr std::array kFunctionShares{0.30, 0.20, 0.15, 0.12, 0.10, 0.06, 0.04, 0.03};
using SampleCounts = std::array<double, kFunctionNames.size()>;

struct SimulatedMachine {
  double sample_count;       ///< Of an unchanged run without load.
  double load_slowdown = 0;  ///< The extra cost while a competing process runs.
};

/// What the side after adds to the run, in one function and in all alike.
struct SimulatedChange {
  double local_fraction = 0;
  double uniform_fraction = 0;
};

/// Each run has Poisson sampling error, a 0.5% drift of the machine and a 1% drift of each
/// function. The competing process runs during a random part of it.
SampleCounts simulate_run(std::mt19937_64& random, const SimulatedMachine& machine,
                          SimulatedChange change) {
  std::normal_distribution<double> normal;
  const double loaded_fraction = std::uniform_real_distribution<double>()(random);
  const double scale = machine.sample_count * (1 + change.uniform_fraction) *
                       (1 + 0.005 * normal(random)) * (1 + machine.load_slowdown * loaded_fraction);
  SampleCounts counts{};
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const double share = kFunctionShares.at(index) + (index == 1 ? change.local_fraction : 0);
    counts.at(index) =
        std::poisson_distribution<int>(scale * share * (1 + 0.01 * normal(random)))(random);
  }
  return counts;
}

Profile make_sampled_profile(const SampleCounts& counts, Side side,
                             std::optional<std::uint32_t> pair_index) {
  Profile profile;
  Run& run = profile.runs.emplace_back();
  run.side = side;
  run.pair_index = pair_index;
  run.sampling = SampleWeight{1};
  profile.frames.push_back(make_plain_frame("main"));
  const NodeId main_node = profile.tree.insert_child(kRoot, 0);
  for (FrameId index = 0; index < counts.size(); ++index) {
    profile.frames.push_back(make_plain_frame(kFunctionNames.at(index)));
    run.stacks.push_back({profile.tree.insert_child(main_node, index + 1), counts.at(index)});
  }
  return profile;
}

using StatusCounts = std::map<GateStatus, int>;

void print_status_counts(StatusCounts counts) {
  fmt::print("fail {}, pass {}, blind {}\n", counts[GateStatus::kFail], counts[GateStatus::kPass],
             counts[GateStatus::kInconclusive]);
}

/// Runs 1,000 trials of `flamediff run --fail-above 2` on a benchmark of 4,000 samples.
StatusCounts simulate_sequential_gate(std::uint64_t seed, double load_slowdown,
                                      SimulatedChange change) {
  constexpr int kTrialCount = 1000;
  const SimulatedMachine machine{4000, load_slowdown};
  std::mt19937_64 random(seed);
  StatusCounts counts;
  double round_count = 0;
  for (int trial = 0; trial < kTrialCount; ++trial) {
    SequentialTest test({}, {.raw_names = true, .gate = GateOptions{.limit_percent = 2}});
    std::map<Side, std::vector<SampleCounts>> runs_by_side;
    while (test.needs_another_round()) {
      runs_by_side[Side::kBefore].push_back(simulate_run(random, machine, {}));
      runs_by_side[Side::kAfter].push_back(simulate_run(random, machine, change));
      test.evaluate_round([&](const CompareOptions& options, const auto& earlier_results) {
        std::vector<BenchmarkProfiles> inputs(1);
        for (const auto& [side, runs] : runs_by_side) {
          for (std::uint32_t index = 0; index < runs.size(); ++index) {
            inputs.front().profiles.push_back(make_sampled_profile(runs[index], side, index));
          }
        }
        return compare_suite(std::move(inputs), options, {}, earlier_results);
      });
    }
    ++counts[*test.get_suite().get_gate_status()];
    round_count += test.get_round_count();
  }
  fmt::print("mean rounds {:.1f}: ", round_count / kTrialCount);
  print_status_counts(counts);
  return counts;
}

TEST(SequentialGate, SpendsExactlyItsErrorRates) {
  for (const SequentialDesign design : {SequentialDesign{}, {1, 1}, {5, 5}, {1, 200}}) {
    GateOptions spent{.false_failure_rate = 0, .false_pass_rate = 0};
    for (std::uint32_t round = design.min_rounds; round <= design.max_rounds; ++round) {
      const GateOptions part = spend_error_rates({}, design, round);
      spent.false_failure_rate += part.false_failure_rate;
      spent.false_pass_rate += part.false_pass_rate;
    }
    EXPECT_NEAR(spent.false_failure_rate, GateOptions{}.false_failure_rate, 1e-12);
    EXPECT_NEAR(spent.false_pass_rate, GateOptions{}.false_pass_rate, 1e-12);
  }
}

/// A profiler of CPU time sees a competing process through shared caches, and one of wall-clock
/// time also sees it take the processor.
constexpr double kCpuTimeSlowdown = 0.05;
constexpr double kWallTimeSlowdown = 0.5;

TEST(SequentialGate, RarelyFailsUnchangedCodeInCpuTime) {
  StatusCounts counts = simulate_sequential_gate(1, kCpuTimeSlowdown, {});
  EXPECT_LE(counts[GateStatus::kFail], 50);
  EXPECT_GE(counts[GateStatus::kPass], 850);
}

TEST(SequentialGate, RarelyFailsUnchangedCodeInWallTime) {
  EXPECT_LE(simulate_sequential_gate(2, kWallTimeSlowdown, {})[GateStatus::kFail], 50);
}

TEST(SequentialGate, FailsALocalRegressionInWallTime) {
  StatusCounts counts = simulate_sequential_gate(3, kWallTimeSlowdown, {.local_fraction = 0.05});
  EXPECT_GE(counts[GateStatus::kFail], 900);
  EXPECT_EQ(counts[GateStatus::kPass], 0);
}

TEST(SequentialGate, FailsAUniformRegressionInCpuTime) {
  StatusCounts counts = simulate_sequential_gate(4, kCpuTimeSlowdown, {.uniform_fraction = 0.05});
  EXPECT_GE(counts[GateStatus::kFail], 900);
  EXPECT_EQ(counts[GateStatus::kPass], 0);
}

/// Runs trials of 50 benchmarks with three runs of 10,000 samples a side, at a limit of 5%.
StatusCounts simulate_suite_gate(std::uint64_t seed, int trial_count,
                                 SimulatedChange first_change) {
  std::mt19937_64 random(seed);
  StatusCounts counts;
  for (int trial = 0; trial < trial_count; ++trial) {
    std::vector<BenchmarkProfiles> inputs(50);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      inputs[index].name = std::to_string(index);
      for (const Side side : {Side::kBefore, Side::kAfter}) {
        const auto change = side == Side::kAfter && index == 0 ? first_change : SimulatedChange{};
        for (int run = 0; run < 3; ++run) {
          inputs[index].profiles.push_back(
              make_sampled_profile(simulate_run(random, {10'000}, change), side, std::nullopt));
        }
      }
    }
    const CompareOptions options{.raw_names = true, .gate = GateOptions{.limit_percent = 5}};
    ++counts[*compare_suite(std::move(inputs), options, {}).get_gate_status()];
  }
  print_status_counts(counts);
  return counts;
}

TEST(SuiteGate, PassesFiftyUnchangedBenchmarks) {
  StatusCounts counts = simulate_suite_gate(5, 200, {});
  EXPECT_LE(counts[GateStatus::kFail], 10);
  EXPECT_GE(counts[GateStatus::kPass], 170);
}

TEST(SuiteGate, FailsOneRegressionAmongFiftyBenchmarks) {
  StatusCounts counts = simulate_suite_gate(6, 50, {.local_fraction = 0.1});
  EXPECT_EQ(counts[GateStatus::kFail], 50);
}

}  // namespace
}  // namespace flamediff
