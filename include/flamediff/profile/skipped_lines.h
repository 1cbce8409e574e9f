#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "flamediff/profile/profile.h"

namespace flamediff {

/// How much cost an unparsed line may hold.
enum class SkippedCost : std::uint8_t {
  kNone,       ///< It is a title or other prose.
  kOneSample,  ///< It is part of one sample.
  kUnbounded,  ///< It may be a sum of any number of samples.
};

/// The lines of a file that a reader could not parse.
class SkippedLines {
 public:
  void add_line(std::uint64_t line_number, std::string_view reason, SkippedCost cost);

  /// Adds the lines of a later part of the file, which starts after `line_offset` lines.
  void merge_lines(const SkippedLines& later, std::uint64_t line_offset);

  [[nodiscard]] bool is_empty() const { return count_ == 0; }

  /// Whether they are more than a small part of a file with `line_count` lines.
  [[nodiscard]] bool exceeds_tolerance(std::uint64_t line_count) const;

  /// Such as `3 lines with invalid format; a.folded:7: no count ends the line`.
  [[nodiscard]] std::string describe_lines(std::string_view file_name) const;

  /// Adds the warning, and sets `is_incomplete` if the lines could hide a regression.
  void annotate_profile(Profile& profile, std::uint64_t sample_count) const;

 private:
  std::uint64_t count_ = 0;
  std::uint64_t data_count_ = 0;  ///< Those whose cost is not kNone.
  SkippedCost max_cost_ = SkippedCost::kNone;
  std::uint64_t first_line_number_ = 0;  ///< Of those with `max_cost_`.
  std::string first_reason_;
};

}  // namespace flamediff
