#include "flamediff/match/match.h"

#include <algorithm>
#include <set>

#include "flamediff/base/scan.h"
#include "flamediff/match/passes.h"

namespace flamediff {
namespace {

/// Assigns one function id to each distinct `text`.
class MappingBuilder {
 public:
  explicit MappingBuilder(std::size_t expected_function_count) : texts_(expected_function_count) {
    mapping_.functions.reserve(expected_function_count);
  }

  void add_profile(FrameOverlay& frames) {
    constexpr FrameId kPrefetchDistance = 8;
    FlatArray<FrameTarget>& targets = mapping_.targets_by_profile.emplace_back(frames.size());
    std::vector<FrameId> thread_frames;
    for (FrameId id = 0; id < frames.size(); ++id) {
      if (id + kPrefetchDistance < frames.size()) {
        texts_.prefetch(frames[id + kPrefetchDistance].text);
      }
      const Frame& frame = frames[id];
      FrameId function = kNoFrame;
      if (frame.role == Role::kThread) {
        if (!frame.name.empty()) {
          function = intern_function({.text = frame.name, .name = frame.name, .role = frame.role});
        }
        if (frame.name != frame.text) thread_frames.push_back(id);
      } else if (frame.role != Role::kOmitted) {
        function = intern_function(frame);
      }
      targets[id] = {function, function, frame.role == Role::kThread};
    }
    // These come last so that the other frames of the first profile keep their ids, which lets
    // `merge_profiles` reuse its tree.
    for (const FrameId id : thread_frames) {
      targets[id].function = intern_function(make_plain_frame(frames[id].text));
    }
    mapping_.strings.merge_arena(std::move(frames.get_strings()));
  }

  FrameMapping build_mapping() && { return std::move(mapping_); }

 private:
  FrameId intern_function(const Frame& frame) {
    const FrameId id = texts_.intern(frame.text);
    if (id == mapping_.functions.size()) mapping_.functions.push_back(frame);
    Frame& function = mapping_.functions[id];
    if (!frame.location.empty()) function.location = frame.location;  // The last run's is current.
    // A command can have the name of one of its functions.
    if (function.role == Role::kThread && frame.role == Role::kFunction) function = frame;
    return id;
  }

  FrameMapping mapping_;
  NameTable texts_;
};

/// Edits `overlays` so that equal text means the same function.
std::vector<PendingRename> run_passes(std::span<FrameOverlay> overlays) {
  std::vector<FileSet> files_by_profile(overlays.size());
  run_for_each_profile(overlays, [&](std::size_t index) {
    files_by_profile[index] = collect_files(overlays[index]);
  });
  std::vector<PendingRename> renames;
  if (!std::ranges::all_of(files_by_profile, &FileSet::empty)) {
    match_checkouts(overlays, files_by_profile);
    match_path_tokens(overlays, files_by_profile);
    renames = match_renamed_files(overlays, files_by_profile);
    separate_by_location(overlays, files_by_profile);
    shorten_paths(overlays, files_by_profile);
  }
  match_positions(overlays);
  match_minified_names(overlays, renames);
  merge_thread_pools(overlays);
  if (std::optional<PendingRename> root = match_roots(overlays)) {
    // A renamed binary is also a renamed module. Linux truncates a command to 15 bytes.
    std::erase_if(renames, [&](const PendingRename& file) {
      return get_base_name(file.before).starts_with(root->before) &&
             get_base_name(file.after).starts_with(root->after);
    });
    renames.push_back(std::move(*root));
  }
  return renames;
}

RenamedFile resolve_rename(PendingRename rename, std::span<const FrameOverlay> overlays,
                           const FrameMapping& mapping) {
  std::set<FrameId> before_functions;
  std::set<FrameId> after_functions;
  for (const auto [profile_index, frame] : rename.frames) {
    const FrameId function = mapping.targets_by_profile[profile_index][frame].root_function;
    const bool is_before = overlays[profile_index].get_side() == Side::kBefore;
    (is_before ? before_functions : after_functions).insert(function);
  }
  RenamedFile renamed{std::move(rename.before), std::move(rename.after), {}};
  std::ranges::set_intersection(before_functions, after_functions,
                                std::back_inserter(renamed.functions));
  return renamed;
}

}  // namespace

FrameMapping match_frames(std::span<const Profile> profiles, const MatchOptions& options) {
  if (profiles.empty()) return {};
  std::vector<FrameOverlay> overlays(profiles.begin(), profiles.end());
  std::vector<PendingRename> renames;
  if (!options.raw_names) renames = run_passes(overlays);
  MappingBuilder builder(profiles.front().frames.size());
  for (FrameOverlay& frames : overlays) builder.add_profile(frames);
  FrameMapping mapping = std::move(builder).build_mapping();
  for (PendingRename& rename : renames) {
    mapping.renamed_files.push_back(resolve_rename(std::move(rename), overlays, mapping));
  }
  return mapping;
}

}  // namespace flamediff
