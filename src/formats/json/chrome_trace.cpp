#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flamediff/formats/input_format.h"
#include "flamediff/formats/json/v8_nodes.h"

namespace flamediff {
namespace {

/// The content of one event's `args.data`, or of all the chunks of a profile.
struct TraceProfileData {
  V8Nodes nodes;
  std::vector<std::uint32_t> sample_ids;
  std::vector<std::uint32_t> sample_lines;  ///< Parallel to `sample_ids`; 0 if unknown.
  std::vector<double> time_deltas;
  std::string source;  ///< What started the profiler: `Inspector`, `Internal`...
};

struct TraceProfile {
  TraceProfileData data;
  std::optional<std::string> thread_id;  ///< Unset if the trace lacks the profile's start.
};

class ChromeTraceParser {
 public:
  explicit ChromeTraceParser(ProfileBuilder& builder) : builder_(builder) {}

  void parse_trace(Input& input) {
    JsonRoutes routes;
    add_event_routes(routes, "traceEvents[]");
    routes.add_route("").elements = &routes.add_route("traceEvents[]");
    routes.parse(input);
    if (profiles_.empty()) {
      throw Error(
          "{}: this trace has no CPU profile events; record with the trace category "
          "disabled-by-default-v8.cpu_profiler, and in Node also with --cpu-prof",
          input.get_name());
    }
    add_selected_profiles();
  }

 private:
  /// A process id, and a profile or thread id within that process.
  using ScopedId = std::pair<std::string, std::string>;

  void add_event_routes(JsonRoutes& routes, const std::string& path) {
    // Events of other kinds use these members for values of any type.
    const auto add_lenient_route = [&](const char* member) -> JsonRoute& {
      JsonRoute& route = routes.add_route(path + member);
      route.ignores_other_types = true;
      return route;
    };
    const auto add_text_route = [&](const char* member, std::string& text) {
      JsonRoute& route = add_lenient_route(member);
      route.on_string = [&text](std::string_view value) { text = value; };
      route.on_integer = [&text](std::int64_t value) { text = std::to_string(value); };
    };
    routes.add_route(path).on_close = [this] { close_event(); };
    add_text_route(".name", event_name_);
    add_text_route(".pid", process_id_);
    add_text_route(".tid", thread_id_);
    add_text_route(".id", profile_id_);
    add_text_route(".args.data.source", event_.source);
    for (const char* const member : {".args", ".args.data", ".args.data.lines"}) {
      add_lenient_route(member);
    }
    add_lenient_route(".args.data.lines[]").on_integer = [this](std::int64_t line) {
      event_.sample_lines.push_back(std::in_range<std::uint32_t>(line) ? line : 0);
    };
    const std::string profile_path = path + ".args.data.cpuProfile";
    node_parser_.add_flat_routes(routes, profile_path + ".nodes");
    routes.add_route(profile_path + ".samples[]").on_number = [this](double id) {
      event_.sample_ids.push_back(to_json_index(id));
    };
    for (const std::string& parent_path : {path + ".args.data", profile_path}) {
      routes.add_route(parent_path + ".timeDeltas[]").on_number = [this](double microseconds) {
        event_.time_deltas.push_back(microseconds);
      };
    }
  }

  void close_event() {
    // Old traces embed a whole profile in one event, whose id is not unique.
    const bool is_embedded = event_name_ == "CpuProfile";
    if (is_embedded) profile_id_ = fmt::format("embedded {}", profiles_.size());
    if (is_embedded || event_name_ == "Profile" || event_name_ == "ProfileChunk") {
      TraceProfile& profile = profiles_[{process_id_, profile_id_}];
      // A chunk's `tid` is that of the sampler thread.
      if (event_name_ != "ProfileChunk") profile.thread_id = thread_id_;
      append_event_data(profile.data);
    }
    event_ = {};
    for (std::string* text : {&event_name_, &process_id_, &thread_id_, &profile_id_}) text->clear();
  }

