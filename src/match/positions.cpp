#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <unordered_set>
#include <vector>

#include "flamediff/match/alignment.h"
#include "flamediff/match/passes.h"

namespace flamediff {
namespace {

/// A frame that its position identifies, among the frames of its group.
struct Member {
  std::uint32_t group;  ///< Shared by the frames with one identity and stable text.
  std::uint32_t profile_index;
  bool is_after;  ///< A frame of a profile with both sides is a member on each side that has it.
  Position position;
  FrameId frame;
  std::uint32_t feature_index = 0;  ///< In the features of its profile.
  std::uint32_t function = 0;       ///< Numbered within the group.

  auto operator<=>(const Member&) const = default;
};

using FeaturesByProfile = std::vector<std::vector<FunctionFeatures>>;

/// Splits `members` wherever one of `Keys` changes.
template <auto... Keys>
auto chunk_members(std::span<Member> members) {
  return members | std::views::chunk_by([](const Member& a, const Member& b) {
           return ((a.*Keys == b.*Keys) && ...);
         });
}

/// Assigns the `function` of each member of one group, by aligning one build after another.
class GroupMatcher {
 public:
  GroupMatcher(const FeaturesByProfile& features, Identity identity)
      : features_(features), identity_(identity) {}

  void match_group(std::span<Member> members) {
    std::span<Member> previous_run;
    Member* build_begin = members.data();
    for (const std::span<Member> run :
         chunk_members<&Member::profile_index, &Member::is_after>(members)) {
      if (!previous_run.empty() && is_new_build(previous_run, run)) {
        add_build({std::exchange(build_begin, run.data()), run.data()});
      }
      previous_run = run;
    }
    add_build({build_begin, members.data() + members.size()});
  }

 private:
  [[nodiscard]] const FunctionFeatures& get_features(const Member& member) const {
    return features_[member.profile_index][member.feature_index];
  }

  /// Whether `run` has a frequently sampled function at a position that `other_run` lacks.
  [[nodiscard]] bool has_unshared_function(std::span<const Member> run,
                                           std::span<const Member> other_run) const {
    return std::ranges::any_of(run, [&](const Member& member) {
      return get_features(member).share >= kMinReliableShare &&
             !std::ranges::binary_search(other_run, member.position, {}, &Member::position);
    });
  }

  /// The runs of one side usually come from one build, where an equal position is the same
  /// function.
  [[nodiscard]] bool is_new_build(std::span<const Member> previous_run,
                                  std::span<const Member> run) const {
    return identity_ == Identity::kGenerated || previous_run[0].is_after != run[0].is_after ||
           (has_unshared_function(run, previous_run) && has_unshared_function(previous_run, run));
  }

  void add_build(std::span<Member> members) {
    std::ranges::stable_sort(members, {}, &Member::position);
    std::vector<std::span<Member>> members_by_function;
    std::vector<FunctionFeatures> functions;
    const auto [first, last] = std::ranges::minmax(members, {}, &Member::profile_index);
    const auto run_count = static_cast<float>(last.profile_index - first.profile_index + 1);
    // Several frames of one run may share a position too, such as one function's JIT tiers.
    for (const std::span<Member> frames : chunk_members<&Member::position>(members)) {
      members_by_function.push_back(frames);
      FunctionFeatures& function = functions.emplace_back(frames[0].position);
      for (const Member& member : frames) function.add_features(get_features(member));
      function.share /= run_count;
    }

    const std::vector<std::size_t> old_indices =
        align_functions(known_features_, functions, identity_);
    for (std::size_t index = 0; index < functions.size(); ++index) {
      std::size_t known_index = old_indices[index];
      if (known_index == kUnpaired) {
        known_index = known_features_.size();
        known_features_.emplace_back();
        known_functions_.push_back(function_count_++);
      }
      FunctionFeatures& known = known_features_[known_index];
      known.add_features(functions[index]);
      known.position = functions[index].position;
      known.share = functions[index].share;
      for (Member& member : members_by_function[index])
        member.function = known_functions_[known_index];
    }
    max_build_size_ = std::max(max_build_size_, functions.size());
    prune_and_sort_known_functions();
  }

