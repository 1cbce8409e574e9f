#include "flamediff/match/alignment.h"

#include <algorithm>
#include <map>
#include <optional>

namespace flamediff {
namespace {

/// The score of a pair that is allowed, but has no evidence for it.
constexpr float kMinScore = 0.02F;
/// A score that common neighbours and similar shares are needed to reach.
constexpr float kStrongScore = 0.5F;
constexpr std::size_t kWindowSize = 128;

class Aligner {
 public:
  Aligner(std::span<const FunctionFeatures> old_functions,
          std::span<const FunctionFeatures> new_functions, Identity identity)
      : old_(old_functions),
        new_(new_functions),
        identity_(identity),
        old_index_by_new_(new_functions.size(), kUnpaired),
        is_old_paired_(old_functions.size()) {}

  std::vector<std::size_t> compute_alignment() && {
    if (identity_ == Identity::kHashed) pair_equal_positions();
    if (identity_ == Identity::kHashed || identity_ == Identity::kGenerated) {
      pair_greedily(kMinScore, 0);
    } else if (identity_ == Identity::kText) {
      pair_greedily(kStrongScore, kMinReliableShare);
    } else {
      align_in_order();
      unpair_coincidences();
      pair_greedily(kStrongScore, kMinReliableShare);  // Functions that were reordered.
      if (identity_ == Identity::kSequence) pair_equal_positions();
    }
    return std::move(old_index_by_new_);
  }

 private:
  struct Block {
    std::size_t old_begin, old_end, new_begin, new_end;

    [[nodiscard]] std::size_t get_old_count() const { return old_end - old_begin; }
    [[nodiscard]] std::size_t get_new_count() const { return new_end - new_begin; }
  };

  struct Candidates {
    std::vector<std::size_t> old_indices;
    std::vector<std::size_t> new_indices;
  };

  struct ScoredPair {
    float score;
    std::size_t old_index;
    std::size_t new_index;
  };

  [[nodiscard]] bool has_equal_position(std::size_t old_index, std::size_t new_index) const {
    const Position a = old_[old_index].position;
    const Position b = new_[new_index].position;
    if (identity_ == Identity::kText) return false;
    return identity_ == Identity::kSequence ? a.line == b.line : a == b;
  }

  /// Whether two functions at different positions can be one.
  [[nodiscard]] bool is_compatible(const FunctionFeatures& a, const FunctionFeatures& b,
                                   float caller_similarity, float callee_similarity) const {
    constexpr float kMinCalleeSimilarity = 0.2F;
    if (a.is_pinned || b.is_pinned) return false;
    if (identity_ == Identity::kDefinition) return true;
    const bool has_common_callee = a.callees.has_common_neighbor(b.callees);
    if (identity_ == Identity::kAnonymous) return caller_similarity > 0 || has_common_callee;
    // The input gives these no more than a number, so different callees mean different bodies.
    const bool is_only_pair = old_.size() == 1 && new_.size() == 1;
    return has_common_callee || callee_similarity > kMinCalleeSimilarity ||
           (is_only_pair && identity_ != Identity::kSequence);
  }

  /// The evidence that two functions are one; 0 if they must not be paired.
  [[nodiscard]] float score_pair(std::size_t old_index, std::size_t new_index) const {
    const FunctionFeatures& a = old_[old_index];
    const FunctionFeatures& b = new_[new_index];
    const float caller_similarity = a.callers.compute_similarity(b.callers);
    const float callee_similarity = a.callees.compute_similarity(b.callees);
    const bool is_unmoved = has_equal_position(old_index, new_index);
    if (!is_unmoved && !is_compatible(a, b, caller_similarity, callee_similarity)) return 0;

    const float max_share = std::max(a.share, b.share);
    const float share_ratio = max_share > 0 ? std::min(a.share, b.share) / max_share : 1;
    const float similarity = (caller_similarity + callee_similarity) / 2;
    float score = kMinScore + similarity * similarity * (0.2F + 0.8F * share_ratio);
    const bool is_source_position =
        identity_ == Identity::kAnonymous || identity_ == Identity::kDefinition;
    if (is_source_position && a.position.column == b.position.column) score += 0.01F;
    if (!is_unmoved) return score;
    // A shifted number lands on another function's number; a shifted line rarely does.
    const float position_weight = is_source_position ? 1.5F : 0.1F + 0.3F * callee_similarity;
    return score + position_weight * (0.3F + 0.7F * share_ratio);
  }

