#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "flamediff/formats/pprof/pprof_message.h"
#include "flamediff/profile/profile.h"

namespace flamediff::pprof {

/// Which of a sample's values to read, and which tells how many samples it stands for.
struct MetricColumns {
  std::size_t value_index = 0;
  std::optional<std::size_t> count_index;
  double count_per_sample = 1;
  /// The counts were multiplied by a sampling rate that the file does not state.
  bool has_scaled_counts = false;
};

[[nodiscard]] std::vector<std::string> list_sample_types(const Tables& tables);

/// The type that `default_sample_type` names, or else the last.
[[nodiscard]] std::size_t find_default_sample_type(const Tables& tables);

/// Selects the sample type at `value_index`, and sets the metric, unit and interval of `profile`.
[[nodiscard]] MetricColumns select_sample_type(const Tables& tables, std::size_t value_index,
                                               Profile& profile);

}  // namespace flamediff::pprof
