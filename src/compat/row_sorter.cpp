#include "flamediff/compat/row_sorter.h"

#include <algorithm>
#include <span>

#include "flamediff/base/common_prefix.h"

namespace flamediff {
namespace {

int get_byte(std::string_view text, std::size_t index) {
  return index < text.size() ? static_cast<unsigned char>(text[index]) : StackRow::kEndOfText;
}

/// Orders `row`, whose whole text is present, against `previous`, and makes it relative to that
/// unless it sorts earlier. With `is_forced`, every unequal row sorts later.
int link_to_previous(StackRow& row, std::string_view previous, bool is_forced) {
  const std::string_view text = row.get_text_from(0);
  const std::size_t common_size = get_common_prefix_size(text, previous);
  const int next_byte = get_byte(text, common_size);
  const int order = next_byte - get_byte(previous, common_size);
  if (order < 0 && !is_forced) return order;
  row.common_size = static_cast<std::uint32_t>(common_size);
  row.next_byte = next_byte;
  return order < 0 ? 1 : order;
}

/// Orders two rows that are relative to the same predecessor, and makes the later one relative to
/// the earlier one.
int compare_and_link(StackRow& left, StackRow& right) {
  if (left.common_size != right.common_size) return left.common_size > right.common_size ? -1 : 1;
  if (left.next_byte != right.next_byte) return left.next_byte - right.next_byte;
  const std::string_view left_text = left.get_text_from(left.common_size);
  const std::string_view right_text = right.get_text_from(left.common_size);
  const std::size_t size = get_common_prefix_size(left_text, right_text);
  const int left_byte = get_byte(left_text, size);
  const int right_byte = get_byte(right_text, size);
  if (left_byte == right_byte) return 0;
  StackRow& later = left_byte > right_byte ? left : right;
  later.common_size += static_cast<std::uint32_t>(size);
  later.next_byte = std::max(left_byte, right_byte);
  return left_byte - right_byte;
}

void prefetch_row_text(const StackRow* row, const StackRow* end) {
  constexpr std::ptrdiff_t kPrefetchDistance = 6;
  if (end - row <= kPrefetchDistance) return;
  row += kPrefetchDistance;
  __builtin_prefetch(row->get_text_from(row->common_size).data());
}

/// Returns the end of the output, which may overlap `right` if it starts `left.size()` before it.
StackRow* merge_runs(std::span<StackRow> left, std::span<StackRow> right, StackRow* out) {
  StackRow* left_row = left.data();
  StackRow* right_row = right.data();
  StackRow* const left_end = left_row + left.size();
  StackRow* const right_end = right_row + right.size();
  while (left_row != left_end && right_row != right_end) {
    const int order = compare_and_link(*left_row, *right_row);
    if (order == 0) left_row->values += (right_row++)->values;
    if (order <= 0) {
      prefetch_row_text(left_row, left_end);
      *out++ = *left_row++;
    } else {
      prefetch_row_text(right_row, right_end);
      *out++ = *right_row++;
    }
  }
  out = std::copy(left_row, left_end, out);
  return out == right_row ? right_end : std::copy(right_row, right_end, out);
}

}  // namespace

void RowSorter::add_row(std::string_view stack, ValuePair values) {
  FlatArray<StackRow>& rows = list_.rows;
  StackRow row{stack.data(),       0,     static_cast<std::uint32_t>(stack.size()), 0,
               get_byte(stack, 0), values};
  int order = -1;
  if (run_starts_.size() > stored_run_count_) {
    StackRow& previous = rows[rows.size() - 1];
    order = link_to_previous(row, previous.get_text_from(0), list_.order == RowOrder::kInput);
    if (order == 0) {
      previous.values += values;
      return;
    }
  }
  if (order < 0) {
    balance_runs(stored_run_count_);
    run_starts_.push_back(rows.size());
  }
  rows.push_back(row);
}

void RowSorter::add_row_copy(std::string_view stack, ValuePair values) {
  if (batch_copies_.size() + stack.size() > kBatchBytes) finish_batch();
  batch_copies_.reserve(
      kBatchBytes);  // Rows point into it, so it must never reallocate under them.
  const std::size_t offset = batch_copies_.size();
  add_row(std::string_view(batch_copies_ += stack).substr(offset), values);
}

void RowSorter::add_row_suffix(std::string_view stack, std::size_t shared_size, ValuePair values) {
  FlatArray<StackRow>& rows = list_.rows;
  const std::size_t common_size =
      shared_size + get_common_prefix_size(stack.substr(shared_size),
                                           std::string_view(last_added_stack_).substr(shared_size));
  const bool continues_run =
      !rows.empty() && get_byte(stack, common_size) > get_byte(last_added_stack_, common_size);
  last_added_stack_.replace(common_size, std::string::npos, stack.substr(common_size));
  if (!continues_run) {
    balance_runs(0);
    if (stored_bytes_ >= next_collection_bytes_) collect_garbage();
    run_starts_.push_back(rows.size());
    stored_run_count_ = run_starts_.size();
  }
  const auto row_common_size = static_cast<std::uint32_t>(continues_run ? common_size : 0);
  rows.push_back({stack.data(), 0, static_cast<std::uint32_t>(stack.size()), row_common_size,
                  get_byte(stack, row_common_size), values});
  store_suffixes(rows.size() - 1, list_.strings);
}

void RowSorter::merge_last_runs() {
  FlatArray<StackRow>& rows = list_.rows;
  StackRow* const middle = rows.begin() + run_starts_.back();
  run_starts_.pop_back();
  StackRow* const first = rows.begin() + run_starts_.back();
  merge_buffer_.truncate(0);
  std::copy(first, middle, merge_buffer_.extend(static_cast<std::size_t>(middle - first)));
  const StackRow* const end = merge_runs(merge_buffer_, {middle, rows.end()}, first);
  rows.truncate(static_cast<std::size_t>(end - rows.begin()));
  if (run_starts_.size() < stored_run_count_) {
    stored_run_count_ = run_starts_.size();
    last_stored_stack_.clear();
  }
}

/// Merges the runs from `first_run` on until their sizes decrease geometrically.
void RowSorter::balance_runs(std::size_t first_run) {
  while (run_starts_.size() >= first_run + 2) {
    const std::size_t last_size = list_.rows.size() - run_starts_.back();
    const std::size_t previous_size = run_starts_.back() - run_starts_[run_starts_.size() - 2];
    if (2 * previous_size > 3 * last_size) return;
    merge_last_runs();
  }
}

/// Joins the batch, which is one run, to the run before it if no merge is needed. Sorted input is
/// then never merged.
void RowSorter::append_to_previous_run() {
  const bool is_forced = list_.order == RowOrder::kInput;
  if (stored_run_count_ == 0 || (last_stored_stack_.empty() && !is_forced)) return;
  StackRow row = list_.rows[run_starts_.back()];
  if (link_to_previous(row, last_stored_stack_, is_forced) <= 0 && !is_forced) return;
  list_.rows[run_starts_.back()] = row;
  run_starts_.pop_back();
}

void RowSorter::store_suffixes(std::size_t first_row, StringArena& strings) {
  for (StackRow& row : std::span(list_.rows).subspan(first_row)) {
    const std::string_view shared(row.suffix, row.common_size - row.suffix_offset);
    const std::size_t frame_start = row.suffix_offset + (shared.rfind(';') + 1);
    const std::string_view suffix = strings.copy_string(row.get_text_from(frame_start));
    row.suffix = suffix.data();
    row.suffix_offset = static_cast<std::uint32_t>(frame_start);
    stored_bytes_ += suffix.size();
  }
}

void RowSorter::finish_batch() {
  if (run_starts_.size() == stored_run_count_) return;
  while (run_starts_.size() > stored_run_count_ + 1) merge_last_runs();
  const std::size_t first_row = run_starts_.back();
  append_to_previous_run();
  last_stored_stack_ = list_.rows[list_.rows.size() - 1].get_text_from(0);
  store_suffixes(first_row, list_.strings);
  batch_copies_.clear();
  stored_run_count_ = run_starts_.size();
  balance_runs(0);
  if (stored_bytes_ >= next_collection_bytes_) collect_garbage();
}

/// Frees the text that batches have in common, so that memory does not grow with repeated stacks.
void RowSorter::collect_garbage() {
  constexpr std::size_t kMaxOverhead = 4;
  while (run_starts_.size() > 1) merge_last_runs();
  std::size_t live_bytes = 0;
  for (const StackRow& row : list_.rows) live_bytes += sizeof(row) + row.size - row.common_size;
  if (stored_bytes_ > kMaxOverhead * live_bytes) {
    StringArena strings;
    stored_bytes_ = 0;
    store_suffixes(0, strings);
    list_.strings = std::move(strings);
  }
  next_collection_bytes_ = std::max(next_collection_bytes_, kMaxOverhead * stored_bytes_);
}

RowList RowSorter::finish_list() && {
  finish_batch();
  while (run_starts_.size() > 1) merge_last_runs();
  return std::move(list_);
}

RowList merge_row_lists(std::span<RowList> lists) {
  if (lists.size() < 2) return lists.empty() ? RowList() : std::move(lists[0]);
  RowList first = merge_row_lists(lists.first(lists.size() / 2));
  RowList second = merge_row_lists(lists.subspan(lists.size() / 2));
  RowList merged{FlatArray<StackRow>(first.rows.size() + second.rows.size()),
                 std::move(first.strings)};
  merged.strings.merge_arena(std::move(second.strings));
  const StackRow* const end = merge_runs(first.rows, second.rows, merged.rows.begin());
  merged.rows.truncate(static_cast<std::size_t>(end - merged.rows.begin()));
  return merged;
}

}  // namespace flamediff