  void append_event_data(TraceProfileData& data) {
    event_.sample_lines.resize(event_.sample_ids.size());
    data.nodes.nodes.append_range(event_.nodes.nodes);
    data.nodes.edges.append_range(event_.nodes.edges);
    data.nodes.line_ticks.append_range(event_.nodes.line_ticks);
    data.sample_ids.append_range(event_.sample_ids);
    data.sample_lines.append_range(event_.sample_lines);
    data.time_deltas.append_range(event_.time_deltas);
    if (!event_.source.empty()) data.source = event_.source;
  }

  /// Profilers with different sources sample one thread concurrently, so only one source counts
  /// for each thread: `Inspector`, which the user started explicitly, or else the first.
  void add_selected_profiles() {
    std::map<ScopedId, std::string> source_by_thread;
    for (const auto& [id, profile] : profiles_) {
      if (profile.data.sample_ids.empty() || !profile.thread_id) continue;
      const std::string& source = profile.data.source;
      const auto entry = source_by_thread.try_emplace({id.first, *profile.thread_id}, source).first;
      if (source == "Inspector") entry->second = source;
    }
    V8IntervalEstimator interval_estimator;
    std::size_t skipped_count = 0;
    std::size_t orphan_sample_count = 0;
    for (const auto& [id, profile] : profiles_) {
      if (!profile.thread_id) orphan_sample_count += profile.data.sample_ids.size();
      if (profile.data.sample_ids.empty() || !profile.thread_id) continue;
      if (source_by_thread.at({id.first, *profile.thread_id}) != profile.data.source) {
        ++skipped_count;
        continue;
      }
      add_samples(profile.data);
      for (const double delta : profile.data.time_deltas) interval_estimator.add_time_delta(delta);
    }
    builder_.get_profile().interval = interval_estimator.get_interval();
    report_orphan_samples(orphan_sample_count);
    if (skipped_count > 0) {
      builder_.get_profile().notes.emplace_back(
          "Several profilers sampled the same thread; the samples of only one were read.");
    }
  }

  /// Their nodes were in earlier chunks. A few often remain from the previous tracing session.
  void report_orphan_samples(std::size_t sample_count) {
    constexpr double kMaxIgnoredFraction = 0.1;
    if (sample_count == 0) return;
    Profile& profile = builder_.get_profile();
    profile.is_incomplete |=
        static_cast<double>(sample_count) > kMaxIgnoredFraction * builder_.finish_run().get_total();
    profile.warnings.push_back(
        fmt::format("{}: ignored {} samples of a profile whose start is not in the trace",
                    profile.source, sample_count));
  }

  void add_samples(const TraceProfileData& data) {
    const V8Tree tree(data.nodes, builder_);
    for (std::size_t i = 0; i < data.sample_ids.size(); ++i) {
      const NodeId node = tree.get_node(data.sample_ids[i]);
      builder_.add_sample(node, {1, 1});
      if (node == kRoot) continue;
      builder_.add_line_value(builder_.get_profile().tree[node].frame, data.sample_lines[i], 1);
    }
  }

  ProfileBuilder& builder_;
  TraceProfileData event_;
  V8NodeParser node_parser_{builder_, event_.nodes};
  std::string event_name_;
  std::string process_id_;
  std::string thread_id_;
  std::string profile_id_;
  std::map<ScopedId, TraceProfile> profiles_;
};

}  // namespace

DetectionScore score_chrome_trace_header(const InputHeader& header) {
  const JsonOutline& json = header.json;
  // DevTools writes `metadata` first, and it may hold megabytes of source maps.
  return json.has_path("traceEvents") || json.has_path("[].ph") ||
                 json.has_path("metadata.dataOrigin") ||
                 json.has_path("metadata.enhancedTraceVersion")
             ? DetectionScore::kStructure
             : DetectionScore::kNone;
}

void parse_chrome_trace(Input& input, const ReadOptions& /*options*/, ProfileBuilder& builder) {
  ChromeTraceParser(builder).parse_trace(input);
}

}  // namespace flamediff
