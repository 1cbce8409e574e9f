#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "flamediff/compat/row_list.h"

namespace flamediff {

/// Builds a RowList with a natural merge sort. Each row carries the size of the prefix that it
/// shares with its predecessor, so no byte of a shared prefix is compared twice. Rows are sorted
/// in batches that fit the cache, and only their distinct suffixes are kept.
class RowSorter {
 public:
  static constexpr std::size_t kBatchBytes = std::size_t{1} << 20;

  explicit RowSorter(RowOrder order = RowOrder::kBytewise) { list_.order = order; }

  /// `stack` must stay valid until the next `finish_batch`.
  void add_row(std::string_view stack, ValuePair values);
  void add_row_copy(std::string_view stack, ValuePair values);
  /// Takes time only for the bytes after `shared_size`, which `stack` shares with the last row.
  /// A sorter that gets these rows must get no others.
  void add_row_suffix(std::string_view stack, std::size_t shared_size, ValuePair values);

  void finish_batch();
  [[nodiscard]] RowList finish_list() &&;

 private:
  void merge_last_runs();
  void balance_runs(std::size_t first_run);
  void append_to_previous_run();
  void store_suffixes(std::size_t first_row, StringArena& strings);
  void collect_garbage();

  RowList list_;
  std::vector<std::size_t> run_starts_;  ///< The first row of each sorted run.
  std::size_t stored_run_count_ = 0;     ///< The runs after these are the current batch.
  FlatArray<StackRow> merge_buffer_;
  std::string batch_copies_;
  std::string last_added_stack_;   ///< For `add_row_suffix`.
  std::string last_stored_stack_;  ///< Empty if a merge has made it unknown.
  std::size_t stored_bytes_ = 0;
  std::size_t next_collection_bytes_ = 16 * kBatchBytes;
};

/// The union of `lists`, which are in bytewise order and are moved from.
[[nodiscard]] RowList merge_row_lists(std::span<RowList> lists);

}  // namespace flamediff
