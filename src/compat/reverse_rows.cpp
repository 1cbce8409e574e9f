#include "flamediff/compat/reverse_rows.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "flamediff/base/scan.h"
#include "flamediff/compat/row_sorter.h"

namespace flamediff {
namespace {

/// Upper bounds on the total of the stacks that end in the same bytes. Suffixes are counted at
/// geometrically growing sizes, and a hash collision can only raise a bound.
class SuffixTotals {
 public:
  explicit SuffixTotals(const RowList& list) : totals_(std::bit_ceil(8 * list.rows.size() + 1)) {
    for_each_row(list, [&](std::string_view stack, ValuePair values) {
      for (std::size_t size = kMinSuffixBytes; size < stack.size(); size *= 2)
        totals_[compute_slot(stack, size)] += values.after;
    });
  }

  /// The size of a suffix of `stack` whose total is below `min_value`, or else its whole size.
  [[nodiscard]] std::size_t find_rare_suffix_size(std::string_view stack, double min_value) const {
    constexpr double kRoundingMargin = 1 + 1e-9;
    std::size_t size = kMinSuffixBytes;
    while (size < stack.size() && totals_[compute_slot(stack, size)] * kRoundingMargin >= min_value)
      size *= 2;
    return std::min(size, stack.size());
  }

 private:
  static constexpr std::size_t kMinSuffixBytes = 128;

  /// Hashes only the start of the suffix, which keeps the cost independent of its size.
  [[nodiscard]] std::size_t compute_slot(std::string_view stack, std::size_t suffix_size) const {
    const std::hash<std::string_view> hash;
    const std::size_t start_hash = hash(stack.substr(stack.size() - suffix_size, kMinSuffixBytes));
    return (start_hash + suffix_size + 3 * hash(stack.substr(stack.size() - kMinSuffixBytes))) &
           (totals_.size() - 1);
  }

  std::vector<double> totals_;
};

void reverse_frames(std::string_view stack, std::string& reversed) {
  reversed.assign(stack.size(), ';');
  for (std::size_t end = stack.size(); !stack.empty(); --end) {
    const std::string_view name = take_until(stack, ';');
    end -= name.size();
    name.copy(&reversed[end], name.size());
  }
}

}  // namespace

RowList reverse_rows(const RowList& list, double min_value) {
  const SuffixTotals suffix_totals(list);
  RowSorter sorter(list.order);
  std::string reversed;
  for_each_row(list, [&](std::string_view stack, ValuePair values) {
    // The frame in which the suffix starts is too narrow. Its caller is kept too, since a frame
    // with a self count has another position among its siblings.
    std::string_view dropped =
        stack.substr(0, stack.size() - suffix_totals.find_rare_suffix_size(stack, min_value));
    const auto is_name_byte = [](char c) { return c != ';'; };
    take_trailing(dropped, is_name_byte);
    take_suffix(dropped, ";");
    take_trailing(dropped, is_name_byte);
    reverse_frames(stack.substr(dropped.size()), reversed);
    sorter.add_row_copy(reversed, values);
  });
  return std::move(sorter).finish_list();
}

}  // namespace flamediff
