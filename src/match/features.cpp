#include "flamediff/match/features.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "flamediff/match/rules/rules.h"
#include "flamediff/profile/segmentation.h"

namespace flamediff {
namespace {

constexpr std::uint32_t kRootKey = 2;
constexpr std::uint32_t kUnstableNameKey = 3;

/// What the pass over the tree needs of one frame.
struct FrameSummary {
  std::uint32_t key = 0;             ///< Computed on demand.
  std::uint32_t feature_number = 0;  ///< The index of its features plus 1, or 0.
};

std::uint32_t compute_neighbor_key(const Frame& frame) {
  if (frame.role != Role::kFunction) return kRootKey;
  const std::size_t hash = frame.identity == Identity::kSequence
                               ? std::hash<std::string>()(get_stable_text(frame))
                               : std::hash<std::string_view>()(frame.text);
  return std::max(static_cast<std::uint32_t>(hash), kUnstableNameKey + 1);
}

}  // namespace

void NeighborSketch::add_neighbor(std::uint32_t key, float weight) {
  for (std::size_t index = 0; index < kCapacity; ++index) {
    if (keys_[index] != key && keys_[index] != 0) continue;
    keys_[index] = key;
    weights_[index] += weight;
    return;
  }
  // The Space-Saving algorithm: the new key replaces the lightest one, and inherits its weight.
  const auto index =
      static_cast<std::size_t>(std::ranges::min_element(weights_) - weights_.begin());
  keys_[index] = key;
  weights_[index] += weight;
}

void NeighborSketch::add_sketch(const NeighborSketch& other) {
  for (std::size_t index = 0; index < kCapacity && other.keys_[index] != 0; ++index) {
    add_neighbor(other.keys_[index], other.weights_[index]);
  }
}

float NeighborSketch::compute_similarity(const NeighborSketch& other) const {
  float sum = 0;
  for (std::size_t i = 0; i < kCapacity && keys_[i] != 0; ++i) {
    for (std::size_t j = 0; j < kCapacity && other.keys_[j] != 0; ++j) {
      if (keys_[i] == other.keys_[j]) sum += std::sqrt(weights_[i] * other.weights_[j]);
    }
  }
  if (sum <= 0) return 0;
  return sum / std::sqrt(std::reduce(weights_.begin(), weights_.end()) *
                         std::reduce(other.weights_.begin(), other.weights_.end()));
}

bool NeighborSketch::has_common_neighbor(const NeighborSketch& other) const {
  return std::ranges::any_of(keys_, [&](std::uint32_t key) {
    return key > kSelfKey && std::ranges::contains(other.keys_, key);
  });
}

std::uint32_t NeighborSketch::find_heaviest_key() const {
  return keys_[static_cast<std::size_t>(std::ranges::max_element(weights_) - weights_.begin())];
}

std::string get_stable_text(const Frame& frame) {
  std::string text(frame.text);
  const std::size_t offset = text.starts_with(frame.name) ? 0 : text.rfind(frame.name);
  if (frame.identity == Identity::kSequence && offset != std::string::npos) {
    text.replace(offset, frame.name.size(), remove_sequence_numbers(frame.name));
  }
  return text;
}

std::vector<FunctionFeatures> compute_features(const FrameOverlay& frames,
                                               std::span<const FrameId> frame_ids,
                                               NameStability stability) {
  // Wrappers of closures have only each other as neighbours, so look this far through them.
  constexpr int kMaxWrapperDepth = 3;
  std::vector<FunctionFeatures> features(frame_ids.size());
  if (frame_ids.empty()) return features;
  std::vector<FrameSummary> summaries(frames.size());
  for (std::uint32_t index = 0; index < frame_ids.size(); ++index) {
    summaries[frame_ids[index]].feature_number = index + 1;
    if (stability == NameStability::kUnstable) summaries[frame_ids[index]].key = kUnstableNameKey;
    features[index].position = frames[frame_ids[index]].position;
  }
  const CallTree& tree = frames.get_profile().tree;
  const auto find_features = [&](NodeId node) -> FunctionFeatures* {
    const std::uint32_t number = node == kRoot ? 0 : summaries[tree[node].frame].feature_number;
    return number == 0 ? nullptr : &features[number - 1];
  };
  const auto get_key = [&](NodeId node) {
    // Root frames may be renamed binaries, so they all count as one caller.
    if (tree[node].parent == kRoot) return kRootKey;
    std::uint32_t& key = summaries[tree[node].frame].key;
    if (key == 0) key = compute_neighbor_key(frames[tree[node].frame]);
    return key;
  };

  const InclusiveValues values(frames.get_profile());
  const double scale = values[kRoot] > 0 ? 1 / values[kRoot] : 0;
  for (NodeId node = kRoot + 1; node < tree.size(); ++node) {
    NodeId ancestor = tree[node].parent;
    FunctionFeatures* const own_features = find_features(node);
    if (own_features == nullptr && find_features(ancestor) == nullptr) continue;
    const auto share = static_cast<float>(values[node] * scale);
    if (own_features != nullptr) {
      own_features->share += share;
      own_features->callers.add_neighbor(get_key(ancestor), share);
    }
    for (int depth = 0; depth < kMaxWrapperDepth; ++depth) {
      FunctionFeatures* const ancestor_features = find_features(ancestor);
      if (ancestor_features == nullptr) break;
      ancestor_features->callees.add_neighbor(get_key(node), share);
      ancestor = tree[ancestor].parent;
      if (own_features != nullptr) own_features->callers.add_neighbor(get_key(ancestor), share);
    }
  }
  for (const Run& run : frames.get_profile().runs) {
    for (const StackAmount& stack : run.stacks) {
      FunctionFeatures* const leaf_features = find_features(stack.node);
      if (leaf_features == nullptr) continue;
      leaf_features->callees.add_neighbor(NeighborSketch::kSelfKey,
                                          static_cast<float>(stack.amount * scale));
    }
  }
  for (std::size_t index = 0; index < frame_ids.size(); ++index) {
    const std::size_t last_index = summaries[frame_ids[index]].feature_number - 1;
    if (last_index == index) continue;
    features[last_index].is_pinned = true;
    features[index] = features[last_index];
  }
  return features;
}

}  // namespace flamediff
