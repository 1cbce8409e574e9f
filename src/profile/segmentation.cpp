#include "flamediff/profile/segmentation.h"

namespace flamediff {

Segmentation::Segmentation(const Profile& profile)
    : blocks_((profile.tree.size() - 1) / kNodesPerBlock + 1) {
  const auto end_segment_at = [blocks = blocks_.begin()](NodeId node) {
    blocks[node / kNodesPerBlock].last_node_bits |= std::uint64_t{1} << node % kNodesPerBlock;
  };
  const CallTree& tree = profile.tree;
  for (std::size_t index = 0; index < blocks_.size(); ++index)
    blocks_[index].last_node_bits = tree.get_chain_end_bits(index);
  end_segment_at(kRoot);
  end_segment_at(tree.size() - 1);
  for (const Run& run : profile.runs) {
    for (const StackAmount& stack : run.stacks) end_segment_at(stack.node);
  }
  for (Block& block : blocks_) {
    block.first_index = size_;
    size_ += static_cast<std::uint32_t>(std::popcount(block.last_node_bits));
  }
}

FlatArray<std::uint32_t> Segmentation::list_parent_indices(const CallTree& tree) const {
  FlatArray<std::uint32_t> parents(size_);
  for_each_segment([&](std::uint32_t index, NodeId first_node, NodeId /*last_node*/) {
    parents[index] = find_segment_index(tree[first_node].parent);
  });
  return parents;
}

InclusiveValues::InclusiveValues(const Profile& profile)
    : segmentation_(profile), values_(segmentation_.size()) {
  for (const Run& run : profile.runs) {
    for (const StackAmount& stack : run.stacks)
      values_[segmentation_.find_segment_index(stack.node)] += stack.amount;
  }
  const FlatArray<std::uint32_t> parents = segmentation_.list_parent_indices(profile.tree);
  for (std::uint32_t index = segmentation_.size(); --index != 0;)
    values_[parents[index]] += values_[index];
}

}  // namespace flamediff
