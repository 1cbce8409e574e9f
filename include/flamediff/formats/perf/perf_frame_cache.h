#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "flamediff/formats/perf/perf_sample.h"
#include "flamediff/profile/profile_builder.h"

namespace flamediff {

/// Converts the lines of samples to frames. Most lines repeat, so each distinct one is parsed
/// once, and those of a sample are looked up together so that their cache misses overlap.
class PerfFrameCache {
 public:
  struct Stack {
    std::span<const FrameId> frames;  ///< Root first.
    std::uint32_t leaf_line = 0;      ///< From `-F +srcline`, or 0.
    bool has_invalid_line = false;
  };

  explicit PerfFrameCache(ProfileBuilder& builder) : builder_(&builder) {}

  /// The frames of `sample` under `root`, which may be kNoFrame. Valid until the next call.
  /// Reports invalid lines to the builder.
  Stack resolve_stack(const PerfSample& sample, FrameId root);

 private:
  enum class LineKind : std::uint8_t { kFrame, kInlinedFrames, kAnnotation, kInvalid };

  struct ParsedLine {
    LineKind kind;
    /// The frame, the index in `inlined_frames_`, or the source line number.
    std::uint32_t value;
  };

  ParsedLine parse_line(std::string_view line);
  ParsedLine get_parsed_line(std::uint32_t line_id);
  void append_frames(ParsedLine line);

  ProfileBuilder* builder_;
  NameTable lines_;
  FlatArray<ParsedLine> parsed_lines_;  ///< By id in `lines_`.
  std::vector<std::vector<FrameId>> inlined_frames_;
  std::vector<std::uint32_t> line_ids_;
  std::vector<FrameId> symbol_frames_;
  std::vector<FrameId> stack_;
};

}  // namespace flamediff
