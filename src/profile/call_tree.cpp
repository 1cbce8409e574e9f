#include "flamediff/profile/call_tree.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "flamediff/base/error.h"
#include "flamediff/base/limits.h"

namespace flamediff {
namespace {

constexpr std::size_t kInitialEdgeSlots = 2048;
constexpr std::size_t kLargeTable = 1 << 19;

}  // namespace

CallTree::CallTree() : table_(kInitialEdgeSlots) { nodes_.push_back({kRoot, kNoFrame}); }

inline std::size_t CallTree::compute_bucket_index(NodeId parent, FrameId frame) const {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return ((parent + (frame + std::uint64_t{1}) * 0x85EBCA6B) * kGoldenRatio >> 32) &
         (table_.size() - 1);
}

inline void CallTree::prefetch(NodeId parent, FrameId frame) const {
  __builtin_prefetch(&table_[compute_bucket_index(parent, frame)]);
  __builtin_prefetch(&nodes_[parent] + 1);
}

inline std::size_t CallTree::find_slot(NodeId parent, FrameId frame) const {
  const std::size_t mask = table_.size() - 1;
  for (std::size_t at = compute_bucket_index(parent, frame);; at = (at + 1) & mask) {
    const ChildEdge& edge = table_[at];
    if ((edge.parent == parent && edge.frame == frame) || edge.child == kNoNode) return at;
  }
}

inline NodeId CallTree::find_child(NodeId parent, FrameId frame) const {
  if (is_followed_by_child(parent) && nodes_[parent + 1].frame == frame) return parent + 1;
  return has_hashed_children(parent) ? table_[find_slot(parent, frame)].child : kNoNode;
}

NodeId CallTree::insert_path(NodeId parent, std::span<const FrameId> frames, NodeId* nodes) {
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const NodeId child = find_child(parent, frames[i]);
    if (child == kNoNode) {
      if (nodes != nullptr) std::iota(nodes + i, nodes + frames.size(), size());
      return append_path(parent, frames.subspan(i));
    }
    if (i + 1 < frames.size()) prefetch(child, frames[i + 1]);
    parent = child;
    if (nodes != nullptr) nodes[i] = child;
  }
  return parent;
}

/// Shortens each chain by its frames that the tree has already. The chains take turns, a fork at
/// a time, so that each one's memory arrives while the others move.
void CallTree::skip_existing_nodes(std::span<Chain> chains, const FrameId* frames,
                                   NodeId* node_ids) const {
  std::array<Chain*, kChainBatchSize> moving{};
  std::size_t count = 0;
  for (Chain& chain : chains) {
    if (chain.first == chain.end) continue;
    prefetch(node_ids[chain.parent], frames[chain.first]);
    moving[count++] = &chain;
  }
  for (bool any_moved = true; std::exchange(any_moved, false);) {
    for (Chain* const chain : std::span(moving).first(std::exchange(count, 0))) {
      NodeId node = node_ids[chain->parent];
      if (node == kNoNode && chain->parent != 0) {  // It waits for an earlier chain.
        moving[count++] = chain;
        continue;
      }
      std::uint32_t at = chain->first;
      while (const NodeId child = find_child(node, frames[at])) {
        node_ids[at++] = child;
        if (at == chain->end) break;
        if (child == std::exchange(node, child) + 1 && !has_hashed_children(child)) continue;
        prefetch(node, frames[at]);
        moving[count++] = chain;
        any_moved = true;
        break;
      }
      if (at != chain->first) *chain = {at - 1, at, chain->end};
    }
  }
}

void CallTree::insert_chains(std::span<const Chain> chains, const FrameId* frames,
                             NodeId* node_ids) {
  std::array<Chain, kChainBatchSize> room{};
  while (!chains.empty()) {
    const std::span<Chain> some(room.data(), std::min(chains.size(), room.size()));
    std::ranges::copy(chains.first(some.size()), some.begin());
    chains = chains.subspan(some.size());
    skip_existing_nodes(some, frames, node_ids);
    // In sorted input, most chains start on a node that the batch adds. Its id is guessed here.
    for (NodeId next_node = size(); const auto [parent, first, end] : some) {
      if (first == end) continue;
      __builtin_prefetch(&table_[compute_bucket_index(node_ids[parent], frames[first])]);
      std::iota(node_ids + first, node_ids + end,
                std::exchange(next_node, next_node + end - first));
    }
    for (const auto [parent, first, end] : some) {
      if (first != end && frames[first] == kNoFrame) {
        node_ids[first] = node_ids[parent];
      } else {
        insert_path(node_ids[parent], {frames + first, frames + end}, node_ids + first);
      }
    }
  }
}

NodeId CallTree::append_path(NodeId parent, std::span<const FrameId> frames) {
  const NodeId first = size();
  if (first + frames.size() > limits::kTreeNodes) {
    throw Error("more than {} distinct call paths, which is the limit", limits::kTreeNodes);
  }
  if (parent + 1 != first) {
    if (first / 64 >= bits_.size()) bits_.resize(first / 32 + 1);
    bits_[parent / 64].has_hashed_children |= std::uint64_t{1} << (parent % 64);
    bits_[(first - 1) / 64].ends_path |= std::uint64_t{1} << ((first - 1) % 64);
    if (!is_table_frozen_) insert_edge({parent, frames[0], first});
  }
  Node* const added = nodes_.extend(frames.size());
  for (NodeId i = 0; i < frames.size(); ++i) added[i] = {first + i - 1, frames[i]};
  added[0].parent = parent;
  return size() - 1;
}

void CallTree::insert_edge(const ChildEdge& edge) {
  const auto insert = [&](const ChildEdge& entry) {
    table_[find_slot(entry.parent, entry.frame)] = entry;
  };
  if (++edge_count_ * 2 > table_.size()) {
    for (const ChildEdge& old : std::exchange(
             table_, FlatArray<ChildEdge>(table_.size() * (table_.size() < kLargeTable ? 4 : 2)))) {
      if (old.child != kNoNode) insert(old);
    }
  }
  insert(edge);
}

void CallTree::release_edge_table() { table_ = {}; }

void CallTree::rebuild_edge_table() {
  table_ = FlatArray<ChildEdge>(kInitialEdgeSlots);
  edge_count_ = 0;
  is_table_frozen_ = false;
  for (NodeId node = kRoot + 1; node < size(); ++node) {
    if (nodes_[node].parent != node - 1)
      insert_edge({nodes_[node].parent, nodes_[node].frame, node});
  }
}

std::vector<FrameId> CallTree::get_path(NodeId node) const {
  std::vector<FrameId> path;
  for (; node != kRoot; node = nodes_[node].parent) path.push_back(nodes_[node].frame);
  std::ranges::reverse(path);
  return path;
}

}  // namespace flamediff
