#include <algorithm>

#include "flamediff/formats/folded_line.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/formats/record_parser.h"

namespace flamediff {
namespace {

std::string_view trim_stack(std::string_view stack) {
  take_trailing(stack, [](char c) { return c == ';'; });
  take_leading(stack, is_blank);
  return stack;
}

/// Whether an invalid line may be a row, as opposed to a title or a shell prompt.
bool resembles_folded_row(std::string_view line) {
  for (std::size_t index = 0; (index = line.find(';', index) + 1) != 0;) {
    if (index == line.size() || !is_blank(line[index])) return true;
  }
  std::string_view word = take_last_word(line);
  take_prefix(word, "-");
  return !take_leading(word, is_digit).empty() && !word.contains(':') && !word.contains('-') &&
         !word.contains('/');
}

/// Rows of other tools' tables also end in numbers, but are indented, aligned or numeric.
bool resembles_table_row(std::string_view stack) {
  return stack.empty() || is_blank(stack[0]) || is_digit(stack[0]) || stack.contains("  ") ||
         stack.contains('\t') || stack.ends_with(':') || stack.ends_with('=') ||
         stack.ends_with(',') || std::ranges::none_of(stack, [](char c) {
           return is_letter(c) || static_cast<unsigned char>(c) >= 0x80;
         });
}

void parse_folded_block(LineCursor& lines, bool has_two_counts, ProfileBuilder& builder) {
  const bool ends_in_line_feed = lines.get_remaining_text().ends_with('\n');
  while (lines.has_line()) {
    std::string_view line = lines.read_line();
    if (is_blank_or_comment(line) && !take_elided_row(line)) {
      continue;
    }
    const auto row = parse_folded_line(line, has_two_counts);
    if (row && has_two_counts) {
      builder.add_folded_sample(trim_stack(row->stack), row->counts);
    } else if (row) {
      builder.add_folded_sample(trim_stack(row->stack), SampleValue{row->counts.after});
    } else if (!lines.has_line() && !ends_in_line_feed) {
      builder.skip_line(lines.get_line_number(), "the file is cut off in the middle of a line");
    } else {
      builder.skip_line(lines.get_line_number(), row.error(),
                        resembles_folded_row(line) ? SkippedCost::kUnbounded : SkippedCost::kNone);
    }
  }
}

/// A title may end in a number. It is told from a row by the blank line or rule below it.
void skip_title(Input& input, ProfileBuilder& builder) {
  LineCursor lines(peek_header(input));
  const std::string_view title = trim(lines.read_line());
  const auto row = parse_folded_line(title, false);
  if (!row || is_blank_or_comment(title) || title.contains(';') || !row->stack.contains(' '))
    return;
  const bool is_set_apart = lines.read_line().find_first_not_of("-= ") == std::string_view::npos;
  if (!is_set_apart || !lines.get_remaining_text().contains(';')) return;
  input.read_line();
  builder.skip_line(input.get_line_number(), "this seems to be a title", SkippedCost::kNone);
}

bool declares_inclusive_counts(std::string_view header) {
  for (LineCursor lines(header); lines.has_line();) {
    const std::string_view line = trim(lines.read_line());
    if (line == kInclusiveCountsComment) return true;
    if (!is_blank_or_comment(line) && parse_folded_line(line, false)) break;
  }
  return false;
}

/// Converts counts that include callees to self counts. `-z` may have dropped any row: a missing
/// caller has just its callees' counts, and a missing callee's stay with its caller.
void subtract_callees(Run& run, const CallTree& tree) {
  FlatArray<double> inclusive(tree.size());
  FlatArray<double> in_callees(tree.size());
  for (const StackAmount& stack : run.stacks) inclusive[stack.node] += stack.amount;
  for (NodeId node = tree.size(); --node != kRoot;) {
    in_callees[tree[node].parent] += std::max(inclusive[node], in_callees[node]);
  }
  constexpr double kRoundingError = 1e-13;
  for (StackAmount& stack : run.stacks) {
    if (stack.node == kRoot) continue;
    const double self = std::exchange(inclusive[stack.node], 0) - in_callees[stack.node];
    stack.amount = self > kRoundingError * in_callees[stack.node] ? self : 0;
  }
}

}  // namespace

DetectionScore score_folded_header(const InputHeader& header) {
  constexpr std::size_t kMaxLinesChecked = 200;
  constexpr std::size_t kMaxTitleLines = 3;
  if (header.json.is_json()) return DetectionScore::kNone;
  std::size_t line_count = 0;
  std::size_t valid_count = 0;
  std::size_t stack_count = 0;  // Valid lines with several frames.
  std::size_t table_row_count = 0;
  std::size_t invalid_stack_count = 0;
  LineCursor lines(header.bytes);
  while (lines.has_line() && line_count < kMaxLinesChecked) {
    std::string_view line = lines.read_line();
    if (is_blank_or_comment(line) && !take_elided_row(line)) continue;
    ++line_count;
    const auto row = parse_folded_line(line, false);
    const std::string_view stack = row ? row->stack : trim(line);
    const bool has_frames = stack.find(';') + 1 > 1 && !stack.ends_with(';');
    (row ? stack_count : invalid_stack_count) += has_frames ? 1 : 0;
    valid_count += row ? 1 : 0;
    table_row_count += row && resembles_table_row(stack) ? 1 : 0;
  }
  const std::size_t invalid_count = line_count - valid_count;
  if (stack_count > 0 && 4 * stack_count >= valid_count) {
    return invalid_count <= valid_count ? DetectionScore::kHeuristic : DetectionScore::kPartial;
  }
  // Without semicolons, nearly every line must be a name and a count.
  if (2 * table_row_count < valid_count &&
      invalid_count <= std::min(valid_count, kMaxTitleLines + valid_count / 20)) {
    return DetectionScore::kHeuristic;
  }
  // The parser says what is wrong with each line, or reads on if the first exceeds the header.
  const bool has_no_line_end = line_count <= 1 && header.bytes.size() == kHeaderBytes;
  const bool may_be_folded = line_count == 0 || has_no_line_end ||
                             (valid_count == 0 && 2 * invalid_stack_count > line_count);
  return may_be_folded && !header.bytes.contains('\0') ? DetectionScore::kPartial
                                                       : DetectionScore::kNone;
}

void parse_folded(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  skip_title(input, builder);
  const bool has_two_sides = options.columns == Columns::kDetect ? has_two_counts(input)
                                                                 : options.columns == Columns::kTwo;
  const bool is_inclusive = declares_inclusive_counts(peek_header(input));
  parse_records(input, find_line_boundary, builder, [&](ProfileBuilder& block_builder) {
    return [&](LineCursor& lines) { parse_folded_block(lines, has_two_sides, block_builder); };
  });
  for (const Side side : {Side::kBefore, Side::kAfter}) {
    if (side == Side::kBefore && !has_two_sides) continue;
    Run& run = builder.finish_run(side);
    if (is_inclusive) subtract_callees(run, builder.get_profile().tree);
  }
}

}  // namespace flamediff
