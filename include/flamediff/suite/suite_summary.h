#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flamediff/suite/suite.h"

// The text that every output of a suite shares. All of it is printable and on one line.

namespace flamediff {

struct BenchmarkRow {
  std::string name;
  std::string result;    ///< The gate's status, or without a gate "slower", "faster" or "noise".
  Verdict color;         ///< kNoise for neutral.
  std::string change;    ///< `+13.3%`
  std::string interval;  ///< `+7.6% to +19.2%`; empty for exact counts.
  std::string amounts;   ///< `1.20 s → 1.36 s`
  std::string cause;     ///< The leading cause's function; may be empty.
};

[[nodiscard]] BenchmarkRow make_benchmark_row(const Benchmark& benchmark);

/// Returns a line for each row, with the columns aligned for a monospace font.
[[nodiscard]] std::vector<std::string> format_aligned_rows(const std::vector<BenchmarkRow>& rows);

/// Returns whether the benchmark changed or did not pass, and so deserves its details.
[[nodiscard]] bool needs_attention(const Benchmark& benchmark);

/// Returns a regression if any benchmark is one, else an improvement if any is.
[[nodiscard]] Verdict get_suite_verdict(const Suite& suite);

/// `10 benchmarks: 1 slower, 1 faster, 8 within noise`
[[nodiscard]] std::string format_suite_headline(const Suite& suite);

/// Names the benchmarks that decide the gate, which `suite` must have.
[[nodiscard]] std::string describe_suite_gate_reason(const Suite& suite);

/// `Gate failed: ...`
[[nodiscard]] std::string describe_suite_gate(const Suite& suite);

/// Returns the warnings, the unpaired benchmarks and the notes.
[[nodiscard]] std::vector<std::string> list_suite_footnotes(const Suite& suite);

}  // namespace flamediff
