#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "flamediff/base/limits.h"
#include "flamediff/base/scan.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/formats/metric.h"
#include "flamediff/io/json_routes.h"

namespace flamediff {
namespace {

struct SharedFrame {
  std::string name;
  std::string file;
  Position position;
};

struct Event {
  bool is_open = false;
  std::optional<FrameId> frame;
  std::optional<double> time;
};

/// One entry of `profiles`, whose members may arrive in any order.
struct ProfileEntry {
  Unit unit;
  std::vector<std::uint32_t> samples;  ///< Indices of the stacks that were parsed.
  std::vector<double> weights;
  std::vector<StackAmount> spans;  ///< The time between each two events.
  std::optional<double> last_event_time;
};

/// The profiles of a file whose units have one dimension. They are added up.
struct SpeedscopeMetric {
  Unit unit;
  double smallest_weight = limits::kAmount;
  /// Writers that merge equal samples give each entry an integer multiple of the period.
  bool has_period = true;
  bool has_events = false;
  std::optional<double> event_interval;
};

std::string get_metric_name(const Unit& unit) {
  if (unit.dimension == Dimension::kTime) return "time";
  return unit.dimension == Dimension::kBytes ? "bytes" : unit.name;
}

/// Sampling profilers write evented profiles too. Their shortest spans are one sample each, and
/// those of a tracer are too short to matter. A few round spans show no interval, and a few long
/// ones only bound it: it is at most `max_interval`.
std::optional<double> estimate_event_interval(std::vector<StackAmount> spans, double max_interval) {
  constexpr std::size_t kMinSpanCount = 20;
  if (spans.size() < kMinSpanCount &&
      std::ranges::all_of(spans, is_integer, &StackAmount::amount)) {
    return std::nullopt;
  }
  const auto fifth_percentile = spans.begin() + std::ssize(spans) / 20;
  std::ranges::nth_element(spans, fifth_percentile, {}, &StackAmount::amount);
  return spans.size() < kMinSpanCount ? std::min(fifth_percentile->amount, max_interval)
                                      : fifth_percentile->amount;
}

class SpeedscopeReader {
 public:
  SpeedscopeReader(Input& input, ProfileBuilder& builder) : input_(input), builder_(builder) {}

  /// The tree uses the file's own frame indices, so `shared` may come last.
  void read_profile(const std::string& requested_metric) {
    JsonRoutes routes;
    route_frames(routes);
    route_samples(routes);
    route_events(routes);
    routes.add_route("profiles[].unit").on_string = [this](auto name) {
      entry_.unit = parse_unit(name);
    };
    routes.add_route("profiles[]").on_close = [this] { close_profile_entry(); };
    routes.parse(input_);
    if (used_frame_count_ > profile_.frames.size()) {
      throw Error("{}: frame {} is used, but shared.frames has only {}", input_.get_name(),
                  used_frame_count_ - 1, profile_.frames.size());
    }
    if (!metrics_.empty()) select_metric(requested_metric);
  }

 private:
  void select_metric(const std::string& requested_metric) {
    const std::vector<std::string> names = builder_.list_metrics();
    const auto name =
        requested_metric.empty() ? names.begin() : std::ranges::find(names, requested_metric);
    if (name == names.end()) throw make_unknown_metric_error(input_, requested_metric, names);
    const SpeedscopeMetric& metric = metrics_.at(*name);
    builder_.set_current_metric(builder_.intern_metric(*name));
    profile_.unit = metric.unit;
    profile_.metric = *name;
    if (names.size() > 1 && requested_metric.empty()) {
      profile_.notes.push_back(format_metric_note(*name, names));
    }
    Run& run = builder_.finish_run();
    if (metric.unit == Unit{} || (metric.has_events && !metric.event_interval)) {
      run.sampling = UnknownWeight{};
    } else if (metric.has_events) {
      run.sampling = SampleWeight{*metric.event_interval};
    } else if (metric.has_period) {
      run.sampling = SampleWeight{metric.smallest_weight};
    }
  }

  void route_frames(JsonRoutes& routes) {
    const auto to_position = [](double number) { return to_json_index(std::max(number, 0.0)); };
    routes.add_route("shared.frames[].name").on_string = [this](auto name) { frame_.name = name; };
    routes.add_route("shared.frames[].file").on_string = [this](auto file) { frame_.file = file; };
    routes.add_route("shared.frames[].line").on_number = [=, this](double line) {
      frame_.position.line = to_position(line);
    };
    routes.add_route("shared.frames[].col").on_number = [=, this](double column) {
      frame_.position.column = to_position(column);
    };
    routes.add_route("shared.frames[]").on_close = [this] { add_frame(std::exchange(frame_, {})); };
  }

  void add_frame(const SharedFrame& shared) {
    const std::string_view name =
        shared.name.empty() ? "(anonymous)" : std::string_view(shared.name);
    Frame frame = make_plain_frame(name);
    std::string text;
    if (!shared.file.empty()) {
      frame.text = text = fmt::format("{} ({})", frame.name, shared.file);
      frame.location = shared.file;
      frame.location_in_text = frame.text_is_synthetic = true;
      frame.position = shared.position;
    }
    builder_.append_frame(frame);
  }

  void push_frame(FrameId frame) {
    used_frame_count_ = std::max<std::size_t>(used_frame_count_, std::size_t{frame} + 1);
    stack_.push_back(frame);
    if (stack_.size() > limits::kStackDepth) check_stack_depth(stack_.size());
  }

