#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <ranges>
#include <set>
#include <tuple>

#include "flamediff/formats/input_format.h"
#include "flamediff/formats/metric.h"
#include "flamediff/formats/perf/perf_event.h"
#include "flamediff/formats/perf/perf_frame_cache.h"
#include "flamediff/formats/perf/perf_symbol.h"
#include "flamediff/formats/record_parser.h"

namespace flamediff {
namespace {

/// What the parsers of all blocks have seen. It does not depend on their order.
struct PerfScriptFindings {
  std::mutex mutex;
  std::set<std::string, std::less<>> metrics_with_period;
  bool is_truncated = false;
};

class PerfBlockParser {
 public:
  PerfBlockParser(ProfileBuilder& builder, std::string_view requested_metric, bool has_modules,
                  PerfScriptFindings& findings)
      : builder_(&builder),
        requested_metric_(requested_metric),
        has_modules_(has_modules),
        findings_(&findings),
        frames_(builder) {}

  void operator()(LineCursor& lines) {
    check_last_line(lines.get_remaining_text());
    const std::function<void(std::string_view)> skip_line = [&](std::string_view line) {
      const std::optional<PerfFrame> frame = parse_perf_frame(line);
      const bool is_frame = frame && (frame->has_module_path() || frame->symbol.contains("+0x"));
      builder_->skip_line(lines.get_line_number(),
                          is_frame
                              ? "the frame has no sample header; perf script -F must include comm"
                              : "expected the header of a sample",
                          is_frame ? SkippedCost::kOneSample : SkippedCost::kNone);
    };
    event_.reset();  // Other blocks may have changed the builder's current metric.
    while (read_perf_sample(lines, sample_, skip_line)) add_sample();
  }

 private:
  /// Only the last block can end without a line feed.
  void check_last_line(std::string_view text) {
    const std::string_view line = trim(text.substr(text.rfind('\n') + 1));
    if (!has_modules_ || line.empty() || line.ends_with(')')) return;
    const std::optional<PerfHeader> header = parse_perf_header(line);
    if (header ? !header->is_side_band() : parse_perf_frame(line).has_value()) {
      findings_->is_truncated = true;
    }
  }

  void switch_event(const PerfHeader& header) {
    event_ = header.event;
    const std::string metric = get_event_metric(header.event, requested_metric_);
    builder_->set_current_metric(builder_->intern_metric(metric));
    is_event_requested_ = matches_requested_metric(metric, requested_metric_);
    if (!header.period.empty() && metrics_with_period_.insert(metric).second) {
      const std::scoped_lock lock(findings_->mutex);
      findings_->metrics_with_period.insert(metric);
    }
  }

  void add_sample() {
    const PerfHeader& header = sample_.header;
    if (header.event != event_) switch_event(header);
    if (!is_event_requested_) return;
    if (header.command != command_) {
      command_ = header.command;
      command_frame_ = command_.empty() ? kNoFrame : intern_perf_command(command_, *builder_);
    }
    const PerfFrameCache::Stack stack = frames_.resolve_stack(sample_, command_frame_);
    if (stack.frames.empty() && stack.has_invalid_line) return;
    const double period =
        header.period.empty() ? 1 : static_cast<double>(parse_digits(header.period));
    builder_->add_sample(stack.frames, {period, 1});
    if (!stack.frames.empty())
      builder_->add_line_value(stack.frames.back(), stack.leaf_line, period);
  }

