#include "flamediff/profile/run_builder.h"

#include <array>
#include <bit>
#include <span>

namespace flamediff {

void RunBuilder::index_stacks() {
  positions_ = FlatArray<std::uint32_t>(first_unused_node_);
  // Compacts in place: an entry is read before its slot is written again.
  const std::span<const StackAmount> entries(run_.stacks.begin(), run_.stacks.size());
  run_.stacks.truncate(0);
  for (const StackAmount entry : entries) add_indexed_value(entry);
  has_duplicates_ = false;
}

void RunBuilder::add_line_value(const LineValue& line_value) {
  if (!line_keys_) line_keys_.emplace();
  const auto key =
      std::bit_cast<std::array<char, 8>>(std::array{line_value.frame, line_value.line});
  const std::uint32_t index = line_keys_->intern({key.data(), key.size()});
  if (index == run_.line_values.size()) return run_.line_values.push_back(line_value);
  run_.line_values[index].value += line_value.value;
}

Run& RunBuilder::finish_run() {
  if (has_duplicates_) index_stacks();
  // Kish's effective weight: the period if that is fixed, and more if a few samples dominate.
  if (sampled_value_ > 0) run_.sampling = SampleWeight{squared_weights_ / sampled_value_};
  sampled_value_ = squared_weights_ = 0;
  return run_;
}

}  // namespace flamediff
