#include "flamediff/profile/tree_builder.h"

#include <algorithm>
#include <numeric>

namespace flamediff {

std::span<FrameId> TreeBuilder::enqueue_stack(std::size_t shared_count, std::size_t added_count) {
  const std::uint32_t first = next_index_;
  next_index_ += static_cast<std::uint32_t>(added_count);
  chains_.push_back({path_[shared_count], first, next_index_});
  depth_ = shared_count + added_count;
  if (path_.size() <= depth_) path_.resize(depth_ + 1);
  std::iota(&path_[shared_count] + 1, &path_[depth_] + 1, first);
  if (frames_.size() < next_index_) frames_.resize(next_index_);
  return std::span(frames_).subspan(first, added_count);
}

std::span<const NodeId> TreeBuilder::insert_batch(CallTree& tree) {
  node_ids_.resize(next_index_);
  tree.insert_chains(chains_, frames_.data(), node_ids_.data());
  leaves_.resize(chains_.size());
  std::ranges::transform(chains_, leaves_.begin(), [&](const CallTree::Chain& chain) {
    return node_ids_[chain.first == chain.end ? chain.parent : chain.end - 1];
  });
  chains_.clear();
  for (next_index_ = 0; next_index_ <= depth_; ++next_index_) {
    node_ids_[next_index_] = node_ids_[std::exchange(path_[next_index_], next_index_)];
  }
  node_ids_.resize(next_index_);
  return leaves_;
}

}  // namespace flamediff
