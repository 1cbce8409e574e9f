#include "flamediff/profile/skipped_lines.h"

#include <fmt/core.h>

namespace flamediff {

void SkippedLines::add_line(std::uint64_t line_number, std::string_view reason, SkippedCost cost) {
  if (cost != SkippedCost::kNone) ++data_count_;
  if (count_++ > 0 && cost <= max_cost_) return;
  max_cost_ = cost;
  first_line_number_ = line_number;
  first_reason_ = reason;
}

void SkippedLines::merge_lines(const SkippedLines& later, std::uint64_t line_offset) {
  if (later.count_ == 0) return;
  const std::uint64_t count = count_ + later.count_;
  const std::uint64_t data_count = data_count_ + later.data_count_;
  add_line(later.first_line_number_ + line_offset, later.first_reason_, later.max_cost_);
  count_ = count;
  data_count_ = data_count;
}

bool SkippedLines::exceeds_tolerance(std::uint64_t line_count) const {
  constexpr std::uint64_t kMaxPercent = 5;
  // Even a short file may have a few invalid rows, or be pasted with a paragraph of text.
  constexpr std::uint64_t kToleratedDataLines = 5;
  constexpr std::uint64_t kToleratedLines = 20;
  if (count_ > kToleratedDataLines && 2 * count_ > line_count) return true;
  return (data_count_ > kToleratedDataLines || count_ > kToleratedLines) &&
         100 * count_ > kMaxPercent * line_count;
}

std::string SkippedLines::describe_lines(std::string_view file_name) const {
  return fmt::format("{} line{} with invalid format; {}:{}: {}", count_, count_ == 1 ? "" : "s",
                     file_name, first_line_number_, first_reason_);
}

void SkippedLines::annotate_profile(Profile& profile, std::uint64_t sample_count) const {
  if (count_ == 0) return;
  profile.warnings.push_back("Ignored " + describe_lines(profile.source));
  constexpr std::uint64_t kSamplesPerToleratedLoss = 1000;
  if (max_cost_ == SkippedCost::kUnbounded ||
      data_count_ * kSamplesPerToleratedLoss > sample_count) {
    profile.is_incomplete = true;
  }
}

}  // namespace flamediff
