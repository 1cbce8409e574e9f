#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>
#include <vector>

#include "flamediff/formats/input_format.h"
#include "flamediff/formats/metric.h"
#include "flamediff/formats/perf/perf_event.h"
#include "flamediff/formats/perf/perf_section.h"
#include "flamediff/formats/perf/perf_symbol.h"

namespace flamediff {
namespace {

constexpr std::string_view kUnlistedFrameName = "(not listed in the report)";

/// The sections of one recording that hold the selected metric: one for each kind of core.
using Recording = std::vector<PerfSection*>;

/// `cpu_core/` for `cpu_core/cycles/P`; empty if the event names no PMU.
std::string_view get_event_pmu(std::string_view event) {
  return event.substr(0, event.find('/') + 1);
}

/// A recording starts at perf's preamble or, in a paste without it, where an event repeats.
std::vector<std::span<PerfSection>> split_recordings(std::span<PerfSection> sections) {
  std::vector<std::span<PerfSection>> recordings;
  for (PerfSection& section : sections) {
    const auto is_repeated = [&](const PerfSection& earlier) {
      const std::string& event = section.get_event();
      return earlier.get_event() == event ||
             (!recordings.back().front().starts_recording &&
              get_base_event(earlier.get_event()) == get_base_event(event) &&
              get_event_pmu(earlier.get_event()) == get_event_pmu(event));
    };
    if (recordings.empty() || section.starts_recording ||
        std::ranges::any_of(recordings.back(), is_repeated)) {
      recordings.emplace_back(&section, 1);
    } else if (recordings.back().size() < limits::kMetrics) {
      recordings.back() = {recordings.back().data(), recordings.back().size() + 1};
    } else {
      throw LimitError("the file has more than {} metrics, the limit", limits::kMetrics);
    }
  }
  return recordings;
}

std::vector<std::string> list_report_metrics(std::span<const PerfSection> sections) {
  constexpr std::size_t kMaxListedMetrics = 50;
  std::vector<std::string> metrics;
  for (const std::string& event :
       sections | std::views::transform(&PerfSection::events) | std::views::join) {
    const std::string metric = get_event_metric(event, "");
    if (metrics.size() < kMaxListedMetrics && !std::ranges::contains(metrics, metric)) {
      metrics.push_back(metric);
    }
  }
  return metrics;
}

/// Keeps, of each recording, the sections of the first metric that matches `requested_metric`.
std::vector<Recording> select_recordings(std::span<PerfSection> sections,
                                         std::string_view requested_metric) {
  std::vector<Recording> recordings;
  for (const std::span<PerfSection> all_sections : split_recordings(sections)) {
    Recording recording;
    std::string selected_metric;
    for (PerfSection& section : all_sections) {
      const std::string metric = get_event_metric(section.get_event(), requested_metric);
      if (recording.empty() ? matches_requested_metric(metric, requested_metric)
                            : metric == selected_metric) {
        selected_metric = metric;
        recording.push_back(&section);
      }
    }
    if (!recording.empty()) recordings.push_back(std::move(recording));
  }
  return recordings;
}

/// What 100% of a section is, if the report says.
std::optional<double> find_section_total(const PerfSection& section) {
  if (section.events.size() == 1) return section.event_count;
  // The event count of a group is the sum over its events.
  double period = 0;
  double percent = 0;
  for (const PerfSection::Row& row : section.rows) {
    period += row.period.value_or(0);
    percent += row.percent;
  }
  constexpr double kCompletePercent = 99;
  if (period > 0 && percent > 0)
    return percent >= kCompletePercent ? period : period * 100 / percent;
  return section.event_index == 0 ? section.event_count : std::nullopt;
}

/// Each row's cost, from the most precise column that the table has.
std::vector<double> compute_row_values(const PerfSection& section, double total) {
  constexpr double kPercentRoundingError = 0.005005;
  double samples = 0;
  double percent = 0;
  double nonzero_row_count = 0;
  for (const PerfSection::Row& row : section.rows) {
    samples += row.samples.value_or(0);
    percent += row.percent;
    nonzero_row_count += row.percent > 0 ? 1 : 0;
  }
  const bool has_fixed_period =
      samples > 0 && std::ranges::all_of(section.rows, [&](const PerfSection::Row& row) {
        return std::abs(100 * row.samples.value_or(0) / samples - row.percent) <=
               kPercentRoundingError;
      });
  // If rounding takes the sum past 100%, each row is reduced by an equal part.
  const double excess = percent > 100 ? (percent - 100) / nonzero_row_count : 0;
  std::vector<double> values;
  for (const PerfSection::Row& row : section.rows) {
    const double share = has_fixed_period ? row.samples.value_or(0) / samples
                                          : std::max(0.0, row.percent - excess) / 100;
    values.push_back(row.period.value_or(share * total));
  }
  return values;
}

class PerfRunWriter {
 public:
  PerfRunWriter(ProfileBuilder& builder, Side side) : builder_(builder), side_(side) {}

