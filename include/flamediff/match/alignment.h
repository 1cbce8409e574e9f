#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "flamediff/match/features.h"

namespace flamediff {

constexpr std::size_t kUnpaired = static_cast<std::size_t>(-1);

/// The share of a run above which every run of the same build is expected to sample a function.
constexpr float kMinReliableShare = 0.005F;

/// Pairs two lists of functions with one name, each sorted by position. Returns the index in
/// `old_functions` for each of `new_functions`, or kUnpaired. Equal positions, common callers and
/// callees, and similar shares decide.
[[nodiscard]] std::vector<std::size_t> align_functions(
    std::span<const FunctionFeatures> old_functions,
    std::span<const FunctionFeatures> new_functions, Identity identity);

/// As `align_functions`, for functions with unrelated names and positions. Pairs only those that
/// are frequently sampled and have very similar callers, callees and shares.
[[nodiscard]] std::vector<std::size_t> pair_similar_functions(
    std::span<const FunctionFeatures> old_functions,
    std::span<const FunctionFeatures> new_functions);

}  // namespace flamediff
