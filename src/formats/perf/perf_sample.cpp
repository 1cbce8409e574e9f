#include "flamediff/formats/perf/perf_sample.h"

#include <array>
#include <span>

#include "flamediff/base/byte_offsets.h"

namespace flamediff {
namespace {

/// Whether `line` is a header even though no blank line precedes it.
bool starts_next_sample(std::string_view line) {
  const std::optional<PerfHeader> header = parse_perf_header(line);
  return header && (header->is_unambiguous() || !header->frame_text.empty());
}

/// Whether `line` is in a sample's body whatever it holds, given that perf indents frames by a tab.
bool is_indented_frame(std::string_view line) {
  return line.starts_with('\t') && !is_blank(line.back());
}

/// Appends the end offsets of the indented frames at the start of `text`, but may stop early.
void scan_indented_frames(std::string_view text, std::vector<std::uint32_t>& line_offsets) {
  constexpr std::size_t kWindowBytes = 8 * kScanBytes;
  std::array<std::uint32_t, kWindowBytes + 1> line_ends;  // NOLINT(*-member-init)
  std::uint32_t line_start = 0;
  for (std::uint32_t offset = 0; offset + kWindowBytes <= text.size();) {
    std::uint32_t* end = line_ends.data();
    for (const std::size_t window_end = offset + kWindowBytes; offset < window_end;
         offset += kScanBytes) {
      end = write_separator_offsets<2>(text.data(), offset, '\n', end);
    }
    for (const std::uint32_t line_end : std::span(line_ends.data(), end)) {
      if (!is_indented_frame({&text[line_start], line_end - line_start - 1})) return;
      line_offsets.push_back(line_start = line_end);
    }
  }
}

void read_sample_body(LineCursor& lines, PerfSample& sample) {
  // perf indents frames with a tab, but so may an editor indent a list of one-line samples.
  const bool may_have_tab_header = !sample.header.frame_text.empty();
  sample.body = lines.get_remaining_text().data();
  sample.line_offsets.assign(1, 0);
  if (!may_have_tab_header) scan_indented_frames(lines.get_remaining_text(), sample.line_offsets);
  std::uint32_t offset = sample.line_offsets.back();
  lines.skip_lines(sample.get_line_count(), offset);
  while (lines.has_line()) {
    const LineCursor before_line = lines;
    const std::string_view line = lines.read_raw_line();
    if (may_have_tab_header || !is_indented_frame(line)) {
      if (trim(line).empty()) return;
      if (starts_next_sample(trim_line_encoding(line))) {
        lines = before_line;
        return;
      }
    }
    offset += static_cast<std::uint32_t>(line.size() + 1);
    sample.line_offsets.push_back(offset);
  }
}

}  // namespace

bool read_perf_sample(LineCursor& lines, PerfSample& sample,
                      const std::function<void(std::string_view)>& on_invalid_line) {
  while (lines.has_line()) {
    const std::string_view line = trim(lines.read_line());
    if (line.empty() || line.starts_with('#')) continue;
    const std::optional<PerfHeader> header = parse_perf_header(line);
    const auto is_frame_next = [&] {
      const std::optional<PerfFrame> frame = parse_perf_frame(LineCursor(lines).read_line());
      return frame && (lines.get_remaining_text().starts_with('\t') || frame->has_module_path());
    };
    if (!header || (!header->is_unambiguous() && header->frame_text.empty() && !is_frame_next())) {
      on_invalid_line(line);
    } else if (header->is_side_band()) {
      while (lines.get_remaining_text().starts_with("\t\t")) lines.read_raw_line();
    } else {
      sample.header = *header;
      sample.line_number = lines.get_line_number();
      read_sample_body(lines, sample);
      return true;
    }
  }
  return false;
}

std::size_t find_perf_sample_boundary(std::string_view text) {
  const auto is_not_line_feed = [](char c) { return c != '\n'; };
  take_trailing(text, is_not_line_feed);
  while (!text.empty()) {
    const std::size_t line_end = text.size();
    text.remove_suffix(1);
    const std::string_view line = take_trailing(text, is_not_line_feed);
    if (trim(line).empty()) return line_end;
    if (!line.starts_with("\t ") && starts_next_sample(line)) return text.size();
  }
  return 0;
}

}  // namespace flamediff
