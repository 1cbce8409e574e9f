#pragma once

#include <optional>

#include "flamediff/profile/profile.h"

namespace flamediff {

/// Where the weight of a sample came from.
struct WeightDecision {
  enum class Source : std::uint8_t { kStated, kGiven, kInferred };

  Source source = Source::kStated;
  double weight = 1;  ///< Given or inferred; 0 for exact counts.
  /// Another weight that the counts fit, if the inferred one is a guess.
  std::optional<double> alternative;
  /// One side's counts are periods and the other's are not, so they are in different units.
  bool implies_different_units = false;
};

[[nodiscard]] SamplingModel make_sampling_model(double weight);

/// Gives every run of `merged` a known sampling model, from its counts where its file states none.
[[nodiscard]] WeightDecision resolve_sample_weights(Profile& merged);

}  // namespace flamediff
