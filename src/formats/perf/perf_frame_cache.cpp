#include "flamediff/formats/perf/perf_frame_cache.h"

#include <algorithm>
#include <limits>

#include "flamediff/formats/perf/perf_symbol.h"

namespace flamediff {
namespace {

/// The number in `file.c:12`, `file.c:12 (inlined)` or `file.c:12 (discriminator 1)`, or 0.
std::uint32_t parse_source_line_number(std::string_view line) {
  line = trim(line);
  while (take_parenthesized_suffix(line)) {
  }
  const std::uint64_t number = parse_digits(take_trailing(line, is_digit));
  const bool is_valid = line.ends_with(':') && number <= std::numeric_limits<std::uint32_t>::max();
  return is_valid ? static_cast<std::uint32_t>(number) : 0;
}

}  // namespace

PerfFrameCache::ParsedLine PerfFrameCache::parse_line(std::string_view line) {
  const std::optional<PerfFrame> frame = parse_perf_frame(line);
  if (!frame) {
    // -F +srcline, +srccode, +insn and +uregs add lines that start like this.
    const bool is_annotation = line.starts_with(' ') || line.starts_with('|');
    return {is_annotation ? LineKind::kAnnotation : LineKind::kInvalid,
            parse_source_line_number(line)};
  }
  symbol_frames_.clear();
  append_perf_frames(frame->symbol, frame->module, *builder_, symbol_frames_);
  if (symbol_frames_.size() == 1) return {LineKind::kFrame, symbol_frames_.front()};
  inlined_frames_.push_back(symbol_frames_);
  return {LineKind::kInlinedFrames, static_cast<std::uint32_t>(inlined_frames_.size() - 1)};
}

inline PerfFrameCache::ParsedLine PerfFrameCache::get_parsed_line(std::uint32_t line_id) {
  if (line_id == parsed_lines_.size()) parsed_lines_.push_back(parse_line(lines_[line_id]));
  return parsed_lines_[line_id];
}

inline void PerfFrameCache::append_frames(ParsedLine line) {
  if (line.kind == LineKind::kFrame) return stack_.push_back(line.value);
  stack_.append_range(inlined_frames_[line.value]);
  check_stack_depth(stack_.size());
}

PerfFrameCache::Stack PerfFrameCache::resolve_stack(const PerfSample& sample, FrameId root) {
  constexpr std::uint32_t kMaxCachedLines = 1 << 18;  // A JIT compiler keeps creating addresses.
  if (lines_.size() > kMaxCachedLines) {
    lines_ = {};
    parsed_lines_.truncate(0);
    inlined_frames_.clear();
  }
  line_ids_.resize(sample.get_line_count());
  lines_.intern_joined(sample.body, sample.line_offsets, line_ids_);
  Stack stack;
  stack_.clear();
  for (std::size_t index = 0; index < line_ids_.size(); ++index) {
    const ParsedLine line = get_parsed_line(line_ids_[index]);
    if (line.kind <= LineKind::kInlinedFrames) {
      append_frames(line);
    } else if (line.kind == LineKind::kInvalid) {
      builder_->skip_line(sample.line_number + 1 + index, "expected a frame of the sample",
                          SkippedCost::kOneSample);
      stack.has_invalid_line = true;
    } else if (index == std::min<std::size_t>(stack_.size(), 1)) {
      stack.leaf_line = line.value;
    }
  }
  if (stack_.empty() && !sample.header.frame_text.empty()) {
    append_frames(get_parsed_line(lines_.intern(sample.header.frame_text)));
  }
  if (stack_.empty() && stack.has_invalid_line) return stack;
  if (root != kNoFrame) stack_.push_back(root);
  std::ranges::reverse(stack_);
  stack.frames = stack_;
  return stack;
}

}  // namespace flamediff
