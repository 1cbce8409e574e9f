#pragma once

#include <expected>
#include <string_view>

#include "flamediff/io/input.h"
#include "flamediff/profile/value_pair.h"

namespace flamediff {

/// Before the first row, it says that counts include callees.
constexpr std::string_view kInclusiveCountsComment = "# counts: inclusive";

constexpr std::string_view kElidedRowSuffix = " (elided)";

struct FoldedLine {
  std::string_view stack;  ///< Without the blanks after it.
  ValuePair counts;        ///< With one count, both sides have it.
};

[[nodiscard]] bool is_blank_or_comment(std::string_view line);

/// Takes the counts from the right, since names may end in numbers. The error is a literal.
[[nodiscard]] std::expected<FoldedLine, std::string_view> parse_folded_line(std::string_view line,
                                                                            bool has_two_counts);

/// Extracts the row from `# STACK BEFORE AFTER (elided)`, which `difffolded.pl -z` writes.
bool take_elided_row(std::string_view& line);

/// Whether the first valid lines of `input`, which is not consumed, all end in two counts.
[[nodiscard]] bool has_two_counts(Input& input);

}  // namespace flamediff