  /// An edit shifts functions, but keeps their order.
  void align_in_order() {
    constexpr std::size_t kMaxCellCount = 1 << 12;
    std::vector<Block> blocks{{0, old_.size(), 0, new_.size()}};
    while (!blocks.empty()) {
      const Block block = blocks.back();
      blocks.pop_back();
      if (block.get_old_count() < 2 ||
          block.get_old_count() * block.get_new_count() <= kMaxCellCount) {
        align_block(block);
        continue;
      }
      const ScoredPair split = find_split_point(block);
      blocks.push_back({block.old_begin, split.old_index, block.new_begin, split.new_index});
      blocks.push_back({split.old_index, block.old_end, split.new_index, block.new_end});
    }
  }

  /// Where to halve a block that is too large for a table: at the best pair near its middle.
  [[nodiscard]] ScoredPair find_split_point(const Block& block) const {
    constexpr std::size_t kMaxRowCount = 16;
    const std::size_t old_middle = block.old_begin + block.get_old_count() / 2;
    const std::size_t new_middle = block.new_begin + block.get_new_count() / 2;
    const std::size_t row_count = std::min(kMaxRowCount, block.get_old_count() / 8 + 1);
    ScoredPair best{0, old_middle, new_middle};
    for (std::size_t i = old_middle; i < old_middle + row_count; ++i) {
      for (std::size_t j = block.new_begin; j < block.new_end; ++j) {
        const auto distance = static_cast<float>(std::max(j, new_middle) - std::min(j, new_middle));
        const float score =
            score_pair(i, j) - 0.01F * distance / static_cast<float>(block.get_new_count());
        if (score > best.score) best = {score, i, j};
      }
    }
    return best;
  }

  /// Finds the order-preserving pairs with the highest total score, by dynamic programming.
  void align_block(const Block& block) {
    const std::size_t width = block.get_new_count() + 1;
    std::vector<float> totals((block.get_old_count() + 1) * width);
    for (std::size_t i = 1; i <= block.get_old_count(); ++i) {
      for (std::size_t j = 1; j < width; ++j) {
        const float score = score_pair(block.old_begin + i - 1, block.new_begin + j - 1);
        totals[i * width + j] = std::max({totals[(i - 1) * width + j - 1] + score,
                                          totals[(i - 1) * width + j], totals[i * width + j - 1]});
      }
    }
    for (std::size_t i = block.get_old_count(), j = block.get_new_count(); i > 0 && j > 0;) {
      if (totals[i * width + j] == totals[i * width + j - 1]) {
        --j;
      } else if (totals[i * width + j] == totals[(i - 1) * width + j]) {
        --i;
      } else {
        --i;
        --j;
        add_pair(block.old_begin + i, block.new_begin + j);
      }
    }
  }

  /// Nothing shifted between two functions that kept their positions. A pair there is two rare
  /// functions that one run each happened to sample, unless the greedy pass pairs it again.
  void unpair_coincidences() {
    std::optional<std::size_t> previous_unmoved;
    for (std::size_t new_index = 0; new_index < new_.size(); ++new_index) {
      const std::size_t old_index = old_index_by_new_[new_index];
      if (old_index == kUnpaired || !has_equal_position(old_index, new_index)) continue;
      for (std::size_t index = previous_unmoved.value_or(new_index) + 1; index < new_index;
           ++index) {
        if (!is_new_paired(index) || new_[index].share >= kMinReliableShare) continue;
        // Equal sequence numbers can be coincidences too, so a common callee outweighs them.
        if (identity_ != Identity::kSequence ||
            !old_[old_index_by_new_[index]].callees.has_common_neighbor(new_[index].callees)) {
          is_old_paired_[std::exchange(old_index_by_new_[index], kUnpaired)] = false;
        }
      }
      previous_unmoved = new_index;
    }
  }

  void add_pair(std::size_t old_index, std::size_t new_index) {
    old_index_by_new_[new_index] = old_index;
    is_old_paired_[old_index] = true;
  }

  [[nodiscard]] bool is_new_paired(std::size_t new_index) const {
    return old_index_by_new_[new_index] != kUnpaired;
  }

  void pair_equal_positions() {
    for (std::size_t new_index = 0; new_index < new_.size(); ++new_index) {
      const Position position = new_[new_index].position;
      const auto old_index = static_cast<std::size_t>(
          std::ranges::lower_bound(old_, position, {}, &FunctionFeatures::position) - old_.begin());
      if (old_index < old_.size() && old_[old_index].position == position &&
          !is_old_paired_[old_index] && !is_new_paired(new_index)) {
        add_pair(old_index, new_index);
      }
    }
  }

