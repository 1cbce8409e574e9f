#include <algorithm>
#include <array>
#include <bitset>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "flamediff/base/scan.h"
#include "flamediff/formats/binary/jfr_stacks.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/formats/metric.h"

namespace flamediff {
namespace {

constexpr std::string_view kJfrMagic{"FLR\0", 4};
constexpr std::size_t kJfrHeaderBytes = 68;
constexpr std::uint64_t kMaxJfrChunkBytes = std::uint64_t{2} << 30;
constexpr std::uint64_t kJfrCheckpointTypeId = 1;

/// Groups of events whose weights may be added, in order of preference. Two of them measure
/// allocation, and the JDK can record both at once.
enum JfrSeries : std::uint8_t {
  kCpuSeries,
  kCpuTimeSeries,
  kWallSeries,
  kAllocationSeries,
  kTlabSeries,
  kNativeSeries,
  kJfrSeriesCount
};

struct JfrMetric {
  std::string_view name;
  std::string_view unit;
};

constexpr std::array<JfrMetric, kJfrSeriesCount> kJfrMetrics{{{"cpu", "samples"},
                                                              {"cpu-time", "nanoseconds"},
                                                              {"wall", "samples"},
                                                              {"alloc", "bytes"},
                                                              {"alloc", "bytes"},
                                                              {"native", "samples"}}};

struct JfrEventKind {
  std::string_view type_name;
  JfrSeries series;
  std::string_view weight_field;  ///< Empty if every event has weight 1.
};

constexpr auto kJfrEventKinds = std::to_array<JfrEventKind>({
    {"jdk.ExecutionSample", kCpuSeries, ""},
    {"jdk.CPUTimeSample", kCpuTimeSeries, "samplingPeriod"},
    {"profiler.WallClockSample", kWallSeries, "samples"},
    {"jdk.ObjectAllocationSample", kAllocationSeries, "weight"},
    {"jdk.ObjectAllocationInNewTLAB", kTlabSeries, "tlabSize"},
    {"jdk.ObjectAllocationOutsideTLAB", kTlabSeries, "allocationSize"},
    {"jdk.NativeMethodSample", kNativeSeries, ""},
});

struct JfrChunkHeader {
  std::uint64_t size;
  std::uint64_t metadata_position;
  double nanoseconds_per_tick;
  bool is_finished;
};

JfrChunkHeader parse_jfr_chunk_header(ByteReader reader) {
  if (reader.read_bytes(kJfrMagic.size()) != kJfrMagic) {
    throw reader.seek_to(0).make_error("the JFR file is corrupt: expected a chunk header");
  }
  if (const std::uint64_t version = reader.read_big_endian(2); version != 2) {
    throw reader.make_error(fmt::format(
        "JFR format version {} is not supported; record with OpenJDK 8u262 or later", version));
  }
  JfrChunkHeader header{};
  header.size = reader.seek_to(8).read_big_endian(8);
  header.metadata_position = reader.seek_to(24).read_big_endian(8);
  const std::uint64_t ticks_per_second = reader.seek_to(56).read_big_endian(8);
  header.nanoseconds_per_tick = 1e9 / static_cast<double>(std::max(ticks_per_second, 1UL));
  header.is_finished = reader.seek_to(64).read_byte() == 0;
  if ((reader.seek_to(67).read_byte() & 1) == 0) {
    throw reader.make_error("JFR chunks without compressed integers are not supported");
  }
  if (header.size > kMaxJfrChunkBytes) {
    throw reader.make_error(fmt::format("a JFR chunk declares {} bytes; the limit is {} GiB",
                                        header.size, kMaxJfrChunkBytes >> 30));
  }
  return header;
}

/// The sums of the sample weights and of their squares, which give the effective sample count.
struct WeightSums {
  double sum = 0;
  double square_sum = 0;
};

/// By stack trace key.
using JfrStackWeights = std::unordered_map<std::uint64_t, WeightSums>;

/// Calls `visit(type_id, reader)` for each event of a chunk.
template <typename Visit>
void for_each_jfr_event(const JfrChunk& chunk, Visit visit) {
  for (ByteReader events = chunk.get_bytes().seek_to(kJfrHeaderBytes);
       events.get_remaining_size() > 0;) {
    ByteReader event = read_jfr_event(events);
    const std::uint64_t type_id = read_jfr_integer(event);
    visit(type_id, event);
  }
}

class JfrParser {
 public:
  JfrParser(Input& input, const ReadOptions& options, ProfileBuilder& builder)
      : input_(input), options_(options), builder_(builder) {}

