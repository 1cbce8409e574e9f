#include "flamediff/formats/registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "flamediff/formats/unsupported_formats.h"

namespace flamediff {
namespace {

constexpr auto kInputFormats = std::to_array<InputFormat>({
// NOLINTNEXTLINE(cppcoreguidelines-macro-usage)
#define FLAMEDIFF_INPUT_FORMAT(id, ...) {__VA_ARGS__, score_##id##_header, parse_##id},
#include "flamediff/formats/format_list.inc"
#undef FLAMEDIFF_INPUT_FORMAT
});

}  // namespace

std::span<const InputFormat> get_input_formats() { return kInputFormats; }

std::vector<std::string_view> list_input_format_names() {
  return kInputFormats | std::views::transform(&InputFormat::name) | std::ranges::to<std::vector>();
}

const InputFormat& get_input_format(std::string_view name) {
  const auto* const format = std::ranges::find(kInputFormats, name, &InputFormat::name);
  if (format != kInputFormats.end()) return *format;
  throw Error("unknown input format '{}'; --input-format takes one of: {}", name,
              fmt::join(list_input_format_names(), ", "));
}

const InputFormat& detect_input_format(Input& input) {
  const InputHeader header(peek_header(input));
  DetectionScore best_score = DetectionScore::kNone;
  std::vector<std::string_view> best_names;
  for (const InputFormat& format : kInputFormats) {
    const DetectionScore score = format.score_header(header);
    if (score > best_score) best_names.clear();
    best_score = std::max(best_score, score);
    if (score == best_score) best_names.push_back(format.name);
  }
  reject_unsupported_format(header, best_score, input.get_name());
  if (best_names.size() > 1) {
    throw Error("{}: the file fits several formats equally ({}); select one with --input-format",
                input.get_name(), fmt::join(best_names, ", "));
  }
  return get_input_format(best_names.front());
}

}  // namespace flamediff
