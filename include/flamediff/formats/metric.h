#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flamediff/base/error.h"
#include "flamediff/io/input.h"
#include "flamediff/profile/profile.h"

namespace flamediff {

/// The error for a `--metric` that is not among the file's `names`.
[[nodiscard]] Error make_unknown_metric_error(const Input& input, std::string_view requested,
                                              const std::vector<std::string>& names);

/// Says that `selected` was read although the file has all of `names`.
[[nodiscard]] std::string format_metric_note(std::string_view selected,
                                             const std::vector<std::string>& names);

/// The median of the nanoseconds between consecutive samples, if there are enough of them.
[[nodiscard]] std::optional<SamplingInterval> estimate_interval(std::vector<double> deltas);

}  // namespace flamediff
