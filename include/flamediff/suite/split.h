#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flamediff/base/pattern.h"
#include "flamediff/suite/suite.h"

namespace flamediff {

struct SplitResult {
  std::vector<BenchmarkProfiles> benchmarks;  ///< Sorted by name.
  ValuePair unmatched_share;  ///< The fraction of each side that belongs to no benchmark.
};

/// Assigns each stack to its outermost function that `pattern` matches. A benchmark has a profile
/// for each run in which it has a stack. The rest of the run is its reference only if
/// `compares_shares`, since other benchmarks change independently.
[[nodiscard]] SplitResult split_profiles(std::span<const Profile> profiles, const Pattern& pattern,
                                         bool compares_shares);

/// Returns whether any stack of `profile` passes `filters`.
[[nodiscard]] bool has_stack_after_filters(const Profile& profile, const Filters& filters);

/// Returns a sentence that suggests `--split`, if `view` has several functions that are named
/// like benchmarks and one of them changed.
[[nodiscard]] std::optional<std::string> suggest_split_option(const ComparisonView& view);

}  // namespace flamediff