  void add_section(PerfSection& section, std::span<const double> row_values, bool has_stacks) {
    const std::optional<double> known_total = find_section_total(section);
    const double total = known_total.value_or(100);
    has_integer_values_ = known_total.has_value();
    exact_sum_ = rounded_sum_ = 0;
    double listed_samples = 0;
    double smallest_value = total;
    for (std::size_t index = 0; index < row_values.size(); ++index) {
      if (row_values[index] <= 0) continue;
      const auto add_chain = [&](std::span<const std::string_view> callers, double fraction) {
        add_stack(section.rows[index], callers, fraction * row_values[index]);
      };
      if (has_stacks && section.call_graphs) {
        section.call_graphs->visit_chains(index, add_chain);
      } else {
        add_chain({}, 1);
      }
      listed_samples += section.rows[index].samples.value_or(0);
      smallest_value = std::min(smallest_value, row_values[index]);
    }
    if (ValuePair{rounded_sum_, total}.delta() > 0) {
      const FrameId unlisted = builder_.intern_frame(
          {.text = kUnlistedFrameName, .name = kUnlistedFrameName, .role = Role::kUnlisted});
      builder_.add_sample(std::span(&unlisted, 1), {total - rounded_sum_}, side_);
    }
    // With no sample count, all that is certain is that the smallest row has one sample.
    double weight = smallest_value;
    if (section.sample_count > 0) weight = total / section.sample_count;
    if (listed_samples > 0) weight = rounded_sum_ / listed_samples;
    threshold_ += smallest_value;
    sample_weight_ = std::max(sample_weight_, weight);
  }

  void finish_run() {
    Run& run = builder_.finish_run(side_);
    run.reporting_threshold = threshold_;
    run.sampling = SampleWeight{sample_weight_};
  }

 private:
  void add_stack(const PerfSection::Row& row, std::span<const std::string_view> callers,
                 double value) {
    stack_ = row.frames;
    for (const std::string_view caller : callers | std::views::reverse) {
      if (caller == PerfCallGraphs::kOmittedCallers) {
        stack_.push_back(builder_.intern_frame(kTruncatedRootName));
      } else {
        append_perf_frames(caller, "", builder_, stack_);
      }
    }
    if (row.command != kNoFrame) stack_.push_back(row.command);
    std::ranges::reverse(stack_);
    // Rounding the running sum keeps the total exact.
    exact_sum_ += value;
    if (has_integer_values_) value = std::round(exact_sum_) - rounded_sum_;
    rounded_sum_ += value;
    builder_.add_sample(stack_, {value}, side_);
  }

  ProfileBuilder& builder_;
  Side side_;
  std::vector<FrameId> stack_;
  bool has_integer_values_ = false;
  double exact_sum_ = 0;
  double rounded_sum_ = 0;
  double threshold_ = 0;
  double sample_weight_ = 0;
};

void check_recordings(std::span<const Recording> recordings, const Input& input) {
  if (recordings.size() > 2) {
    throw Error("{}:{}: a third report starts here; give each its own file, and use --vs",
                input.get_name(), recordings[2].front()->first_line_number);
  }
  const bool has_total = find_section_total(*recordings.front().front()).has_value();
  for (const PerfSection* section : recordings | std::views::join) {
    if (find_section_total(*section).has_value() != has_total) {
      throw Error("{}:{}: only one of the two reports has its 'Event count' line", input.get_name(),
                  section->first_line_number);
    }
  }
}

void add_recordings(std::span<const Recording> recordings, ProfileBuilder& builder) {
  std::vector<std::vector<double>> row_values;
  bool has_stacks = true;
  for (PerfSection* section : recordings | std::views::join) {
    row_values.push_back(compute_row_values(*section, find_section_total(*section).value_or(100)));
    has_stacks = has_stacks && section->call_graphs &&
                 section->call_graphs->resolve_layout(row_values.back());
  }
  builder.get_profile().omits_callers = !has_stacks;
  auto values = row_values.begin();
  for (const Recording& recording : recordings) {
    PerfRunWriter writer(builder, &recording == &recordings.back() ? Side::kAfter : Side::kBefore);
    for (PerfSection* section : recording) writer.add_section(*section, *values++, has_stacks);
    writer.finish_run();
  }
}

}  // namespace

void parse_perf_report(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  std::vector<PerfSection> sections = read_perf_sections(input, options.metric, builder);
  if (sections.empty()) return;
  const std::vector<std::string> metrics = list_report_metrics(sections);
  const std::string metric(options.metric.empty() ? get_base_event(metrics.front())
                                                  : options.metric);
  const std::vector<Recording> recordings = select_recordings(sections, metric);
  if (recordings.empty()) throw make_unknown_metric_error(input, options.metric, metrics);
  check_recordings(recordings, input);
  add_recordings(recordings, builder);

  Profile& profile = builder.get_profile();
  profile.metric = get_base_event(metric);
  if (options.metric.empty() && metrics.size() > 1) {
    profile.notes.push_back(format_metric_note(metric, metrics));
  }
  const PerfSection& section = *recordings.front().front();
  if (!find_section_total(section)) {
    profile.unit.name = "percent";
    profile.notes.emplace_back("The report has no event count, so only shares can be compared.");
    return;
  }
  profile.unit = get_event_unit(profile.metric);
  if (section.events.size() > 1 && !section.rows.front().period) {
    builder.mark_incomplete(fmt::format(
        "{}: the event count is the sum over an event group, so the amounts of {} are too high; "
        "run perf report with --no-group or --show-total-period",
        input.get_name(), metric));
  }
}

}  // namespace flamediff
