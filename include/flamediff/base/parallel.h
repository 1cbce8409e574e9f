#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace flamediff {

/// How many threads can run at once, given the CPU affinity mask and the cgroup's CPU quota.
[[nodiscard]] std::size_t get_concurrency_limit();

/// The CPUs that a cgroup's `QUOTA PERIOD` text allows, rounded up; none if there is no quota.
[[nodiscard]] std::optional<std::size_t> parse_cpu_quota(std::string_view text);

/// Runs `job(0)` to `job(count - 1)`. All calls, nested ones too, share one pool of threads. If
/// jobs throw, the exception of the lowest index is rethrown, so that the message does not depend
/// on timing.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job);

/// Fewer steps, each a loop iteration of a few nanoseconds, do not pay for another thread.
constexpr std::size_t kMinParallelSteps = 5'000;

/// As `parallel_for`, but on this thread if all jobs take fewer than kMinParallelSteps.
void parallel_for_if_large(std::size_t step_count, std::size_t count,
                           const std::function<void(std::size_t)>& job);

/// Runs `job(first, end)` for ranges that cover the indices below `count`. The ranges do not
/// depend on the number of threads.
void parallel_for_ranges(std::size_t count, std::size_t steps_per_index,
                         const std::function<void(std::size_t, std::size_t)>& job);

/// As `parallel_for_if_large`, for jobs that differ.
void parallel_invoke(std::size_t step_count, std::initializer_list<std::function<void()>> jobs);

}  // namespace flamediff