  /// Bounding the candidates keeps the time linear in the number of builds.
  void prune_and_sort_known_functions() {
    const std::size_t max_size = 4 * max_build_size_ + 64;
    std::vector<std::size_t> order(known_features_.size());
    std::ranges::iota(order, 0);
    if (order.size() > max_size) {
      std::ranges::stable_sort(order, std::greater(),
                               [&](std::size_t index) { return known_features_[index].share; });
      order.resize(max_size);
    }
    std::ranges::stable_sort(order, {},
                             [&](std::size_t index) { return known_features_[index].position; });
    const auto reorder = [&]<typename T>(std::vector<T>& values) {
      values = order | std::views::transform([&](std::size_t index) { return values[index]; }) |
               std::ranges::to<std::vector>();
    };
    reorder(known_features_);
    reorder(known_functions_);
  }

  const FeaturesByProfile& features_;
  Identity identity_;
  std::vector<FunctionFeatures> known_features_;  ///< As last seen, sorted by position.
  std::vector<std::uint32_t> known_functions_;    ///< The number of each.
  std::uint32_t function_count_ = 0;
  std::size_t max_build_size_ = 0;
};

Identity get_identity(std::span<const FrameOverlay> overlays, const Member& member) {
  return overlays[member.profile_index][member.frame].identity;
}

/// Whether the members are one function whatever their callers and callees are.
bool is_single_function(std::span<const FrameOverlay> overlays, std::span<const Member> members) {
  const Identity identity = get_identity(overlays, members[0]);
  const bool may_move = identity != Identity::kAnonymous && identity != Identity::kSequence;
  const auto is_conflict = [&](const Member& a, const Member& b) {
    if (a.position == b.position) return false;
    if (a.is_after != b.is_after) return !may_move;
    return identity != Identity::kGenerated || a.profile_index == b.profile_index;
  };
  return std::ranges::adjacent_find(members, is_conflict) == members.end();
}

/// Gives each function of a group a distinct text, from the last run that has it.
void name_functions(std::span<FrameOverlay> overlays, std::span<const Member> members) {
  StringArena& strings = overlays.back().get_strings();
  const std::size_t function_count = std::ranges::max(members, {}, &Member::function).function + 1;
  const auto get_run_order = [](const Member* member) {
    return std::pair(member->profile_index, member->is_after);
  };
  std::vector<const Member*> last_members(function_count);
  for (const Member& member : members) {
    const Member*& last = last_members[member.function];
    if (last == nullptr || get_run_order(&member) > get_run_order(last)) last = &member;
  }
  // A removed function may have had the position of a current one, which then has priority.
  std::ranges::stable_sort(last_members, std::greater(), get_run_order);
  std::vector<Frame> frames(function_count);
  std::unordered_map<std::string_view, std::size_t> use_count_by_text;
  for (const Member* member : last_members) {
    Frame frame = overlays[member->profile_index][member->frame];
    if (frame.identity == Identity::kAnonymous ||
        (frame.identity == Identity::kDefinition && function_count > 1)) {
      frame = append_position(frame, strings);
    }
    const bool hides_position =
        frame.identity == Identity::kHashed || frame.identity == Identity::kGenerated;
    const std::size_t use_count = ++use_count_by_text[frame.text];
    if (use_count > 1 || (hides_position && function_count > 1)) {
      const std::size_t number = hides_position ? member->function + 1 : use_count;
      frame = replace_name(frame, strings.copy_string(fmt::format("{} #{}", frame.name, number)),
                           strings);
    }
    frame.identity = Identity::kText;
    frames[member->function] = frame;
  }
  for (const Member& member : members) {
    overlays[member.profile_index].edit_frame(member.frame) = frames[member.function];
  }
}

/// The texts that a profile has without a position. If its format lacks the positions that
/// distinguish functions of one name, the other format's positions cannot be used either.
std::unordered_set<std::string_view> find_texts_without_position(
    std::span<const FrameOverlay> overlays) {
  std::unordered_set<std::string_view> texts;
  if (overlays.front().get_profile().format == overlays.back().get_profile().format) return texts;
  for (const FrameOverlay& frames : overlays) {
    frames.for_each_frame([&](FrameId, const Frame& frame) {
      if (frame.identity == Identity::kText) texts.insert(frame.text);
    });
  }
  return texts;
}

/// Which frames are in a stack of `side` with a positive value. Empty if the profile has one side.
std::vector<bool> find_sampled_frames(const Profile& profile, Side side) {
  if (profile.runs.front().side == profile.runs.back().side) return {};
  std::vector<bool> is_frame_sampled(profile.frames.size());
  std::vector<bool> is_node_visited(profile.tree.size());
  is_node_visited[kRoot] = true;
  for (const Run& run : profile.runs) {
    for (const StackAmount& stack : run.stacks) {
      if (run.side != side || stack.amount <= 0) continue;
      for (NodeId node = stack.node; !is_node_visited[node]; node = profile.tree[node].parent) {
        is_node_visited[node] = true;
        is_frame_sampled[profile.tree[node].frame] = true;
      }
    }
  }
  return is_frame_sampled;
}

void match_members(std::span<FrameOverlay> overlays, std::span<Member> members) {
  std::ranges::sort(members);
  std::vector<std::span<Member>> ambiguous_groups;
  std::vector<std::vector<FrameId>> frames_by_profile(overlays.size());
  for (const std::span<Member> group : chunk_members<&Member::group>(members)) {
    if (is_single_function(overlays, group)) continue;
    ambiguous_groups.push_back(group);
    for (Member& member : group) {
      std::vector<FrameId>& frame_ids = frames_by_profile[member.profile_index];
      member.feature_index = static_cast<std::uint32_t>(frame_ids.size());
      frame_ids.push_back(member.frame);
    }
  }
  if (!ambiguous_groups.empty()) {
    FeaturesByProfile features(overlays.size());
    run_for_each_profile(overlays, [&](std::size_t index) {
      features[index] =
          compute_features(overlays[index], frames_by_profile[index], NameStability::kStable);
    });
    for (const std::span<Member> group : ambiguous_groups) {
      GroupMatcher(features, get_identity(overlays, group[0])).match_group(group);
    }
  }
  for (const std::span<Member> group : chunk_members<&Member::group>(members)) {
    const Identity identity = get_identity(overlays, group[0]);
    if (identity == Identity::kAnonymous || identity == Identity::kSequence ||
        std::ranges::any_of(group, [](const Member& member) { return member.function != 0; })) {
      name_functions(overlays, group);
    }
  }
}

}  // namespace

void match_positions(std::span<FrameOverlay> overlays) {
  const std::unordered_set<std::string_view> texts_without_position =
      find_texts_without_position(overlays);
  NameTable groups;
  std::string key;
  std::vector<Member> ordered_members;
  std::vector<Member> unordered_members;
  const auto collect_members = [&](std::uint32_t profile_index, Side side) {
    const std::vector<bool> is_sampled =
        find_sampled_frames(overlays[profile_index].get_profile(), side);
    overlays[profile_index].for_each_frame([&](FrameId id, const Frame& frame) {
      if (frame.identity == Identity::kText || frame.role != Role::kFunction ||
          (!is_sampled.empty() && !is_sampled[id]) || texts_without_position.contains(frame.text)) {
        return;
      }
      key.assign(1, static_cast<char>(frame.identity));
      key += get_stable_text(frame);
      const bool is_unordered =
          frame.identity == Identity::kHashed || frame.identity == Identity::kGenerated;
      (is_unordered ? unordered_members : ordered_members)
          .push_back({groups.intern(key), profile_index, side == Side::kAfter, frame.position, id});
    });
  };
  for (std::uint32_t index = 0; index < overlays.size(); ++index) {
    const Side last_side = overlays[index].get_profile().runs.back().side;
    if (overlays[index].get_side() != last_side) collect_members(index, overlays[index].get_side());
    collect_members(index, last_side);
  }
  match_members(overlays, ordered_members);
  // These come second because a lambda's class is identified by its body, such as `lambda$run$3`.
  match_members(overlays, unordered_members);
}

}  // namespace flamediff