  /// Pairs the unpaired functions with at least `min_share` in any order, best score first.
  void pair_greedily(float min_score, float min_share) {
    Candidates candidates{sort_by_share(old_, min_share), sort_by_share(new_, min_share)};
    if (std::max(candidates.old_indices.size(), candidates.new_indices.size()) > kWindowSize) {
      // Too many to compare all pairs, so those with the same main caller and callee go first.
      const auto get_key = [](const FunctionFeatures& function) {
        return std::pair(function.callers.find_heaviest_key(),
                         function.callees.find_heaviest_key());
      };
      std::map<std::pair<std::uint32_t, std::uint32_t>, Candidates> buckets;
      for (const std::size_t i : candidates.old_indices)
        buckets[get_key(old_[i])].old_indices.push_back(i);
      for (const std::size_t j : candidates.new_indices)
        buckets[get_key(new_[j])].new_indices.push_back(j);
      for (auto& [key, bucket] : buckets) pair_in_windows(std::move(bucket), kStrongScore);
    }
    pair_in_windows(std::move(candidates), min_score);
  }

  /// Compares only a window of each list at a time, to stay linear.
  void pair_in_windows(Candidates queues, float min_score) {
    const auto is_old_done = [&](std::size_t index) -> bool { return is_old_paired_[index]; };
    const auto is_new_done = [&](std::size_t index) { return is_new_paired(index); };
    // Keeps up to half a window of unpaired functions, whose partners may be in the next one.
    const auto refill_window = [](std::vector<std::size_t>& window, std::vector<std::size_t>& queue,
                                  const auto& is_done) {
      std::erase_if(window, is_done);
      if (!queue.empty() && window.size() > kWindowSize / 2) {
        window.erase(window.begin(), window.end() - kWindowSize / 2);
      }
      for (; !queue.empty() && window.size() < kWindowSize; queue.pop_back()) {
        if (!is_done(queue.back())) window.push_back(queue.back());
      }
    };
    for (Candidates window; !queues.old_indices.empty() || !queues.new_indices.empty();) {
      refill_window(window.old_indices, queues.old_indices, is_old_done);
      refill_window(window.new_indices, queues.new_indices, is_new_done);
      for (const auto [score, old_index, new_index] : rank_pairs(window, min_score)) {
        if (!is_old_done(old_index) && !is_new_done(new_index)) add_pair(old_index, new_index);
      }
    }
  }

  /// The indices of the functions with at least `min_share`, smallest share first.
  static std::vector<std::size_t> sort_by_share(std::span<const FunctionFeatures> functions,
                                                float min_share) {
    std::vector<std::size_t> indices;
    for (std::size_t index = functions.size(); index-- > 0;) {
      if (functions[index].share >= min_share) indices.push_back(index);
    }
    std::ranges::stable_sort(indices, {},
                             [&](std::size_t index) { return functions[index].share; });
    return indices;
  }

  /// Best first. Ties keep the order of `candidates`.
  [[nodiscard]] std::vector<ScoredPair> rank_pairs(const Candidates& candidates,
                                                   float min_score) const {
    std::vector<ScoredPair> pairs;
    for (const std::size_t old_index : candidates.old_indices) {
      for (const std::size_t new_index : candidates.new_indices) {
        const float score = score_pair(old_index, new_index);
        if (score >= min_score) pairs.push_back({score, old_index, new_index});
      }
    }
    std::ranges::stable_sort(pairs, std::greater(), &ScoredPair::score);
    return pairs;
  }

  std::span<const FunctionFeatures> old_;
  std::span<const FunctionFeatures> new_;
  Identity identity_;
  std::vector<std::size_t> old_index_by_new_;
  std::vector<bool> is_old_paired_;
};

}  // namespace

std::vector<std::size_t> align_functions(std::span<const FunctionFeatures> old_functions,
                                         std::span<const FunctionFeatures> new_functions,
                                         Identity identity) {
  return Aligner(old_functions, new_functions, identity).compute_alignment();
}

std::vector<std::size_t> pair_similar_functions(std::span<const FunctionFeatures> old_functions,
                                                std::span<const FunctionFeatures> new_functions) {
  return align_functions(old_functions, new_functions, Identity::kText);
}

}  // namespace flamediff
