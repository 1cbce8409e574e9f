#pragma once

#include <string>
#include <vector>

#include "flamediff/command/exit_status.h"

// Each takes the words after the command's name, and returns the exit status.

namespace flamediff {

/// Runs the command that `words` names, and turns what it throws into a message and a status.
[[nodiscard]] int run(std::vector<std::string> words);

[[nodiscard]] int run_benchmarks(const std::vector<std::string>& words);
[[nodiscard]] int run_diff(const std::vector<std::string>& words);

}  // namespace flamediff
