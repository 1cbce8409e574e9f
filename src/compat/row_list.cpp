#include "flamediff/compat/row_list.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <vector>

#include "flamediff/compat/ordered_writer.h"

namespace flamediff {
namespace {

/// `stack` must hold the text of the row before `rows`.
template <typename Visit>
void expand_rows(std::span<const StackRow> rows, std::string stack, const Visit& visit) {
  constexpr std::size_t kPrefetchDistance = 8;
  constexpr std::size_t kCacheLineBytes = 64;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const StackRow& upcoming = rows[std::min(index + kPrefetchDistance, rows.size() - 1)];
    const std::string_view upcoming_text = upcoming.get_text_from(upcoming.common_size);
    __builtin_prefetch(upcoming_text.data());
    __builtin_prefetch(upcoming_text.data() + std::min(upcoming_text.size(), kCacheLineBytes));
    const StackRow& row = rows[index];
    stack.resize(row.common_size);
    stack += row.get_text_from(row.common_size);
    visit(stack, row.values);
  }
}

/// Changes `stack` from the text of the row before `rows` to that of the last of them. Going
/// backwards copies each byte once.
void skip_rows(std::span<const StackRow> rows, std::string& stack) {
  std::size_t missing_size = rows.back().size;
  stack.resize(missing_size);
  for (const StackRow& row : std::views::reverse(rows)) {
    if (row.common_size >= missing_size) continue;
    row.get_text_from(row.common_size)
        .copy(&stack[row.common_size], missing_size - row.common_size);
    missing_size = row.common_size;
  }
}

}  // namespace

ValuePair RowList::compute_total() const {
  long double before = 0;  // The extra precision hides the order of summation.
  long double after = 0;
  for (const StackRow& row : rows) {
    before += row.values.before;
    after += row.values.after;
  }
  return {static_cast<double>(before), static_cast<double>(after)};
}

void for_each_row(const RowList& list,
                  const std::function<void(std::string_view stack, ValuePair values)>& visit) {
  expand_rows(list.rows, {}, visit);
}

void write_rows(const RowList& list, const RowFormatter& format_row, Sink& sink) {
  struct RowBlock {
    std::span<const StackRow> rows;
    std::string previous_stack;
  };
  std::vector<RowBlock> blocks;
  std::string stack;
  for (const StackRow* first = list.rows.begin(); first != list.rows.end();) {
    const StackRow* end = first;
    for (std::size_t bytes = 0; end != list.rows.end() && bytes < kOutputBlockBytes; ++end)
      bytes += end->size + 1;
    blocks.push_back({{std::exchange(first, end), end}, stack});
    skip_rows(blocks.back().rows, stack);
  }
  write_blocks_in_order(
      blocks.size(),
      [&](std::size_t index, std::string& out) {
        expand_rows(
            blocks[index].rows, std::move(blocks[index].previous_stack),
            [&](std::string_view text, ValuePair values) { format_row(text, values, out); });
      },
      sink);
}

}  // namespace flamediff
