#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "flamediff/base/flat_array.h"
#include "flamediff/base/sink.h"
#include "flamediff/profile/name_table.h"
#include "flamediff/profile/value_pair.h"

// The Perl-named commands treat a stack as bytes and need no frame identity, so they work on sorted
// rows. That is several times faster than a call tree, whose every frame is interned.

namespace flamediff {

/// A stack and its counts. The text is front-coded: what precedes `suffix_offset` is the previous
/// row's.
struct StackRow {
  static constexpr int kEndOfText = -1;

  const char* suffix;
  std::uint32_t suffix_offset;  ///< The start of a frame name; at most `common_size`.
  std::uint32_t size;
  std::uint32_t common_size;  ///< Of the longest prefix that it shares with the previous row.
  int next_byte;              ///< The one at `common_size`, which decides most comparisons.
  ValuePair values;

  /// `offset` must be at least `suffix_offset`.
  [[nodiscard]] std::string_view get_text_from(std::size_t offset) const {
    return {suffix + (offset - suffix_offset), size - offset};
  }
};

enum class RowOrder : std::uint8_t {
  kBytewise,  ///< Equal stacks are summed.
  kInput,     ///< Only adjacent equal stacks are summed.
};

struct RowList {
  FlatArray<StackRow> rows;
  StringArena strings;
  RowOrder order = RowOrder::kBytewise;

  [[nodiscard]] ValuePair compute_total() const;
};

/// Calls `visit` with each row's whole text, in order.
void for_each_row(const RowList& list,
                  const std::function<void(std::string_view stack, ValuePair values)>& visit);

/// Appends a row's output, if any, to `out`. It is called on several threads.
using RowFormatter =
    std::function<void(std::string_view stack, ValuePair values, std::string& out)>;

/// Writes the output of each row, in order.
void write_rows(const RowList& list, const RowFormatter& format_row, Sink& sink);

}  // namespace flamediff
