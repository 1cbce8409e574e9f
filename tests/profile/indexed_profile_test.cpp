#include "flamediff/profile/indexed_profile.h"

#include <map>
#include <random>
#include <set>

#include "flamediff/analysis/call_graph.h"
#include "flamediff/profile/profile_builder.h"
#include "support.h"

namespace flamediff::test {
namespace {

using Path = std::vector<FrameId>;

/// Random stacks with much recursion, and paths that no stack ends under.
struct RandomProfile {
  RandomProfile(unsigned seed, int stack_count, FrameId function_count) {
    std::mt19937 random(seed);
    ProfileBuilder builder("in");
    for (FrameId id = 0; id < function_count; ++id) builder.intern_frame(std::to_string(id));
    for (int index = 0; index < stack_count; ++index) {
      Path path(random() % 16);
      for (std::size_t depth = 0; depth < path.size(); ++depth)
        path[depth] = random() % std::min<FrameId>(function_count, 2 + depth * depth);
      const Side side = index % 2 == 0 ? Side::kBefore : Side::kAfter;
      if (index % 7 == 6) {
        builder.defer_stack(path);
        continue;
      }
      const auto amount = static_cast<double>(1 + random() % 9);
      builder.add_sample(path, {amount}, side);
      amounts_by_path[path][side] += amount;
    }
    profile = std::move(builder).build_profile();
  }

  Profile profile;
  std::map<Path, ValuePair> amounts_by_path;
};

std::pair<double, double> to_pair(ValuePair amounts) { return {amounts.before, amounts.after}; }

}  // namespace

TEST(IndexedProfile, GivesEachNodeTheRangeOfItsStacks) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    RandomProfile input(seed, 2 + 3 * static_cast<int>(seed), 4);
    const InclusiveValues inclusive_values(input.profile);
    const IndexedProfile stacks(std::move(input.profile));
    const CallTree& tree = stacks.profile.tree;
    ASSERT_EQ(stacks.size(), input.amounts_by_path.size());
    std::vector<Path> paths;
    for (StackId stack = 0; stack < stacks.size(); ++stack) {
      paths.push_back(tree.get_path(stacks.get_leaf_segment(stack).last_node));
      ASSERT_EQ(to_pair(stacks.amounts[stack]), to_pair(input.amounts_by_path.at(paths.back())));
    }
    for (NodeId node = kRoot; node < tree.size(); ++node) {
      const Path prefix = tree.get_path(node);
      const StackRange range = stacks.find_stacks(node);
      double total = 0;
      for (StackId stack = 0; stack < stacks.size(); ++stack) {
        const bool is_through_node = std::ranges::starts_with(paths[stack], prefix);
        ASSERT_EQ(stack >= range.first && stack < range.end, is_through_node);
        total += is_through_node ? stacks.amounts[stack].sum() : 0;
      }
      ASSERT_EQ(inclusive_values[node], total);
    }
    std::size_t child_count = 0;
    for (SegmentId parent = kRootSegment; parent < stacks.segments.size(); ++parent) {
      stacks.for_each_child(parent, [&](SegmentId child) {
        EXPECT_EQ(tree[stacks.segments[child].first_node].parent,
                  stacks.segments[parent].last_node);
        ++child_count;
      });
    }
    ASSERT_EQ(child_count, stacks.segments.size() - 1);
  }
}

TEST(CallGraph, EqualsACountStackByStack) {
  // The last input is large enough for several shards, whose tables must grow.
  for (const auto& [stack_count, function_count] : {std::pair(3, 2U), {300, 5U}, {9000, 150U}}) {
    RandomProfile input(1, stack_count, function_count);
    std::map<std::pair<FrameId, FrameId>, CallEdge> edges;
    std::vector<FunctionAmounts> functions(function_count);
    for (const auto& [path, amounts] : input.amounts_by_path) {
      std::set<std::pair<FrameId, FrameId>> seen_calls;
      std::set<FrameId> seen_functions;
      for (FrameId caller = kNoFrame; const FrameId callee : path) {
        const std::pair call(std::exchange(caller, callee), callee);
        if (seen_calls.insert(call).second) edges[call].amounts += amounts;
        if (!seen_functions.insert(callee).second) continue;
        edges[call].outermost_amounts += amounts;
        functions[callee].total += amounts;
      }
      if (!path.empty()) functions[path.back()].self += amounts;
    }

    const IndexedProfile stacks(std::move(input.profile));
    const CallGraph graph(stacks, stacks.amounts);
    std::size_t callee_count = graph.list_callees(kNoFrame).size();
    std::size_t caller_count = 0;
    for (FrameId id = 0; id < function_count; ++id) {
      ASSERT_EQ(to_pair(graph.get_function_amounts()[id].self), to_pair(functions[id].self));
      ASSERT_EQ(to_pair(graph.get_function_amounts()[id].total), to_pair(functions[id].total));
      callee_count += graph.list_callees(id).size();
      for (const CallEdge& edge : graph.list_callers(id)) {
        const CallEdge& expected = edges.at({edge.caller, id});
        ASSERT_EQ(to_pair(graph.get_edge_amounts(edge.caller, id)), to_pair(expected.amounts));
        ASSERT_EQ(to_pair(edge.outermost_amounts), to_pair(expected.outermost_amounts));
        ++caller_count;
      }
    }
    EXPECT_EQ(caller_count, edges.size());
    EXPECT_EQ(callee_count, edges.size());
  }
}

}  // namespace flamediff::test
