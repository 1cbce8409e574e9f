#include <algorithm>
#include <map>
#include <ranges>
#include <string>
#include <unordered_map>
#include <vector>

#include "flamediff/match/passes.h"
#include "flamediff/match/rules/rule.h"
#include "flamediff/profile/segmentation.h"

namespace flamediff {
namespace {

struct RootNode {
  std::uint32_t profile_index;
  NodeId node;
};

/// The root nodes with one text, in all runs.
struct RootGroup {
  std::vector<RootNode> nodes;
  std::size_t profile_count = 0;
  bool is_in_before = false;
  bool is_in_after = false;
};

std::string_view get_root_text(const Frame& frame) {
  return frame.role == Role::kThread ? frame.name : frame.text;
}

/// `app` for `app-123`.
std::optional<std::string_view> strip_process_id(std::string_view text) {
  if (take_number_suffix(text, "-").empty() || text.empty()) return std::nullopt;
  return text;
}

/// The first nodes of the stacks after bare thread ids, in ascending order. A leaf is omitted, as
/// it has no callees to compare, unless its text may hold a process id.
std::vector<NodeId> find_root_nodes(const FrameOverlay& frames) {
  const CallTree& tree = frames.get_profile().tree;
  std::vector<NodeId> roots;
  std::vector<NodeId> id_nodes{kRoot};
  for (NodeId node = kRoot + 1, last_id_node = kRoot; node < tree.size(); ++node) {
    const NodeId parent = tree[node].parent;
    if (parent > last_id_node || !std::ranges::binary_search(id_nodes, parent)) continue;
    const std::string_view text = get_root_text(frames[tree[node].frame]);
    if (text.empty()) {
      last_id_node = id_nodes.emplace_back(node);
    } else if (tree.has_children(node) || strip_process_id(text)) {
      roots.push_back(node);
    }
  }
  return roots;
}

/// The inclusive values of one root node and its children.
struct RootValues {
  double share = 0;  ///< Of its run.
  std::vector<std::pair<FrameId, double>> callees;
};

std::unordered_map<NodeId, RootValues> compute_root_values(const Profile& profile,
                                                           std::span<const NodeId> roots) {
  const InclusiveValues values(profile);
  std::unordered_map<NodeId, RootValues> values_by_root;
  std::vector<bool> is_root(profile.tree.size());
  for (const NodeId root : roots) {
    is_root[root] = true;
    values_by_root[root].share = values[kRoot] > 0 ? values[root] / values[kRoot] : 0;
  }
  for (NodeId node = kRoot + 1; node < profile.tree.size(); ++node) {
    const auto [parent, frame] = profile.tree[node];
    if (is_root[parent]) values_by_root[parent].callees.emplace_back(frame, values[node]);
  }
  return values_by_root;
}

class RootMatcher {
 public:
  explicit RootMatcher(std::span<FrameOverlay> overlays)
      : overlays_(overlays),
        roots_by_profile_(overlays.size()),
        values_by_profile_(overlays.size()) {
    run_for_each_profile(overlays, [&](std::size_t index) {
      roots_by_profile_[index] = find_root_nodes(overlays[index]);
    });
  }

  /// The number in `app-123` is a process id if each side has an `app-` that some run lacks, and
  /// those have a common callee. `sha-256` and `sha-512` in every run stay distinct.
  void drop_process_ids() {
    std::map<std::string_view, std::vector<RootNode>> roots_by_command;
    for (const auto& [text, group] : group_roots()) {
      const std::optional<std::string_view> command = strip_process_id(text);
      if (command && group.profile_count < overlays_.size()) {
        roots_by_command[*command].append_range(group.nodes);
      }
    }
    for (const auto& [command, roots] : roots_by_command) {
      // An idle process may have no common callee, but the length of its id identifies it.
      constexpr std::size_t kMinIdDigits = 5;
      const bool has_long_ids = std::ranges::all_of(roots, [&](RootNode root) {
        return get_root_text(get_frame(root)).size() > command.size() + kMinIdDigits;
      });
      if (has_long_ids || compute_shared_fraction(roots) > 0) rename_roots(roots, command);
    }
  }

