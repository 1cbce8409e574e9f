#pragma once

#include <bit>
#include <cstdint>

#include "flamediff/base/flat_array.h"
#include "flamediff/profile/profile.h"

namespace flamediff {

/// Divides a profile's tree into segments: runs of consecutive nodes, each the parent of the next,
/// through which the same stacks pass. Most profiles have several nodes to each. They are
/// indexed in the order of their nodes, and the first is the root alone.
class Segmentation {
 public:
  explicit Segmentation(const Profile& profile);

  [[nodiscard]] std::uint32_t size() const { return size_; }

  [[nodiscard]] std::uint32_t find_segment_index(NodeId node) const {
    const Block& block = blocks_[node / kNodesPerBlock];
    const std::uint64_t earlier_nodes = (std::uint64_t{1} << node % kNodesPerBlock) - 1;
    return block.first_index +
           static_cast<std::uint32_t>(std::popcount(block.last_node_bits & earlier_nodes));
  }

  /// Calls `visit(index, first_node, last_node)` for each segment, in order.
  template <typename Visit>
  void for_each_segment(Visit visit) const {
    std::uint32_t index = 0;
    NodeId first_node = kRoot;
    for (NodeId block = 0; block < blocks_.size(); ++block) {
      for (std::uint64_t bits = blocks_[block].last_node_bits; bits != 0; bits &= bits - 1) {
        const NodeId last_node =
            block * kNodesPerBlock + static_cast<NodeId>(std::countr_zero(bits));
        visit(index++, std::exchange(first_node, last_node + 1), last_node);
      }
    }
  }

  /// For each segment of `tree`, the index of its parent. The root's is its own.
  [[nodiscard]] FlatArray<std::uint32_t> list_parent_indices(const CallTree& tree) const;

 private:
  static constexpr NodeId kNodesPerBlock = 64;

  struct Block {
    std::uint64_t last_node_bits;  ///< The nodes that end a segment.
    std::uint32_t first_index;     ///< The segment of the block's first node.
  };

  FlatArray<Block> blocks_;
  std::uint32_t size_ = 0;
};

/// Each node's inclusive value, summed over the runs of a profile.
class InclusiveValues {
 public:
  explicit InclusiveValues(const Profile& profile);

  [[nodiscard]] double operator[](NodeId node) const {
    return values_[segmentation_.find_segment_index(node)];
  }

 private:
  Segmentation segmentation_;
  FlatArray<double> values_;  ///< By segment.
};

}  // namespace flamediff
