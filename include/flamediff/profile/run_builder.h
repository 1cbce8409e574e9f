#pragma once

#include <algorithm>
#include <optional>

#include "flamediff/profile/profile.h"

namespace flamediff {

struct SampleValue {
  double value = 0;
  double sample_count = 0;  ///< How many samples make up `value`; 0 if the file does not say.
};

/// Accumulates a run in memory proportional to its distinct stacks, not to the file's length.
class RunBuilder {
 public:
  /// `node_count` is the tree's current size.
  void add_sample(NodeId node, SampleValue sample, NodeId node_count) {
    if (sample.sample_count > 0) {
      sampled_value_ += sample.value;
      squared_weights_ += sample.value * sample.value / sample.sample_count;
    }
    if (!positions_.empty()) return add_indexed_value({node, sample.value});
    has_duplicates_ = has_duplicates_ || node < first_unused_node_;
    first_unused_node_ = std::max(first_unused_node_, node + 1);
    run_.stacks.push_back({node, sample.value});
    // From here on, an index of all nodes takes less memory than the entries so far.
    if (has_duplicates_ && run_.stacks.size() > node_count / 4 + kMinIndexedSize) index_stacks();
  }

  [[nodiscard]] bool has_samples() const { return !run_.stacks.empty(); }

  void add_line_value(const LineValue& line_value);

  /// Merges repeated stacks and derives the sample weight from the samples added so far.
  Run& finish_run();

 private:
  static constexpr std::size_t kMinIndexedSize = 8192;

  void add_indexed_value(StackAmount stack) {
    if (stack.node >= positions_.size()) positions_.extend(stack.node + 1 - positions_.size());
    std::uint32_t& position = positions_[stack.node];
    if (position != 0) {
      run_.stacks[position - 1].amount += stack.amount;
    } else {
      run_.stacks.push_back(stack);
      position = static_cast<std::uint32_t>(run_.stacks.size());
    }
  }

  void index_stacks();

  Run run_;
  FlatArray<std::uint32_t> positions_;  ///< By node: its index in `run_.stacks` plus 1, or 0.
  std::optional<NameTable> line_keys_;  ///< Maps a frame and line to its index in `line_values`.
  NodeId first_unused_node_ = 0;
  bool has_duplicates_ = false;
  double sampled_value_ = 0;
  double squared_weights_ = 0;
};

}  // namespace flamediff
