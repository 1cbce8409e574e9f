#pragma once

#include <string>
#include <string_view>

#include "flamediff/profile/unit.h"

namespace flamediff {

/// A perf event without its modifiers and PMU: `cycles` for `cycles:u` or `cpu_core/cycles/P`.
[[nodiscard]] std::string_view get_base_event(std::string_view event);

/// What the periods of a perf event count.
[[nodiscard]] Unit get_event_unit(std::string_view event);

[[nodiscard]] bool is_cpu_time_event(std::string_view event);

/// The metric that `event` adds to. A hybrid processor records an event once for each kind of
/// core; those are one metric, such as `cycles:P`, unless `requested_metric` names one of them.
[[nodiscard]] std::string get_event_metric(std::string_view event,
                                           std::string_view requested_metric);

/// Whether `--metric requested_metric` allows `metric`. An empty request allows all.
[[nodiscard]] bool matches_requested_metric(std::string_view metric,
                                            std::string_view requested_metric);

}  // namespace flamediff