  void parse_recording() {
    while (!input_.peek(1).empty() && parse_next_chunk()) {
    }
    if (!selected_series_) throw make_no_samples_error();
    add_samples();
    describe_metric();
  }

 private:
  struct StackSample {
    JfrStack stack;
    WeightSums weights;
  };

  /// Returns false if no complete chunk can follow.
  bool parse_next_chunk() {
    const std::string_view header_bytes = input_.peek(kJfrHeaderBytes);
    if (header_bytes.size() < kJfrHeaderBytes) return report_partial_chunk();
    const JfrChunkHeader header = parse_jfr_chunk_header({input_, header_bytes});
    const std::string_view bytes = input_.peek(header.size).substr(0, header.size);
    if (header.metadata_position == 0 || bytes.size() < std::max(header.size, kJfrHeaderBytes)) {
      return report_partial_chunk();
    }
    JfrChunk chunk({input_, bytes}, header.metadata_position);
    for_each_jfr_event(chunk, [&](std::uint64_t type_id, ByteReader& event) {
      if (type_id == kJfrCheckpointTypeId) chunk.index_checkpoint(event);
    });
    select_samples(chunk, sum_event_weights(chunk, header));
    parse_diagnostic_events(chunk);
    input_.consume(header.size);
    if (!header.is_finished) {
      builder_.mark_incomplete(
          input_.make_offset_error(input_.get_offset(), "the JVM did not finish this JFR recording")
              .what());
    }
    return header.is_finished;
  }

  /// Earlier chunks are self-contained, so they remain usable.
  bool report_partial_chunk() {
    const std::uint64_t chunk_offset = input_.get_offset();
    const Error error = input_.make_offset_error(
        chunk_offset, "the JFR chunk that starts here is cut off, or was never finished");
    if (!selected_series_) throw error;
    builder_.mark_incomplete(fmt::format("{}; only the chunks before it were read", error.what()));
    return false;
  }

  static std::array<JfrStackWeights, kJfrSeriesCount> sum_event_weights(
      const JfrChunk& chunk, const JfrChunkHeader& header) {
    struct EventReader {
      std::uint64_t type_id;
      const JfrEventKind* kind;
      JfrRecordReader fields;
    };
    std::vector<EventReader> readers;
    for (const JfrEventKind& kind : kJfrEventKinds) {
      if (const JfrType* const type = chunk.find_type(kind.type_name)) {
        readers.push_back({type->id,
                           &kind,
                           {type, {"stackTrace", "state", kind.weight_field, "allocationSize"}}});
      }
    }
    // Only async-profiler has this state. Its execution samples in other states are wall-clock.
    std::optional<std::uint64_t> cpu_state;
    for (const auto& [key, name] : chunk.read_enumeration("jdk.types.ThreadState", "name")) {
      if (name == "STATE_DEFAULT") cpu_state = key;
    }

    std::array<JfrStackWeights, kJfrSeriesCount> weights;
    for_each_jfr_event(chunk, [&](std::uint64_t type_id, ByteReader& event) {
      const auto reader = std::ranges::find(readers, type_id, &EventReader::type_id);
      if (reader == readers.end()) return;
      const auto [stack_key, state, field_value, object_size] = reader->fields.read_record(event);
      JfrSeries series = reader->kind->series;
      if (series == kCpuSeries && cpu_state && state != *cpu_state) series = kWallSeries;
      double weight = 1;
      if (!reader->kind->weight_field.empty()) {
        const std::uint64_t value = field_value != 0 ? field_value : object_size;
        weight = static_cast<double>(static_cast<std::int64_t>(value));
      }
      if (series == kCpuTimeSeries) weight = std::round(weight * header.nanoseconds_per_tick);
      if (weight <= 0) return;
      WeightSums& sums = weights[series][stack_key];
      sums.sum += weight;
      // A wall-clock event's weight is a number of samples, not the weight of one.
      sums.square_sum += series == kWallSeries ? weight : weight * weight;
    });
    return weights;
  }

