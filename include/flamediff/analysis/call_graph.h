#pragma once

#include <ranges>
#include <span>
#include <vector>

#include "flamediff/analysis/verdict.h"
#include "flamediff/profile/indexed_profile.h"

namespace flamediff {

/// The calls from one function to another, over all stacks.
struct CallEdge {
  FrameId caller;  ///< kNoFrame if `callee` is the first frame of its stacks.
  FrameId callee;
  /// In the stacks that contain the call, each counted once.
  ValuePair amounts;
  /// In the stacks whose outermost `callee` has this caller. These sum to the callee's total.
  ValuePair outermost_amounts;
};

/// Every caller-callee pair of a profile, and each function's costs.
class CallGraph {
 public:
  /// `amounts` is by StackId. Takes one pass over the tree.
  CallGraph(const IndexedProfile& stacks, std::span<const ValuePair> amounts);

  /// By FrameId.
  [[nodiscard]] std::span<const FunctionAmounts> get_function_amounts() const { return functions_; }

  /// Their order depends on the number of threads.
  [[nodiscard]] auto get_edges() const {
    return shards_ | std::views::transform(&Shard::edges) | std::views::join;
  }

  [[nodiscard]] std::vector<CallEdge> list_callers(FrameId callee) const;
  /// `caller` may be kNoFrame.
  [[nodiscard]] std::vector<CallEdge> list_callees(FrameId caller) const;

  /// `CallEdge::amounts`, or zeros if there is no such edge.
  [[nodiscard]] ValuePair get_edge_amounts(FrameId caller, FrameId callee) const;

 private:
  class ShardBuilder;

  /// An entry of the open-addressing table of edges. An edge number is its index plus 1.
  struct Slot {
    std::uint32_t edge_number;  ///< 0 in a free slot.
    std::uint32_t hash;
  };

  /// Each function's edges form two linked lists of edge numbers, which end in 0.
  struct Links {
    std::uint32_t same_callee;
    std::uint32_t same_caller;
  };

  struct CountedEdge : CallEdge {
    StackId covered_end;  ///< While building: the end of the stacks that are counted in it.
  };

  /// The edges to some of the callees. One thread builds it, and adds each edge's amounts in the
  /// order of the stacks, so that no sum depends on the number of threads.
  struct Shard {
    /// The first slot from `index` on that is free or has `hash`.
    [[nodiscard]] std::size_t find_hash(std::uint32_t hash, std::size_t index) const;
    /// The slot from `index` on that is free or has the edge.
    [[nodiscard]] std::size_t find_slot(FrameId caller, FrameId callee, std::size_t index) const;
    void append_edges(FrameId function, std::uint32_t Links::* link,
                      std::vector<CallEdge>& list) const;

    FlatArray<CountedEdge> edges;
    FlatArray<Slot> slots;
    FlatArray<Links> next_by_edge;
    FlatArray<Links> first_by_function;  ///< By FrameId plus 1, so that kNoFrame is at 0.
  };

  [[nodiscard]] const Shard& get_shard(FrameId callee) const {
    return shards_[callee & (shards_.size() - 1)];
  }

  std::vector<Shard> shards_;  ///< A power of two of them.
  FlatArray<FunctionAmounts> functions_;
};

}  // namespace flamediff