  void route_samples(JsonRoutes& routes) {
    JsonRoute& frame_route = routes.add_route("profiles[].samples[][]");
    frame_route.on_integer = [this](std::int64_t index) { push_frame(to_json_index(index)); };
    frame_route.on_number = [this](double index) { push_frame(to_json_index(index)); };
    routes.add_route("profiles[].samples[]").on_close = [this] {
      builder_.defer_stack(stack_);
      entry_.samples.push_back(parsed_stack_count_++);
      stack_.clear();
      open_node_ = kRoot;
    };
    routes.add_route("profiles[].samples[]").on_repeat = [this](std::uint32_t stack_index) {
      entry_.samples.push_back(stack_index);
    };
    routes.add_route("profiles[].weights[]").on_number = [this](double weight) {
      if (weight < 0 || weight > limits::kAmount)
        throw JsonContentError("a weight is negative or too large");
      entry_.weights.push_back(weight);
    };
  }

  void route_events(JsonRoutes& routes) {
    routes.add_route("profiles[].events[].type").on_string = [this](std::string_view type) {
      if (type != "O" && type != "C") throw JsonContentError("an event's type is neither O nor C");
      event_.is_open = type == "O";
    };
    routes.add_route("profiles[].events[].frame").on_number = [this](double frame) {
      event_.frame = to_json_index(frame);
    };
    routes.add_route("profiles[].events[].at").on_number = [this](double time) {
      event_.time = time;
    };
    routes.add_route("profiles[].events[]").on_close = [this] {
      add_event(std::exchange(event_, {}));
    };
  }

  void add_event(const Event& event) {
    if (!event.frame || !event.time || std::abs(*event.time) > limits::kAmount) {
      throw JsonContentError("an event lacks its frame or its time");
    }
    const double span = *event.time - entry_.last_event_time.value_or(*event.time);
    if (span < 0) throw JsonContentError("an event is earlier than the one before it");
    if (span > 0 && open_node_ != kRoot) entry_.spans.push_back({open_node_, span});
    entry_.last_event_time = event.time;
    if (event.is_open) {
      push_frame(*event.frame);
      open_node_ = builder_.insert_node(open_node_, *event.frame);
      return;
    }
    if (open_node_ == kRoot || stack_.back() != *event.frame) {
      throw JsonContentError("an event closes a frame that is not the innermost open one");
    }
    stack_.pop_back();
    open_node_ = profile_.tree[open_node_].parent;
  }

  void close_profile_entry() {
    leaf_by_parsed_stack_.append_range(builder_.take_deferred_nodes());
    ProfileEntry entry = std::exchange(entry_, {});
    if (!stack_.empty()) throw JsonContentError("a profile ends with frames still open");
    if (entry.samples.size() != entry.weights.size()) {
      throw JsonContentError("a profile's samples and weights differ in number");
    }
    if (entry.spans.empty() && entry.samples.empty()) return;
    const std::string name = get_metric_name(entry.unit);
    builder_.set_current_metric(builder_.intern_metric(name));
    SpeedscopeMetric& metric = metrics_.try_emplace(name, entry.unit).first->second;
    const double scale = entry.unit.size / metric.unit.size;
    add_sampled_values(entry, scale, metric);
    for (const StackAmount& span : entry.spans)
      builder_.add_sample(span.node, {span.amount * scale});
    metric.has_events = metric.has_events || !entry.spans.empty();
    constexpr double kLongestUsualIntervalNanoseconds = 1e7;
    const double max_interval = metric.unit.dimension == Dimension::kTime
                                    ? kLongestUsualIntervalNanoseconds / (metric.unit.size * scale)
                                    : limits::kAmount;
    if (const std::optional<double> interval =
            estimate_event_interval(std::move(entry.spans), max_interval)) {
      metric.event_interval =
          std::min(metric.event_interval.value_or(limits::kAmount), *interval * scale);
    }
  }

  void add_sampled_values(const ProfileEntry& entry, double scale, SpeedscopeMetric& metric) {
    for (const double weight : entry.weights) {
      if (weight > 0) metric.smallest_weight = std::min(metric.smallest_weight, weight * scale);
    }
    // Every integer is a multiple of 1, which shows a period only if the unit is coarse.
    if (metric.smallest_weight == 1 && metric.unit.size < 1e6) metric.has_period = false;
    for (std::size_t index = 0; index < entry.samples.size(); ++index) {
      const double weight = entry.weights[index] * scale;
      builder_.add_sample(leaf_by_parsed_stack_[entry.samples[index]], {weight, 1});
      const double periods = weight / metric.smallest_weight;
      metric.has_period = metric.has_period && std::abs(periods - std::round(periods)) < 1e-6;
    }
  }

  Input& input_;
  ProfileBuilder& builder_;
  Profile& profile_ = builder_.get_profile();
  SharedFrame frame_;
  Event event_;
  ProfileEntry entry_;
  std::vector<FrameId> stack_;
  NodeId open_node_ = kRoot;  ///< The node of the frames that are open.
  std::size_t used_frame_count_ = 0;
  std::uint32_t parsed_stack_count_ = 0;
  std::vector<NodeId> leaf_by_parsed_stack_;
  std::map<std::string, SpeedscopeMetric> metrics_;
};

}  // namespace

DetectionScore score_speedscope_header(const InputHeader& header) {
  const JsonOutline& json = header.json;
  if (json.has_path("$schema") && header.bytes.contains("speedscope.app/file-format-schema")) {
    return DetectionScore::kMagicNumber;
  }
  if (json.has_path("shared.frames")) return DetectionScore::kStructure;
  return json.has_path("profiles") ? DetectionScore::kHeuristic : DetectionScore::kNone;
}

void parse_speedscope(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  SpeedscopeReader(input, builder).read_profile(options.metric);
}

}  // namespace flamediff