  /// Keeps the samples of the most preferred series that the chunks so far have.
  void select_samples(const JfrChunk& chunk,
                      const std::array<JfrStackWeights, kJfrSeriesCount>& weights) {
    for (std::size_t series = 0; series < kJfrSeriesCount; ++series) {
      if (weights[series].empty()) continue;
      recorded_series_.set(series);
      const bool is_eligible =
          options_.metric.empty() || options_.metric == kJfrMetrics[series].name;
      if (is_eligible && series < selected_series_.value_or(kJfrSeriesCount)) {
        selected_series_ = series;
        samples_.clear();
      }
    }
    if (!selected_series_) return;
    // Sorted, so that frame ids do not depend on the hash table.
    std::vector<std::pair<std::uint64_t, WeightSums>> stacks(std::from_range,
                                                             weights[*selected_series_]);
    std::ranges::sort(stacks, {}, [](const auto& stack) { return stack.first; });
    JfrStackResolver resolver(chunk, builder_);
    for (const auto& [key, sums] : stacks) samples_.push_back({resolver.insert_stack(key), sums});
  }

  /// Reads the sampling periods, and the counts of lost data.
  void parse_diagnostic_events(const JfrChunk& chunk) {
    const JfrType* const setting_type = chunk.find_type("jdk.ActiveSetting");
    const JfrType* const execution_type = chunk.find_type("jdk.ExecutionSample");
    const JfrType* const lost_samples_type = chunk.find_type("jdk.CPUTimeSamplesLost");
    const JfrType* const data_loss_type = chunk.find_type("jdk.DataLoss");
    const JfrRecordReader setting_reader(setting_type, {"id", "name", "value"});
    const JfrRecordReader lost_samples_reader(lost_samples_type, {"lostSamples"});
    const JfrRecordReader data_loss_reader(data_loss_type, {"amount"});
    for_each_jfr_event(chunk, [&](std::uint64_t type_id, ByteReader& event) {
      const auto has_type = [&](const JfrType* type) { return type && type->id == type_id; };
      if (has_type(lost_samples_type)) {
        lost_sample_count_ += static_cast<double>(lost_samples_reader.read_record(event)[0]);
      } else if (has_type(data_loss_type)) {
        lost_byte_count_ += static_cast<double>(data_loss_reader.read_record(event)[0]);
      } else if (has_type(setting_type) && execution_type != nullptr) {
        const JfrRecordReader::Values setting = setting_reader.read_record(event);
        if (setting[0] != execution_type->id) return;
        execution_settings_[chunk.read_string(setting[1])] = chunk.read_string(setting[2]);
      }
    });
  }

  [[nodiscard]] std::vector<std::string> list_metrics() const {
    std::vector<std::string> names;
    for (std::size_t series = 0; series < kJfrSeriesCount; ++series) {
      const std::string_view name = kJfrMetrics[series].name;
      if (recorded_series_[series] && !std::ranges::contains(names, name)) names.emplace_back(name);
    }
    return names;
  }

  [[nodiscard]] Error make_no_samples_error() const {
    if (recorded_series_.any()) {
      return make_unknown_metric_error(input_, options_.metric, list_metrics());
    }
    return Error(
        "{}: this JFR recording has no CPU, wall-clock or allocation samples; record "
        "with settings=profile",
        input_.get_name());
  }

