#include "flamediff/suite/sequential.h"

#include <cmath>
#include <numbers>

namespace flamediff {
namespace {

// Spending functions map the fraction of `max_rounds` to the fraction of an error rate.

/// Lan and DeMets's Pocock type, so that a regression fails early.
double spend_early(double round_fraction) {
  return std::log1p((std::numbers::e - 1) * round_fraction);
}

/// Kim and DeMets's power family. A few rounds can underestimate the noise, so an early pass needs
/// strong evidence.
double spend_late(double round_fraction) { return std::pow(round_fraction, 3); }

}  // namespace

GateOptions spend_error_rates(GateOptions gate, const SequentialDesign& design,
                              std::uint32_t round_count) {
  const double max_rounds = design.max_rounds;
  const double previous_round_count = round_count > design.min_rounds ? round_count - 1 : 0;
  const auto compute_increment = [&](double (*spend)(double)) {
    return spend(round_count / max_rounds) - spend(previous_round_count / max_rounds);
  };
  gate.false_failure_rate *= compute_increment(spend_early);
  gate.false_pass_rate *= compute_increment(spend_late);
  return gate;
}

bool SequentialTest::needs_another_round() const {
  return !has_min_rounds() || (round_count_ < design_.max_rounds &&
                               suite_.get_gate_status() == GateStatus::kInconclusive);
}

void SequentialTest::evaluate_round(const CompareRounds& compare_rounds) {
  CompareOptions options = options_;
  if (options.gate) options.gate = spend_error_rates(*options.gate, design_, round_count_ + 1);
  suite_ = compare_rounds(options, has_min_rounds() ? suite_.benchmarks : std::vector<Benchmark>{});
  ++round_count_;
}

std::set<std::string> SequentialTest::list_decided_benchmarks() const {
  return has_min_rounds() ? suite_.list_decided_benchmarks() : std::set<std::string>{};
}

}  // namespace flamediff