  /// Joins the only root that after runs lack with the only one that before runs lack.
  std::optional<PendingRename> join_renamed_roots() {
    std::vector<std::string_view> before_texts;
    std::vector<std::string_view> after_texts;
    std::vector<RootNode> roots;
    for (const auto& [text, group] : group_roots()) {
      if (group.is_in_before == group.is_in_after) continue;
      (group.is_in_before ? before_texts : after_texts).push_back(text);
      roots.append_range(group.nodes);
    }
    if (before_texts.size() != 1 || after_texts.size() != 1) return std::nullopt;
    // In a profile with broken stacks, rare functions appear as roots by chance.
    constexpr double kMinShare = 0.02;
    constexpr double kMinSharedFraction = 0.5;
    if (std::ranges::none_of(roots,
                             [&](RootNode root) { return get_values(root).share >= kMinShare; }) ||
        compute_shared_fraction(roots) < kMinSharedFraction) {
      return std::nullopt;
    }
    PendingRename rename{std::string(before_texts[0]), std::string(after_texts[0]), {}};
    for (const RootNode root : roots)
      rename.frames.push_back({root.profile_index, get_frame_id(root)});
    rename_roots(roots,
                 overlays_[0].get_strings().copy_string(rename.before + " → " + rename.after));
    return rename;
  }

 private:
  FrameId get_frame_id(RootNode root) const {
    return overlays_[root.profile_index].get_profile().tree[root.node].frame;
  }

  const Frame& get_frame(RootNode root) const {
    return overlays_[root.profile_index][get_frame_id(root)];
  }

  const RootValues& get_values(RootNode root) {
    std::unordered_map<NodeId, RootValues>& values = values_by_profile_[root.profile_index];
    if (values.empty()) {
      values = compute_root_values(overlays_[root.profile_index].get_profile(),
                                   roots_by_profile_[root.profile_index]);
    }
    return values.at(root.node);
  }

  std::unordered_map<std::string_view, RootGroup> group_roots() const {
    std::unordered_map<std::string_view, RootGroup> groups;
    for (std::uint32_t index = 0; index < overlays_.size(); ++index) {
      for (const NodeId node : roots_by_profile_[index]) {
        RootGroup& group = groups[get_root_text(get_frame({index, node}))];
        if (group.nodes.empty() || group.nodes.back().profile_index != index) ++group.profile_count;
        group.nodes.push_back({index, node});
        (overlays_[index].get_side() == Side::kBefore ? group.is_in_before : group.is_in_after) =
            true;
      }
    }
    return groups;
  }

  /// The fraction of the value under `roots` that is in callees which both sides have, on the side
  /// where it is smaller.
  double compute_shared_fraction(std::span<const RootNode> roots) {
    std::unordered_map<std::string_view, ValuePair> values_by_callee;
    for (const RootNode root : roots) {
      const FrameOverlay& frames = overlays_[root.profile_index];
      for (const auto& [callee, value] : get_values(root).callees) {
        values_by_callee[get_root_text(frames[callee])][frames.get_side()] += value;
      }
    }
    ValuePair shared;
    ValuePair total;
    for (const ValuePair& values : std::views::values(values_by_callee)) {
      total += values;
      if (values.before > 0 && values.after > 0) shared += values;
    }
    return shared.before > 0 ? std::min(shared.before / total.before, shared.after / total.after)
                             : 0;
  }

  void rename_roots(std::span<const RootNode> roots, std::string_view name) {
    for (const RootNode root : roots) {
      Frame& frame = overlays_[root.profile_index].edit_frame(get_frame_id(root));
      frame.role = Role::kThread;
      frame.name = name;
    }
  }

  std::span<FrameOverlay> overlays_;
  std::vector<std::vector<NodeId>> roots_by_profile_;
  std::vector<std::unordered_map<NodeId, RootValues>> values_by_profile_;  ///< Computed on demand.
};

}  // namespace

std::optional<PendingRename> match_roots(std::span<FrameOverlay> overlays) {
  if (overlays.size() < 2) return std::nullopt;
  RootMatcher matcher(overlays);
  matcher.drop_process_ids();
  return matcher.join_renamed_roots();
}

}  // namespace flamediff
