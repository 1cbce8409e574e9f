#include <fmt/format.h>
#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "flamediff/base/scan.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/formats/metric.h"
#include "flamediff/formats/pprof/pprof_locations.h"
#include "flamediff/formats/pprof/pprof_metric.h"

namespace flamediff {
namespace {

class PprofReader {
 public:
  PprofReader(const Input& input, pprof::Decoder& decoder, ProfileBuilder& builder)
      : input_(input), builder_(builder), decoder_(decoder), tables_(decoder.read_tables()) {}

  void read_profile(const std::string& requested_metric) {
    if (tables_.strings.empty()) {
      throw pprof::FormatError("it has no string table, so it may be cut off");
    }
    if (tables_.sample_types.empty()) throw pprof::FormatError("it has no sample type");
    select_metric(requested_metric);
    const pprof::LocationTable locations(tables_, builder_);
    leaf_values_.resize(locations.get_entries().size());
    has_data_.resize(tables_.sample_types.size());
    for (pprof::Sample sample; decoder_.read_sample(sample);) add_sample(sample, locations);
    if (sample_count_ == 0) return reject_empty_metric();
    add_leaf_values(locations.get_entries());
    // A few counts share a divisor by chance.
    constexpr std::size_t kMinScaledSampleCount = 3;
    if (columns_.has_scaled_counts && sample_count_ >= kMinScaledSampleCount) {
      if (has_base_) scale_sample_weight(Side::kBefore);
      scale_sample_weight(Side::kAfter);
    }
  }

 private:
  void select_metric(const std::string& requested_metric) {
    const std::vector<std::string> names = pprof::list_sample_types(tables_);
    const std::size_t index = requested_metric.empty()
                                  ? pprof::find_default_sample_type(tables_)
                                  : std::ranges::find(names, requested_metric) - names.begin();
    if (index == names.size()) throw make_unknown_metric_error(input_, requested_metric, names);
    columns_ = pprof::select_sample_type(tables_, index, builder_.get_profile());
  }

  void add_sample(const pprof::Sample& sample, const pprof::LocationTable& locations) {
    if (sample.values.size() != tables_.sample_types.size()) {
      throw pprof::FormatError("a sample has the wrong number of values");
    }
    // A saved diff holds its baseline as negative samples.
    const bool is_base = std::ranges::any_of(sample.label_keys, [&](std::uint64_t key) {
      return tables_.get_string(key) == "pprof::base";
    });
    const auto value = static_cast<double>(sample.values[columns_.value_index]);
    if (is_base ? value > 0 : value < 0) {
      throw input_.make_offset_error(decoder_.get_offset(),
                                     "a sample is negative, so this is a difference of two "
                                     "profiles; give flamediff those two");
    }
    if (value == 0) {
      for (std::size_t index = 0; index < has_data_.size(); ++index) {
        if (sample.values[index] != 0) has_data_[index] = true;
      }
      return;
    }
    const Side side = is_base ? Side::kBefore : Side::kAfter;
    const auto [frames, leaf_entry] = locations.resolve_stack(sample.location_ids, stack_);
    builder_.add_sample(frames, {std::abs(value), count_samples(sample)}, side);
    if (!frames.empty()) leaf_values_[leaf_entry][side] += std::abs(value);
    has_base_ = has_base_ || is_base;
    ++sample_count_;
  }

  double count_samples(const pprof::Sample& sample) {
    if (!columns_.count_index) return 0;
    const std::int64_t count = sample.values[*columns_.count_index];
    const auto bits = static_cast<std::uint64_t>(count);
    const std::uint64_t magnitude = count < 0 ? 0 - bits : bits;
    if (columns_.has_scaled_counts) count_divisor_ = std::gcd(count_divisor_, magnitude);
    return std::max(1.0, static_cast<double>(magnitude) / columns_.count_per_sample);
  }

  void scale_sample_weight(Side side) {
    if (auto* const weight = std::get_if<SampleWeight>(&builder_.finish_run(side).sampling)) {
      weight->value *= static_cast<double>(std::max<std::uint64_t>(count_divisor_, 1));
    }
  }

