#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>

#include "flamediff/formats/austin_metric.h"
#include "flamediff/formats/folded_line.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/formats/record_parser.h"

namespace flamediff {
namespace {

/// Whether `line` starts with a process and a thread: `P42;T0:43` or `P42;T7f5c8a`.
bool starts_with_austin_ids(std::string_view line) {
  if (!take_prefix(line, "P") || !is_digits(take_until(line, ';')) || !take_prefix(line, "T")) {
    return false;
  }
  const std::string_view thread = line.substr(0, line.find_first_of("; "));
  return std::ranges::any_of(thread, is_digit) && std::ranges::all_of(thread, [](char c) {
           return is_hex_digit(c) || c == ':' || c == 'x';
         });
}

/// `wall`, `cpu`, `memory` or `full`, from the metadata or else from the first sample.
std::string find_austin_mode(std::string_view header) {
  std::string_view mode = "wall";
  for (LineCursor lines(header); lines.has_line();) {
    std::string_view line = trim(lines.read_line());
    if (take_prefix(line, "# mode:")) {
      mode = trim(line);
    } else if (starts_with_austin_ids(line)) {
      if (take_last_word(line).contains(',')) mode = "full";
      break;
    }
  }
  return std::string(mode);
}

/// The value of `metric` in `time`, `bytes` or, in full mode, `time,idle,bytes`.
std::optional<double> parse_austin_value(std::string_view values, std::string_view metric,
                                         bool is_full_mode) {
  const std::optional<double> first = parse_number(take_until(values, ','));
  if (!is_full_mode) return values.empty() ? first : std::nullopt;
  const bool is_idle = take_until(values, ',') == "1";
  const std::optional<double> bytes = parse_number(values);
  if (!first || !bytes) return std::nullopt;
  if (metric == "memory") return bytes;
  return metric == "cpu" && is_idle ? 0 : first;
}

/// Returns the number of samples.
std::size_t parse_austin_block(LineCursor& lines, std::string_view metric, bool is_full_mode,
                               ProfileBuilder& builder) {
  const bool ends_in_line_feed = lines.get_remaining_text().ends_with('\n');
  std::size_t sample_count = 0;
  while (lines.has_line()) {
    const std::string_view line = trim(lines.read_line());
    if (line.empty() || line.starts_with('#')) continue;
    std::string_view stack = line;
    const std::optional<double> value =
        parse_austin_value(take_last_word(stack), metric, is_full_mode);
    if (stack.empty() || !value || std::abs(*value) > limits::kAmount ||
        (*value < 0 && metric != "memory")) {
      const bool is_truncated = !lines.has_line() && !ends_in_line_feed;
      const SkippedCost cost = line.contains(';') ? SkippedCost::kOneSample : SkippedCost::kNone;
      builder.skip_line(lines.get_line_number(), "expected a stack and Austin's metrics",
                        is_truncated ? SkippedCost::kUnbounded : cost);
    } else if (*value > 0) {
      builder.add_folded_sample(trim(stack), SampleValue{*value, 1});
      ++sample_count;
    }
  }
  return sample_count;
}

}  // namespace

DetectionScore score_austin_header(const InputHeader& header) {
  constexpr int kMaxTitleLines = 5;
  int title_line_count = 0;
  for (LineCursor lines(header.bytes); lines.has_line() && title_line_count <= kMaxTitleLines;) {
    const std::string_view line = trim(lines.read_line());
    if (line.starts_with("# austin:")) return DetectionScore::kMagicNumber;
    if (line.empty() || line.starts_with('#')) continue;
    if (starts_with_austin_ids(line)) {
      // Two counts mean a diff of Austin's stacks, which is folded.
      return parse_folded_line(line, true) ? DetectionScore::kNone : DetectionScore::kStructure;
    }
    if (line.contains(';')) break;
    ++title_line_count;
  }
  return DetectionScore::kNone;
}

void parse_austin(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  const std::string mode = find_austin_mode(peek_header(input));
  const bool is_full_mode = mode == "full";
  select_austin_metric(mode, input, options, builder.get_profile());
  const std::string metric = builder.get_profile().metric;
  std::atomic<std::size_t> sample_count = 0;
  parse_records(input, find_line_boundary, builder, [&](ProfileBuilder& block_builder) {
    return [&](LineCursor& lines) {
      sample_count += parse_austin_block(lines, metric, is_full_mode, block_builder);
    };
  });
  // If no stack repeats, the lines were summed already and are not one sample each.
  Run& run = builder.finish_run();
  if (run.stacks.size() == sample_count) run.sampling = UnknownWeight{};
}

}  // namespace flamediff
