#include "flamediff/analysis/call_graph.h"

#include <algorithm>
#include <array>
#include <bit>

#include "flamediff/base/parallel.h"

namespace flamediff {
namespace {

constexpr std::size_t kTypicalEdgeCount = 16;

std::uint32_t hash_call(FrameId caller, FrameId callee) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return static_cast<std::uint32_t>((callee + std::uint64_t{caller} * 0x85EBCA6B) * kGoldenRatio >>
                                    32);
}

/// The sum of `amounts` over the stacks through each segment, but zero for the root.
FlatArray<ValuePair> compute_segment_totals(const IndexedProfile& stacks,
                                            std::span<const ValuePair> amounts) {
  FlatArray<ValuePair> totals(stacks.segments.size());
  for (StackId stack = 0; stack < stacks.size(); ++stack)
    totals[stacks.segment_by_stack[stack]] = amounts[stack];
  for (auto id = static_cast<SegmentId>(totals.size()); --id != kRootSegment;)
    totals[stacks.segments[id].parent] += totals[id];
  totals[kRootSegment] = {};
  return totals;
}

}  // namespace

inline std::size_t CallGraph::Shard::find_hash(std::uint32_t hash, std::size_t index) const {
  for (;; ++index) {
    index &= slots.size() - 1;
    if (slots[index].hash == hash || slots[index].edge_number == 0) return index;
  }
}

inline std::size_t CallGraph::Shard::find_slot(FrameId caller, FrameId callee,
                                               std::size_t index) const {
  for (const std::uint32_t hash = hash_call(caller, callee);; ++index) {
    index = find_hash(hash, index);
    const std::uint32_t number = slots[index].edge_number;
    if (number == 0 || (edges[number - 1].caller == caller && edges[number - 1].callee == callee))
      return index;
  }
}

/// Takes the nodes depth first, so a node is nested in an earlier one of its function or edge
/// exactly if its stacks start before that one's end. Each step handles a batch of calls, so that
/// their cache misses overlap, and avoids branches on the data, which are unpredictable.
class CallGraph::ShardBuilder {
 public:
  ShardBuilder(const IndexedProfile& stacks, std::span<const ValuePair> segment_totals,
               std::size_t shard_count)
      : stacks_(&stacks),
        segment_totals_(segment_totals),
        shard_mask_(static_cast<FrameId>(shard_count - 1)),
        states_(stacks.profile.frames.size()) {
    shard_.slots =
        FlatArray<Slot>(std::bit_ceil(8 * states_.size() / shard_count + 4 * kBatchSize));
    shard_.edges.reserve(states_.size() / shard_count + 1);
    shard_.first_by_function = FlatArray<Links>(states_.size() + 1);
  }

  Shard build_shard(FrameId shard_index) && {
    constexpr SegmentId kPrefetchDistance = 12;
    const CallTree::Node* const nodes = &stacks_->profile.tree[kRoot];
    const std::span<const Segment> segments = stacks_->segments;
    const FrameId shard_mask = shard_mask_;
    std::size_t count = 0;
    for (SegmentId id = kRootSegment + 1; id < segments.size(); ++id) {
      if (id + kPrefetchDistance < segments.size()) {
        __builtin_prefetch(&nodes[segments[id + kPrefetchDistance].first_node]);
        __builtin_prefetch(&nodes[segments[id + kPrefetchDistance].last_node]);
      }
      const Segment segment = segments[id];
      FrameId caller = segments[segment.parent].last_function;
      for (NodeId node = segment.first_node; node <= segment.last_node; ++node) {
        const FrameId callee = nodes[node].frame;
        batch_[count].caller = std::exchange(caller, callee);
        batch_[count].callee = callee;
        batch_[count].segment = id;
        count += (callee & shard_mask) == shard_index ? 1 : 0;
        if (count == kBatchSize) add_batch(std::exchange(count, 0));
      }
    }
    add_batch(count);
    return std::move(shard_);
  }

 private:
  static constexpr std::size_t kBatchSize = 128;

  struct FunctionState {
    StackId covered_end;
    FrameId last_caller;
    StackId last_call_end;
  };

  struct Call {
    FrameId caller;
    FrameId callee;
    SegmentId segment;
    SegmentId outermost_segment;  ///< `segment`, or the root if a caller is `callee` too.
    std::uint32_t slot_index;
  };

  /// Recursion mostly repeats a function's previous call, which adds nothing.
  std::span<Call> remove_repeated_calls(std::size_t count) {
    const Segment* const segments = stacks_->segments.begin();
    FunctionState* const states = states_.begin();
    std::size_t kept_count = 0;
    for (const Call& entry : std::span(batch_).first(count)) {
      Call call{entry.caller, entry.callee, entry.segment};
      const StackRange range = segments[call.segment].stacks;
      FunctionState& state = states[call.callee];
      const StackId repeated_end = state.last_call_end * StackId{call.caller == state.last_caller};
      call.outermost_segment = call.segment * SegmentId{range.first >= state.covered_end};
      state = {std::max(state.covered_end, range.end), call.caller,
               std::max(repeated_end, range.end)};
      batch_[kept_count] = call;
      kept_count += range.first >= repeated_end ? 1 : 0;
    }
    return std::span(batch_).first(kept_count);
  }

