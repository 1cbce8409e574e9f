#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flamediff/formats/perf/perf_call_graph.h"
#include "flamediff/formats/perf/perf_table.h"
#include "flamediff/io/input.h"
#include "flamediff/profile/profile_builder.h"

namespace flamediff {

/// One table of `perf report` and the lines above it. A file may hold several events, and two
/// recordings.
struct PerfSection {
  struct Row {
    FrameId command;              ///< kNoFrame without that column.
    std::vector<FrameId> frames;  ///< Of the symbol, innermost first.
    double percent;
    std::optional<double> samples;
    std::optional<double> period;
  };

  std::vector<std::string> events{""};  ///< Several for a group.
  std::size_t event_index = 0;          ///< The event that `rows` are of.
  std::optional<double> event_count;    ///< Of all `events` together.
  double sample_count = 0;              ///< A lower bound, since perf rounds 3,900 to `3K`.
  std::optional<PerfColumns> columns;
  std::vector<Row> rows;
  std::optional<PerfCallGraphs> call_graphs;
  std::uint64_t first_line_number = 0;
  bool starts_recording = false;  ///< perf's preamble precedes it.

  [[nodiscard]] const std::string& get_event() const { return events[event_index]; }
};

/// Reads the sections that have rows. Of a group, the event that `requested_metric` names is read.
[[nodiscard]] std::vector<PerfSection> read_perf_sections(Input& input,
                                                          std::string_view requested_metric,
                                                          ProfileBuilder& builder);

}  // namespace flamediff
