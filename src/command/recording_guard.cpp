#include "flamediff/command/recording_guard.h"

#include <algorithm>
#include <filesystem>

#include "flamediff/formats/folded_line.h"
#include "flamediff/formats/registry.h"
#include "flamediff/io/decode.h"

namespace flamediff {
namespace {

enum class ContentKind : std::uint8_t {
  kNoRecording,
  kOneColumn,
  kTwoColumns,
  kEncodedFolded,
  kOtherRecording
};

ContentKind classify_content(const std::string& path) {
  try {
    Input input = decode_input(open_file(path, nullptr));
    const std::string_view header = peek_header(input);
    const bool is_markup = header.starts_with("<?xml") || header.starts_with("<!DOCTYPE");
    if (is_markup || header.empty()) return ContentKind::kNoRecording;
    const InputFormat& format = detect_input_format(input);
    if (format.score_header(InputHeader(peek_header(input))) < DetectionScore::kHeuristic) {
      return ContentKind::kNoRecording;
    }
    if (format.name != "folded") return ContentKind::kOtherRecording;
    if (!input.is_regular_file()) return ContentKind::kEncodedFolded;
    return has_two_counts(input) ? ContentKind::kTwoColumns : ContentKind::kOneColumn;
  } catch (const Error&) {
    return ContentKind::kNoRecording;
  }
}

bool is_folded_file(const std::string& path) {
  if (path == kStandardStream || !std::filesystem::is_regular_file(path)) return false;
  const ContentKind kind = classify_content(path);
  return kind != ContentKind::kNoRecording && kind != ContentKind::kOtherRecording;
}

bool have_equal_content(const std::string& first_path, const std::string& second_path) {
  Input first = open_file(first_path, nullptr);
  Input second = open_file(second_path, nullptr);
  for (std::string_view bytes; (bytes = peek_header(first)) == peek_header(second);) {
    if (bytes.empty()) return true;
    first.consume(bytes.size());
    second.consume(bytes.size());
  }
  return false;
}

}  // namespace

CheckReplacement make_recording_guard(std::vector<std::string> input_paths) {
  return [inputs = std::move(input_paths)](const std::string& path,
                                           const std::string& replacement_path) {
    const ContentKind kind = classify_content(path);
    if (kind == ContentKind::kNoRecording) return;
    const bool is_output_kind =
        kind == ContentKind::kTwoColumns ||
        (kind == ContentKind::kOneColumn && std::ranges::none_of(inputs, is_folded_file));
    if (is_output_kind && classify_content(replacement_path) == kind) return;
    if (have_equal_content(path, replacement_path)) return;
    throw Error(
        "{} is a recording, and -o would replace it; name another output, or delete it first",
        path);
  };
}

}  // namespace flamediff
