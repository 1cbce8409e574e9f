#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "flamediff/profile/call_tree.h"

namespace flamediff {

/// Inserts stacks into a tree in batches, so that their cache misses overlap.
class TreeBuilder {
 public:
  /// Queues a stack of the previous stack's first `shared_count` frames and `added_count` more.
  /// Returns the storage for those, which the caller fills before the next call.
  [[nodiscard]] std::span<FrameId> enqueue_stack(std::size_t shared_count, std::size_t added_count);

  /// Inserts the queued stacks and returns their leaf nodes, valid until the next call.
  std::span<const NodeId> insert_batch(CallTree& tree);

 private:
  std::vector<CallTree::Chain> chains_;
  std::vector<NodeId> leaves_;
  /// The last path of the previous batch; in `insert_batch`, the added frames' nodes follow.
  std::vector<NodeId> node_ids_{kRoot};
  std::vector<FrameId> frames_;  ///< Parallel to `node_ids_`.
  std::uint32_t next_index_ = 1;
  std::vector<std::uint32_t> path_{0};  ///< The root's index, then the previous stack's.
  std::size_t depth_ = 0;
};

}  // namespace flamediff
