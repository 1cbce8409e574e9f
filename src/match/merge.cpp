#include "flamediff/match/merge.h"

#include <algorithm>
#include <set>
#include <span>

namespace flamediff {
namespace {

/// Translates the nodes of one tree to function ids. Parents must be visited before children.
class NodeMapper {
 public:
  NodeMapper(const CallTree& tree, std::span<const FrameTarget> targets)
      : tree_(tree), targets_(targets), is_thread_prefix_(tree.size()) {
    is_thread_prefix_[kRoot] = true;
  }

  FrameId map_node(NodeId node) {
    const FrameTarget target = targets_[tree_[node].frame];
    const bool is_plain = !target.is_thread && target.function != kNoFrame;
    if (is_plain || !is_thread_prefix_[tree_[node].parent]) return target.function;
    is_thread_prefix_[node] = true;
    return target.root_function;
  }

 private:
  const CallTree& tree_;
  std::span<const FrameTarget> targets_;
  std::vector<bool> is_thread_prefix_;
};

/// Whether `targets` maps every node of `tree` to the frame id that it has.
bool is_identity_mapping(const CallTree& tree, std::span<const FrameTarget> targets) {
  FrameId frame = 0;
  while (frame < targets.size() && targets[frame].function == frame &&
         targets[frame].root_function == frame) {
    ++frame;
  }
  if (frame == targets.size()) return true;
  NodeMapper mapper(tree, targets);
  for (NodeId node = kRoot + 1; node < tree.size(); ++node) {
    if (mapper.map_node(node) != tree[node].frame) return false;
  }
  return true;
}

/// Whether `targets` keeps distinct paths distinct.
bool is_injective_mapping(std::span<const FrameTarget> targets, std::size_t function_count) {
  std::vector<bool> is_used(function_count);
  for (const FrameTarget target : targets) {
    if (target.function == kNoFrame || target.function != target.root_function ||
        is_used[target.function])
      return false;
    is_used[target.function] = true;
  }
  return true;
}

/// Inserts the paths of `source` into `merged_tree`, and updates the node ids in its runs.
void move_tree_paths(Profile& source, std::span<const FrameTarget> targets, CallTree& merged_tree) {
  const NodeId node_count = source.tree.size();
  FlatArray<FrameId> functions(node_count);
  FlatArray<CallTree::Chain> chains;
  NodeMapper mapper(source.tree, targets);
  // Most nodes directly follow their parent, and are inserted together as a chain.
  bool is_chain_open = false;
  for (NodeId node = kRoot + 1; node < node_count; ++node) {
    const NodeId parent = source.tree[node].parent;
    functions[node] = mapper.map_node(node);
    const bool is_kept = functions[node] != kNoFrame;
    if (std::exchange(is_chain_open, is_kept) && is_kept && parent == node - 1) continue;
    if (!chains.empty()) chains[chains.size() - 1].end = node;
    chains.push_back({parent, node, node_count});
  }
  source.tree = {};  // Freed before `merged_tree` grows.
  FlatArray<NodeId> merged_nodes(node_count);
  merged_tree.insert_chains(chains, functions.begin(), merged_nodes.begin());
  for (Run& run : source.runs) {
    for (StackAmount& stack : run.stacks) stack.node = merged_nodes[stack.node];
  }
}

void map_line_values(Run& run, std::span<const FrameTarget> targets) {
  std::size_t kept_count = 0;
  for (LineValue line_value : run.line_values) {
    line_value.frame = targets[line_value.frame].function;
    if (line_value.frame != kNoFrame) run.line_values[kept_count++] = line_value;
  }
  run.line_values.truncate(kept_count);
}

/// The distinct strings of member `messages` in all profiles, in order of first occurrence.
std::vector<std::string> collect_messages(std::span<const Profile> profiles,
                                          std::vector<std::string> Profile::* messages) {
  std::vector<std::string> distinct_messages;
  std::set<std::string_view> seen;
  for (const Profile& profile : profiles) {
    for (const std::string& message : profile.*messages) {
      if (seen.insert(message).second) distinct_messages.push_back(message);
    }
  }
  return distinct_messages;
}

}  // namespace

Profile merge_profiles(std::vector<Profile> profiles, FrameMapping mapping) {
  Profile merged;
  merged.strings.merge_arena(std::move(mapping.strings));
  merged.frames = std::move(mapping.functions);
  merged.renamed_files = std::move(mapping.renamed_files);
  merged.warnings = collect_messages(profiles, &Profile::warnings);
  merged.notes = collect_messages(profiles, &Profile::notes);
  for (Profile& profile : profiles) profile.frames = {};
  for (std::size_t index = 0; index < profiles.size(); ++index) {
    Profile source = std::move(profiles[index]);
    const std::span<const FrameTarget> targets = mapping.targets_by_profile[index];
    if (index == 0 && is_identity_mapping(source.tree, targets)) {
      merged.tree = std::move(source.tree);
    } else {
      if (index + 1 == profiles.size() && is_injective_mapping(targets, merged.frames.size()))
        merged.tree.freeze_edge_table();
      move_tree_paths(source, targets, merged.tree);
    }
    for (Run& run : source.runs) {
      map_line_values(run, targets);
      merged.runs.push_back(std::move(run));
    }
    merged.strings.merge_arena(std::move(source.strings));
    merged.unit = source.unit;
    merged.omits_callers |= source.omits_callers;
    merged.has_estimated_paths |= source.has_estimated_paths;
    merged.is_incomplete |= source.is_incomplete;
  }
  merged.tree.release_edge_table();
  return merged;
}

}  // namespace flamediff