  void add_samples() {
    WeightSums total;
    double truncated_weight = 0;
    for (const auto& [stack, weights] : samples_) {
      builder_.add_sample(stack.node,
                          {weights.sum, weights.sum * weights.sum / weights.square_sum});
      builder_.add_line_value(stack.leaf_frame, stack.leaf_line, weights.sum);
      total.sum += weights.sum;
      total.square_sum += weights.square_sum;
      if (stack.is_truncated) truncated_weight += weights.sum;
    }
    builder_.finish_run().sampling = SampleWeight{total.square_sum / total.sum};
    if (truncated_weight > 0) {
      builder_.get_profile().notes.push_back(fmt::format(
          "{:.1f}% of {} is in truncated stacks, so the totals of outer callers are too low; "
          "-XX:FlightRecorderOptions:stackdepth=2048 records whole stacks.",
          100 * truncated_weight / total.sum, input_.get_name()));
    }
    report_lost_data(total.sum * total.sum / total.square_sum);
  }

  void report_lost_data(double sample_count) {
    if (lost_byte_count_ > 0) {
      builder_.mark_incomplete(fmt::format("{}: the JVM dropped {} bytes of events (jdk.DataLoss)",
                                           input_.get_name(), lost_byte_count_));
    }
    if (selected_series_ != kCpuTimeSeries || lost_sample_count_ == 0) return;
    // The sampler loses a few samples in most recordings.
    constexpr double kMaxLostFraction = 0.01;
    Profile& profile = builder_.get_profile();
    profile.is_incomplete |= lost_sample_count_ > kMaxLostFraction * sample_count;
    profile.warnings.push_back(fmt::format("{}: the JVM lost {} CPU-time samples and kept {:.0f}",
                                           input_.get_name(), lost_sample_count_, sample_count));
  }

  void describe_metric() {
    Profile& profile = builder_.get_profile();
    profile.metric = kJfrMetrics[*selected_series_].name;
    profile.unit = parse_unit(kJfrMetrics[*selected_series_].unit);
    if (const std::vector<std::string> names = list_metrics();
        options_.metric.empty() && names.size() > 1) {
      profile.notes.push_back(format_metric_note(profile.metric, names));
    }
    if (selected_series_ == kCpuSeries || selected_series_ == kWallSeries) {
      profile.requested_period = get_requested_period();
    }
  }

  /// Returns nanoseconds, or 0 if the recording has no settings. The JDK writes `period`, such as
  /// `10 ms`. async-profiler writes nanoseconds, and 0 for its default.
  [[nodiscard]] double get_requested_period() const {
    const bool is_wall = selected_series_ == kWallSeries;
    for (const char* const name : {is_wall ? "wall" : "period", "interval"}) {
      const auto setting = execution_settings_.find(name);
      if (setting == execution_settings_.end()) continue;
      std::string_view text = setting->second;
      if (text == "0") return is_wall ? 50e6 : 10e6;
      const auto count = static_cast<double>(parse_digits(take_leading(text, is_digit)));
      return count * parse_unit(trim(text)).size;
    }
    return 0;
  }

  Input& input_;
  const ReadOptions& options_;
  ProfileBuilder& builder_;
  std::bitset<kJfrSeriesCount> recorded_series_;
  std::optional<std::size_t> selected_series_;
  std::vector<StackSample> samples_;
  std::map<std::string, std::string> execution_settings_;
  double lost_sample_count_ = 0;
  double lost_byte_count_ = 0;
};

}  // namespace

DetectionScore score_jfr_header(const InputHeader& header) {
  return header.bytes.starts_with(kJfrMagic) ? DetectionScore::kMagicNumber : DetectionScore::kNone;
}

void parse_jfr(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  JfrParser(input, options, builder).parse_recording();
}

}  // namespace flamediff
