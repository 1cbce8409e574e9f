#include "flamediff/formats/folded_line.h"

#include <optional>

#include "flamediff/base/limits.h"
#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

std::expected<double, std::string_view> take_count(std::string_view& line) {
  std::string_view word = take_last_word(line);
  if (line.empty()) return std::unexpected("expected a stack, a space and a count");
  if (const std::optional<double> count = parse_number(word)) {
    if (!word.starts_with('-') && *count <= limits::kAmount) return *count;
    return std::unexpected("the count is negative or too large");
  }
  take_leading(word, [](char c) { return is_digit(c) || c == ',' || c == '.'; });
  return std::unexpected(word.empty() ? "write the count as 1234.5, with no comma"
                                      : "no count ends the line");
}

}  // namespace

bool is_blank_or_comment(std::string_view line) {
  take_leading(line, is_blank);
  return line.empty() || (line[0] == '#' && (line.size() == 1 || is_blank(line[1])));
}

std::expected<FoldedLine, std::string_view> parse_folded_line(std::string_view line,
                                                              bool has_two_counts) {
  const std::expected<double, std::string_view> after = take_count(line);
  if (!after) return std::unexpected(after.error());
  const std::expected<double, std::string_view> before = has_two_counts ? take_count(line) : after;
  if (!before) return std::unexpected("one count, where other lines have two");
  take_trailing(line, is_blank);
  return FoldedLine{line, {*before, *after}};
}

bool take_elided_row(std::string_view& line) {
  std::string_view row = trim(line);
  if (!take_suffix(row, kElidedRowSuffix) || !take_prefix(row, "#")) return false;
  line = row;
  return true;
}

bool has_two_counts(Input& input) {
  constexpr std::size_t kMaxLinesChecked = 1000;
  // After this many lines with two counts, a last line with one is taken to be truncated.
  constexpr std::size_t kMinLinesBeforeTruncation = 2;
  std::size_t line_count = 0;
  std::string_view text;
  for (std::size_t start = 0; line_count < kMaxLinesChecked && start < limits::kLineBytes;) {
    const std::size_t end = text.find('\n', start);
    if (end >= text.size() - 1 && text.size() < 2 * limits::kLineBytes) {
      const std::size_t known_size = text.size();
      text = input.peek(2 * known_size + 1);
      if (text.size() > known_size) continue;
    }
    const bool is_last = end >= text.size() - 1;
    std::string_view line = text.substr(start, end - start);
    if ((!is_blank_or_comment(line) || take_elided_row(line)) && take_count(line)) {
      if (!take_count(line)) return is_last && line_count >= kMinLinesBeforeTruncation;
      ++line_count;
    }
    if (is_last) break;
    start = end + 1;
  }
  return line_count > 0;
}

}  // namespace flamediff
