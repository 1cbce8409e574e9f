#pragma once

#include <span>
#include <vector>

#include "flamediff/cli/diff_request.h"

namespace flamediff {

/// Returns whether `request` has `--split` or a directory among its inputs.
[[nodiscard]] bool is_suite_request(const DiffRequest& request);

/// Compares the suite of `request`, writes the outputs, and returns the exit status.
[[nodiscard]] int run_suite(const DiffRequest& request);

/// Applies `request.split`, if given, to each of `inputs`, and compares the benchmarks.
[[nodiscard]] Suite split_and_compare_suite(std::vector<BenchmarkProfiles> inputs,
                                            const DiffRequest& request,
                                            const std::vector<Benchmark>& earlier_results = {});

}  // namespace flamediff
