#pragma once

#include <cstdint>
#include <functional>

#include "flamediff/suite/suite.h"

namespace flamediff {

/// A group-sequential design: the gate is evaluated after each round from `min_rounds` to
/// `max_rounds`, and the first decision is final.
struct SequentialDesign {
  std::uint32_t min_rounds = 3;
  std::uint32_t max_rounds = 20;
};

/// Returns `gate` with the part of its error rates that is spent after `round_count` rounds. The
/// parts of all rounds sum to the whole, so the rates hold however the evaluations correlate.
[[nodiscard]] GateOptions spend_error_rates(GateOptions gate, const SequentialDesign& design,
                                            std::uint32_t round_count);

/// Decides after each round whether another is needed.
class SequentialTest {
 public:
  /// Compares all rounds so far, as `compare_suite` does with these arguments.
  using CompareRounds =
      std::function<Suite(const CompareOptions&, const std::vector<Benchmark>& earlier_results)>;

  SequentialTest(const SequentialDesign& design, CompareOptions options)
      : design_(design), options_(std::move(options)) {}

  [[nodiscard]] bool needs_another_round() const;

  /// Counts one more round, and evaluates the gate with that round's error rates.
  void evaluate_round(const CompareRounds& compare_rounds);

  [[nodiscard]] std::uint32_t get_round_count() const { return round_count_; }

  /// Returns the benchmarks whose result is final.
  [[nodiscard]] std::set<std::string> list_decided_benchmarks() const;

  /// Returns the latest result, which requires at least one round.
  [[nodiscard]] const Suite& get_suite() const { return suite_; }

 private:
  /// Results before `min_rounds` show progress, and count only if a timeout ends the test.
  [[nodiscard]] bool has_min_rounds() const { return round_count_ >= design_.min_rounds; }

  SequentialDesign design_;
  CompareOptions options_;
  std::uint32_t round_count_ = 0;
  Suite suite_;
};

}  // namespace flamediff