  void reject_empty_metric() const {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < has_data_.size(); ++index) {
      if (has_data_[index])
        names.emplace_back(tables_.get_string(tables_.sample_types[index].type));
    }
    if (names.empty()) return;
    throw Error("{}: {} is zero in every sample; select one of these with --metric: {}",
                input_.get_name(), builder_.get_profile().metric, fmt::join(names, ", "));
  }

  /// Adds the source lines, and checks that the code that ran has names.
  void add_leaf_values(std::span<const pprof::LocationTable::Entry> entries) {
    double total = 0;
    double unsymbolized = 0;
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const pprof::LocationTable::Entry& entry = entries[index];
      for (const Side side : {Side::kBefore, Side::kAfter}) {
        const double value = leaf_values_[index][side];
        if (value > 0) builder_.add_line_value(entry.frame, entry.line, value, side);
        total += value;
        if (entry.is_unsymbolized_main) unsymbolized += value;
      }
    }
    if (2 * unsymbolized <= total) return;
    builder_.mark_incomplete(
        fmt::format("{0}: {1:.0f}% of the cost is at addresses with no function name, which cannot "
                    "be compared; "
                    "symbolize the file with: pprof -proto PROGRAM {0} > symbolized.pb.gz",
                    input_.get_name(), 100 * unsymbolized / total));
  }

  const Input& input_;
  ProfileBuilder& builder_;
  pprof::Decoder& decoder_;
  pprof::Tables tables_;
  pprof::MetricColumns columns_;
  std::vector<FrameId> stack_;
  std::vector<ValuePair> leaf_values_;  ///< By entry of the LocationTable.
  std::vector<bool> has_data_;          ///< By sample type, in the samples that were skipped.
  std::size_t sample_count_ = 0;
  std::uint64_t count_divisor_ = 0;
  bool has_base_ = false;
};

}  // namespace

/// Protobuf has no magic number, so this checks that the first fields have the types that a
/// Profile gives them. Text can pass that too, but has no control bytes at its very start.
DetectionScore score_pprof_header(const InputHeader& header) {
  const std::string_view head = header.bytes;
  const bool is_binary = std::ranges::any_of(
      head.substr(0, 24), [](char c) { return c >= 0 && c < ' ' && c != '\n' && !is_blank(c); });
  if (!is_binary) return DetectionScore::kNone;
  constexpr int kFieldsChecked = 8;
  constexpr unsigned kLastField = 15;
  int fields = 0;
  try {
    for (protozero::pbf_reader message(head.data(), head.size());
         fields < kFieldsChecked && message.next(); ++fields) {
      const unsigned tag = message.tag();
      const bool is_nested = message.wire_type() == protozero::pbf_wire_type::length_delimited;
      if (tag > kLastField || (tag != 13 && is_nested != (tag <= 6 || tag == 11)))
        return DetectionScore::kNone;
      message.skip();
    }
  } catch (const protozero::exception&) {
    return fields > 0 ? DetectionScore::kPartial : DetectionScore::kNone;
  }
  return fields == kFieldsChecked ? DetectionScore::kStructure : DetectionScore::kPartial;
}

void parse_pprof(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  const std::string_view bytes = input.peek(limits::kPprofBytes + 1);
  if (bytes.size() > limits::kPprofBytes) {
    throw Error("{}: the profile is larger than {} GiB uncompressed, the limit for pprof",
                input.get_name(), limits::kPprofBytes >> 30);
  }
  pprof::Decoder decoder(bytes);
  try {
    PprofReader(input, decoder, builder).read_profile(options.metric);
  } catch (const protozero::exception&) {
    throw input.make_offset_error(decoder.get_offset(), "the pprof data is cut off or corrupt");
  } catch (const pprof::FormatError& error) {
    throw input.make_offset_error(decoder.get_offset(),
                                  fmt::format("bad pprof data: {}", error.what()));
  }
}

}  // namespace flamediff
