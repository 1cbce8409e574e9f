#pragma once

#include <string>
#include <vector>

// The Perl-named commands. Each takes the words after its name, and returns the exit status.

namespace flamediff {

[[nodiscard]] int run_difffolded(const std::vector<std::string>& words);
[[nodiscard]] int run_flamegraph(const std::vector<std::string>& words);
[[nodiscard]] int run_stackcollapse_perf(const std::vector<std::string>& words);

}  // namespace flamediff
