#include "flamediff/formats/austin_metric.h"

#include <algorithm>

#include "flamediff/formats/metric.h"

namespace flamediff {

void select_austin_metric(std::string_view mode, const Input& input, const ReadOptions& options,
                          Profile& profile) {
  std::vector<std::string> metrics{std::string(mode.empty() ? "wall" : mode)};
  if (mode == "full") metrics = {"wall", "cpu", "memory"};
  profile.metric = options.metric.empty() ? metrics.front() : options.metric;
  if (!std::ranges::contains(metrics, profile.metric)) {
    throw make_unknown_metric_error(input, options.metric, metrics);
  }
  profile.unit = parse_unit(profile.metric == "memory" ? "bytes" : "microseconds");
  if (profile.metric == "memory") profile.notes.emplace_back("Memory that was freed is left out.");
  if (metrics.size() > 1 && options.metric.empty()) {
    profile.notes.push_back(format_metric_note(profile.metric, metrics));
  }
}

}  // namespace flamediff