  ProfileBuilder* builder_;
  std::string_view requested_metric_;
  bool has_modules_;
  PerfScriptFindings* findings_;
  PerfFrameCache frames_;
  PerfSample sample_;
  std::optional<std::string_view> event_;
  bool is_event_requested_ = false;
  std::set<std::string> metrics_with_period_;
  std::string command_;
  FrameId command_frame_ = kNoFrame;
};

/// What the first bytes of the output say about all of it.
struct PerfScriptPreview {
  std::vector<std::string> recorded_metrics;  ///< From `--header`, in order.
  std::map<std::string, SamplingInterval, std::less<>> intervals;
  bool has_modules = false;
};

/// Parses `# event : name = cycles, ... { sample_period, sample_freq } = 999, ... freq = 1`.
void parse_event_comments(std::string_view text, std::string_view requested_metric,
                          PerfScriptPreview& preview) {
  constexpr std::string_view kFrequencyLabel = "sample_freq } = ";
  for (LineCursor lines(text); lines.has_line();) {
    std::string_view line = trim(lines.read_line());
    if (!take_prefix(line, "# event : name = ")) continue;
    const std::string& metric = preview.recorded_metrics.emplace_back(
        get_event_metric(line.substr(0, line.find(", ")), requested_metric));
    const std::size_t label_index = line.find(kFrequencyLabel);
    if (label_index == std::string_view::npos || !line.contains(", freq = 1")) continue;
    const std::uint64_t hertz = parse_digits(line.substr(label_index + kFrequencyLabel.size()));
    if (hertz > 0) preview.intervals[metric] = {1e9 / static_cast<double>(hertz)};
  }
}

PerfScriptPreview preview_perf_script(std::string_view text, std::string_view requested_metric) {
  PerfScriptPreview preview;
  parse_event_comments(text, requested_metric, preview);
  std::map<std::pair<std::string_view, std::string_view>, double> last_times;
  std::map<std::string, std::vector<double>> deltas_by_metric;
  PerfSample sample;
  for (LineCursor lines(text); read_perf_sample(lines, sample, [](std::string_view) {});) {
    const PerfHeader& header = sample.header;
    const std::optional<PerfFrame> leaf =
        parse_perf_frame(sample.get_line_count() > 0 ? sample.get_line(0) : header.frame_text);
    if (leaf && !leaf->module.empty()) preview.has_modules = true;
    if (!header.period.empty() && preview.has_modules) break;
    const std::optional<double> time = parse_number(header.time);
    if (!time) continue;
    // Consecutive samples of a running thread are one interval apart.
    double& last_time = last_times.try_emplace({header.event, header.tid}, *time).first->second;
    if (*time > last_time) {
      deltas_by_metric[get_event_metric(header.event, requested_metric)].push_back(
          1e9 * (*time - last_time));
    }
    last_time = *time;
  }
  for (auto& [metric, deltas] : deltas_by_metric) {
    if (const std::optional<SamplingInterval> interval = estimate_interval(std::move(deltas))) {
      preview.intervals.try_emplace(metric, *interval);
    }
  }
  return preview;
}

/// Samples are printed in time order, so which event comes first must not decide.
void sort_by_preference(std::vector<std::string>& metrics, const PerfScriptPreview& preview) {
  std::ranges::sort(metrics, {}, [&](const std::string& metric) {
    return std::tuple(std::ranges::find(preview.recorded_metrics, metric),
                      !is_cpu_time_event(metric), std::string_view(metric));
  });
}

}  // namespace

DetectionScore score_perf_script_header(const InputHeader& header) {
  // Such as a shell prompt, or perf's own warnings.
  constexpr int kMaxPreambleLines = 20;
  // Samples with neither a frame nor an event resemble the lines of a log.
  constexpr int kMaxSamplesChecked = 20;
  int invalid_count = 0;
  DetectionScore score = DetectionScore::kNone;
  LineCursor lines(header.bytes);
  PerfSample sample;
  const auto count_invalid_line = [&](std::string_view line) {
    // Frames without a header: the parser reports them.
    const std::optional<PerfFrame> frame = parse_perf_frame(line);
    if (frame && frame->has_module_path()) score = std::max(score, DetectionScore::kPartial);
    if (++invalid_count > kMaxPreambleLines) lines = LineCursor("");
  };
  for (int count = 0;
       count < kMaxSamplesChecked && read_perf_sample(lines, sample, count_invalid_line); ++count) {
    const PerfHeader& fields = sample.header;
    if (fields.command.contains(';')) continue;
    const std::string_view first_line = sample.get_line_count() > 0 ? sample.get_line(0) : "";
    const std::optional<PerfFrame> caller = parse_perf_frame(first_line);
    const std::optional<PerfFrame> leaf = parse_perf_frame(fields.frame_text);
    if ((caller && (first_line.starts_with('\t') || caller->has_module_path())) ||
        (leaf && (fields.is_unambiguous() || std::ranges::any_of(leaf->symbol, is_letter)))) {
      // Text that merely resembles samples has many other lines too.
      constexpr int kMaxTitleLines = 3;
      if (fields.is_unambiguous() || invalid_count <= kMaxTitleLines)
        return DetectionScore::kStructure;
    }
    if (!fields.time.empty() && !fields.tid.empty() && invalid_count <= count) {
      score = DetectionScore::kHeuristic;
    }
  }
  // A long run of side-band records can fill the header.
  const bool has_side_band = invalid_count == 0 && header.bytes.contains(": PERF_RECORD_");
  return has_side_band ? DetectionScore::kStructure : score;
}

void parse_perf_script(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  const PerfScriptPreview preview = preview_perf_script(peek_header(input), options.metric);
  PerfScriptFindings findings;
  parse_records(input, find_perf_sample_boundary, builder, [&](ProfileBuilder& block_builder) {
    return PerfBlockParser(block_builder, options.metric, preview.has_modules, findings);
  });
  if (findings.is_truncated) {
    throw input.make_line_error("the file is cut off in the middle of a sample");
  }
  std::vector<std::string> metrics = builder.list_metrics();
  if (metrics.empty()) return;
  sort_by_preference(metrics, preview);
  const auto metric = std::ranges::find_if(metrics, [&](const std::string& name) {
    return matches_requested_metric(name, options.metric);
  });
  if (metric == metrics.end()) throw make_unknown_metric_error(input, options.metric, metrics);
  builder.set_current_metric(builder.intern_metric(*metric));
  Profile& profile = builder.get_profile();
  profile.metric = get_base_event(*metric);
  if (options.metric.empty() && metrics.size() > 1) {
    profile.notes.push_back(format_metric_note(*metric, metrics));
  }
  const auto interval = preview.intervals.find(*metric);
  if (findings.metrics_with_period.contains(*metric)) {
    profile.unit = metric->empty() ? parse_unit("events") : get_event_unit(*metric);
  } else if (interval != preview.intervals.end() && is_cpu_time_event(*metric)) {
    profile.interval = interval->second;
  }
}

}  // namespace flamediff