  void add_batch(std::size_t count) {
    const std::span<Call> calls = remove_repeated_calls(count);
    if (2 * (shard_.edges.size() + calls.size()) > shard_.slots.size()) grow_table();
    for (Call& call : calls) {
      call.slot_index = hash_call(call.caller, call.callee);
      __builtin_prefetch(&shard_.slots[call.slot_index & (shard_.slots.size() - 1)]);
    }
    for (Call& call : calls) {
      call.slot_index =
          static_cast<std::uint32_t>(shard_.find_hash(call.slot_index, call.slot_index));
      const CountedEdge* const edge =
          shard_.edges.begin() + std::max(shard_.slots[call.slot_index].edge_number, 1U) - 1;
      __builtin_prefetch(edge);
      __builtin_prefetch(&edge->covered_end);
    }
    for (const Call& call : calls) {
      Slot& slot = shard_.slots[shard_.find_slot(call.caller, call.callee, call.slot_index)];
      if (slot.edge_number == 0)
        slot = {append_edge(call.caller, call.callee), hash_call(call.caller, call.callee)};
      const StackRange range = stacks_->segments[call.segment].stacks;
      CountedEdge& edge = shard_.edges[slot.edge_number - 1];
      // The root segment's entry is zero.
      edge.amounts += segment_totals_[call.segment * SegmentId{range.first >= edge.covered_end}];
      edge.outermost_amounts += segment_totals_[call.outermost_segment];
      edge.covered_end = std::max(edge.covered_end, range.end);
    }
  }

  std::uint32_t append_edge(FrameId caller, FrameId callee) {
    shard_.edges.push_back({{caller, callee, {}, {}}, 0});
    const auto number = static_cast<std::uint32_t>(shard_.edges.size());
    shard_.next_by_edge.push_back(
        {std::exchange(shard_.first_by_function[callee + 1].same_callee, number),
         std::exchange(shard_.first_by_function[caller + 1].same_caller, number)});
    return number;
  }

  void grow_table() {
    for (const Slot& slot : std::exchange(shard_.slots, FlatArray<Slot>(2 * shard_.slots.size()))) {
      if (slot.edge_number == 0) continue;
      const std::size_t mask = shard_.slots.size() - 1;
      std::size_t index = slot.hash;
      while (shard_.slots[index & mask].edge_number != 0) ++index;
      shard_.slots[index & mask] = slot;
    }
  }

  const IndexedProfile* stacks_;
  std::span<const ValuePair> segment_totals_;
  FrameId shard_mask_;
  FlatArray<FunctionState> states_;
  Shard shard_;
  std::array<Call, kBatchSize> batch_{};
};

CallGraph::CallGraph(const IndexedProfile& stacks, std::span<const ValuePair> amounts)
    : functions_(stacks.profile.frames.size()) {
  // Every shard's builder scans all nodes, so more shards would gain little.
  constexpr std::size_t kMaxShardCount = 4;
  const bool is_large = stacks.profile.tree.size() >= 4 * kMinParallelSteps;
  shards_.resize(is_large ? std::bit_floor(std::min(get_concurrency_limit(), kMaxShardCount)) : 1);
  FlatArray<ValuePair> segment_totals;
  parallel_invoke(stacks.size(), {[&] { segment_totals = compute_segment_totals(stacks, amounts); },
                                  [&] {
                                    for (StackId stack = 0; stack < stacks.size(); ++stack) {
                                      const FrameId leaf =
                                          stacks.get_leaf_segment(stack).last_function;
                                      if (leaf != kNoFrame) functions_[leaf].self += amounts[stack];
                                    }
                                  }});
  parallel_for(shards_.size(), [&](std::size_t index) {
    shards_[index] = ShardBuilder(stacks, segment_totals, shards_.size())
                         .build_shard(static_cast<FrameId>(index));
  });
  for (const CallEdge& edge : get_edges()) functions_[edge.callee].total += edge.outermost_amounts;
}

ValuePair CallGraph::get_edge_amounts(FrameId caller, FrameId callee) const {
  const Shard& shard = get_shard(callee);
  const std::uint32_t number =
      shard.slots[shard.find_slot(caller, callee, hash_call(caller, callee))].edge_number;
  return number == 0 ? ValuePair{} : shard.edges[number - 1].amounts;
}

void CallGraph::Shard::append_edges(FrameId function, std::uint32_t Links::* link,
                                    std::vector<CallEdge>& list) const {
  for (std::uint32_t number = first_by_function[function + 1].*link; number != 0;
       number = next_by_edge[number - 1].*link) {
    if (edges[number - 1].amounts.sum() > 0) list.push_back(edges[number - 1]);
  }
}

std::vector<CallEdge> CallGraph::list_callers(FrameId callee) const {
  std::vector<CallEdge> list;
  list.reserve(kTypicalEdgeCount);
  get_shard(callee).append_edges(callee, &Links::same_callee, list);
  return list;
}

std::vector<CallEdge> CallGraph::list_callees(FrameId caller) const {
  std::vector<CallEdge> list;
  list.reserve(kTypicalEdgeCount);
  for (const Shard& shard : shards_) shard.append_edges(caller, &Links::same_caller, list);
  std::ranges::sort(list, {}, &CallEdge::callee);  // Independent of the shard count.
  return list;
}

}  // namespace flamediff
