#include "flamediff/profile/call_tree.h"

#include <map>
#include <random>

#include "support.h"

namespace flamediff::test {

TEST(CallTree, HasOneNodeForEachPath) {
  std::mt19937 random(1);
  CallTree tree;
  std::map<std::vector<FrameId>, NodeId> known;
  for (int i = 0; i < 20000; ++i) {
    std::vector<FrameId> path(1 + random() % 6);
    for (FrameId& frame : path) frame = random() % 7;
    const NodeId node = tree.insert_path(kRoot, path);
    ASSERT_EQ(known.try_emplace(path, node).first->second, node);
    ASSERT_EQ(tree.get_path(node), path);
  }
  const NodeId node_count = tree.size();
  tree.release_edge_table();
  tree.rebuild_edge_table();
  for (const auto& [path, node] : known) ASSERT_EQ(tree.insert_path(kRoot, path), node);
  EXPECT_EQ(tree.size(), node_count);
}

TEST(CallTree, AddsChainsAsOneAtATime) {
  std::mt19937 random(2);
  std::vector<CallTree::Chain> chains;
  std::vector<FrameId> frames{kNoFrame};
  CallTree plain;
  std::vector<NodeId> expected{kRoot};
  for (int i = 0; i < 5000; ++i) {
    const auto first = static_cast<std::uint32_t>(frames.size());
    const auto near = static_cast<std::uint32_t>(random() % std::min(first, 40U));
    const std::uint32_t parent = random() % 3 == 0 ? 0 : first - 1 - near;
    NodeId node = expected[parent];
    for (std::size_t length = random() % 5; length > 0; --length) {
      node = expected.emplace_back(plain.insert_child(node, frames.emplace_back(random() % 3)));
    }
    chains.push_back({parent, first, static_cast<std::uint32_t>(frames.size())});
  }
  std::vector<NodeId> node_ids(frames.size());
  CallTree().insert_chains(chains, frames.data(), node_ids.data());
  EXPECT_EQ(node_ids, expected);
}

TEST(NameTable, NumbersNamesInOrderOfFirstSight) {
  NameTable names;
  for (int round = 0; round < 2; ++round) {
    for (std::uint32_t i = 0; i < 50000; ++i)
      ASSERT_EQ(names.intern(i == 0 ? "" : std::to_string(i)), i);
  }
  EXPECT_EQ(names[49999], "49999");
}

}  // namespace flamediff::test
