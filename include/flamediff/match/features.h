#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "flamediff/match/frame_overlay.h"

namespace flamediff {

/// The heaviest callers or callees of a function, in constant space.
class NeighborSketch {
 public:
  /// The key under which a function's self cost counts among its callees.
  static constexpr std::uint32_t kSelfKey = 1;

  /// `key` is a non-zero hash of the neighbour's text.
  void add_neighbor(std::uint32_t key, float weight);
  void add_sketch(const NeighborSketch& other);

  /// The Bhattacharyya coefficient: 0 with no common key, 1 with equal proportions.
  [[nodiscard]] float compute_similarity(const NeighborSketch& other) const;
  /// Whether both have a key other than kSelfKey.
  [[nodiscard]] bool has_common_neighbor(const NeighborSketch& other) const;
  [[nodiscard]] std::uint32_t find_heaviest_key() const;

 private:
  static constexpr std::size_t kCapacity = 8;

  std::array<std::uint32_t, kCapacity> keys_{};  ///< Unused entries are zero, and come last.
  std::array<float, kCapacity> weights_{};
};

/// What distinguishes a function from others with the same name.
struct FunctionFeatures {
  Position position;
  NeighborSketch callers;
  NeighborSketch callees;
  float share = 0;  ///< Its inclusive value, as a fraction of the run.
  /// Both sides of one profile have this frame, so it can be paired only with itself.
  bool is_pinned = false;

  void add_features(const FunctionFeatures& other) {
    callers.add_sketch(other.callers);
    callees.add_sketch(other.callees);
    share += other.share;
    is_pinned |= other.is_pinned;
  }
};

/// The text of `frame` without the sequence numbers that differ between builds.
[[nodiscard]] std::string get_stable_text(const Frame& frame);

/// With kUnstable, the frames being paired all count as one neighbour, since their names changed.
enum class NameStability : bool { kStable, kUnstable };

/// The features of each of `frame_ids`, from the call tree. An id that occurs twice is pinned.
[[nodiscard]] std::vector<FunctionFeatures> compute_features(const FrameOverlay& frames,
                                                             std::span<const FrameId> frame_ids,
                                                             NameStability stability);

}  // namespace flamediff
