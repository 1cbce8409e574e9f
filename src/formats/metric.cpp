#include "flamediff/formats/metric.h"

#include <fmt/format.h>

#include <algorithm>

namespace flamediff {

Error make_unknown_metric_error(const Input& input, std::string_view requested,
                                const std::vector<std::string>& names) {
  return Error("{}: no metric named '{}'; --metric takes one of: {}", input.get_name(), requested,
               fmt::join(names, ", "));
}

std::string format_metric_note(std::string_view selected, const std::vector<std::string>& names) {
  return fmt::format("Read {} of the file's metrics ({}); --metric picks another.", selected,
                     fmt::join(names, ", "));
}

std::optional<SamplingInterval> estimate_interval(std::vector<double> deltas) {
  constexpr std::size_t kMinDeltaCount = 10;
  if (deltas.size() < kMinDeltaCount) return std::nullopt;
  const auto median = deltas.begin() + std::ssize(deltas) / 2;
  std::ranges::nth_element(deltas, median);
  if (*median < 1e3 || *median >= 1e15) return std::nullopt;
  return SamplingInterval{*median};
}

}  // namespace flamediff
