#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "flamediff/base/flat_array.h"

namespace flamediff {

using FrameId = std::uint32_t;
using NodeId = std::uint32_t;

constexpr NodeId kRoot = 0;
/// The root is nobody's child or sibling, so its id also ends those lists.
constexpr NodeId kNoNode = 0;
constexpr FrameId kNoFrame = std::numeric_limits<FrameId>::max();

/// Every distinct call path, as a tree of frame ids. A parent's id is below its children's, so
/// whole-tree passes are plain loops and nothing recurses.
///
/// Paths are added whole, so a node's first child is nearly always the very next node, and
/// following it touches no new memory. Only the other children need a hash table.
class CallTree {
 public:
  struct Node {
    NodeId parent;
    FrameId frame;
  };

  CallTree();

  /// Follows `frames` down from `parent`, adding what is missing, and returns the last node.
  /// Every node on the way is written to `nodes`, if given.
  NodeId insert_path(NodeId parent, std::span<const FrameId> frames, NodeId* nodes = nullptr);

  NodeId insert_child(NodeId parent, FrameId frame) { return insert_path(parent, {&frame, 1}); }

  /// The frames from `first` up to `end`, which go under the node at `parent`. All three are
  /// indices into the arrays of `insert_chains`, and index 0 stands for the root.
  struct Chain {
    std::uint32_t parent;
    std::uint32_t first;
    std::uint32_t end;
  };

  static constexpr std::size_t kChainBatchSize = 32;

  /// As `insert_path` for each chain in turn, but with their cache misses overlapped. Each frame's
  /// node goes to the same index of `node_ids`, which must be zero there. A lone kNoFrame adds
  /// nothing.
  void insert_chains(std::span<const Chain> chains, const FrameId* frames, NodeId* node_ids);

  [[nodiscard]] const Node& operator[](NodeId node) const { return nodes_[node]; }
  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }

  [[nodiscard]] bool has_children(NodeId node) const {
    return is_followed_by_child(node) || has_hashed_children(node);
  }

  /// A bit for each of the 64 nodes from `64 * block_index`: whether the next node is not its only
  /// child. It may be unset for the last node.
  [[nodiscard]] std::uint64_t get_chain_end_bits(std::size_t block_index) const {
    if (block_index >= bits_.size()) return 0;
    return bits_[block_index].has_hashed_children | bits_[block_index].ends_path;
  }

  /// Saves time if no path that is added from now on will be looked up or added again.
  void freeze_edge_table() { is_table_frozen_ = true; }
  /// Frees the hash table, which only insertions need. `rebuild_edge_table` permits them again.
  void release_edge_table();
  void rebuild_edge_table();

  /// The frames from the root down to `node`.
  [[nodiscard]] std::vector<FrameId> get_path(NodeId node) const;

 private:
  /// A child that does not follow its parent.
  struct ChildEdge {
    NodeId parent;
    FrameId frame;
    NodeId child;
  };

  /// A bit for each of 64 nodes.
  struct NodeBits {
    std::uint64_t has_hashed_children;
    std::uint64_t ends_path;  ///< The next node is not its child.
  };

  [[nodiscard]] bool is_followed_by_child(NodeId node) const {
    return node + 1 < size() && nodes_[node + 1].parent == node;
  }
  [[nodiscard]] bool has_hashed_children(NodeId node) const {
    return node / 64 < bits_.size() &&
           (bits_[node / 64].has_hashed_children >> (node % 64) & 1) != 0;
  }
  [[nodiscard]] std::size_t compute_bucket_index(NodeId parent, FrameId frame) const;
  [[nodiscard]] std::size_t find_slot(NodeId parent, FrameId frame) const;
  [[nodiscard]] NodeId find_child(NodeId parent, FrameId frame) const;
  void prefetch(NodeId parent, FrameId frame) const;
  void skip_existing_nodes(std::span<Chain> chains, const FrameId* frames, NodeId* node_ids) const;

  NodeId append_path(NodeId parent, std::span<const FrameId> frames);
  void insert_edge(const ChildEdge& edge);

  FlatArray<Node> nodes_;
  std::vector<NodeBits> bits_;
  FlatArray<ChildEdge> table_;
  std::size_t edge_count_ = 0;
  bool is_table_frozen_ = false;
};

}  // namespace flamediff
