#include <fmt/format.h>

#include <map>
#include <unordered_set>

#include "flamediff/match/alignment.h"
#include "flamediff/match/passes.h"

namespace flamediff {
namespace {

/// A frame, and the index of its features in its profile's.
struct CandidateFrame {
  FrameReference reference;
  std::size_t feature_index;
};

/// The frames of each function that only one side of a renamed file has, by text.
using CandidateFunctions = std::map<std::string_view, std::vector<CandidateFrame>>;

/// Also appends each frame to `frames_by_profile`.
CandidateFunctions collect_candidates(std::span<const FrameOverlay> overlays,
                                      const PendingRename& file, Side side,
                                      std::span<std::vector<FrameId>> frames_by_profile) {
  std::unordered_set<std::string_view> other_texts;
  for (const auto [index, frame] : file.frames) {
    if (overlays[index].get_side() != side) other_texts.insert(overlays[index][frame].text);
  }
  CandidateFunctions functions;
  for (const auto [index, frame] : file.frames) {
    const std::string_view text = overlays[index][frame].text;
    if (other_texts.contains(text)) continue;
    functions[text].push_back({{index, frame}, frames_by_profile[index].size()});
    frames_by_profile[index].push_back(frame);
  }
  return functions;
}

/// The functions of one side, with their features averaged over its runs.
struct CandidateList {
  std::vector<std::span<const CandidateFrame>> frames;
  std::vector<FunctionFeatures> features;
};

CandidateList list_candidates(const CandidateFunctions& functions,
                              std::span<const std::vector<FunctionFeatures>> features_by_profile,
                              std::size_t run_count) {
  CandidateList list;
  for (const auto& [text, frames] : functions) {
    list.frames.emplace_back(frames);
    FunctionFeatures& features = list.features.emplace_back();
    for (const auto [reference, feature_index] : frames) {
      features.add_features(features_by_profile[reference.profile_index][feature_index]);
    }
    features.share /= static_cast<float>(run_count);
  }
  return list;
}

void join_functions(std::span<FrameOverlay> overlays, std::span<const CandidateFrame> old_frames,
                    std::span<const CandidateFrame> new_frames) {
  const auto get_frame = [&](const CandidateFrame& candidate) -> Frame& {
    return overlays[candidate.reference.profile_index].edit_frame(candidate.reference.frame);
  };
  StringArena& strings = overlays.back().get_strings();
  const Frame& new_frame = get_frame(new_frames.back());
  const std::string name =
      fmt::format("{} → {}", get_frame(old_frames.back()).name, new_frame.name);
  const Frame joined = replace_name(new_frame, strings.copy_string(name), strings);
  for (const CandidateFrame& candidate : old_frames) get_frame(candidate) = joined;
  for (const CandidateFrame& candidate : new_frames) get_frame(candidate) = joined;
}

}  // namespace

void match_minified_names(std::span<FrameOverlay> overlays, std::span<const PendingRename> files) {
  if (files.empty()) return;
  std::vector<std::vector<FrameId>> frames_by_profile(overlays.size());
  std::vector<std::pair<CandidateFunctions, CandidateFunctions>> candidates_by_file;
  for (const PendingRename& file : files) {
    auto& [before, after] = candidates_by_file.emplace_back();
    before = collect_candidates(overlays, file, Side::kBefore, frames_by_profile);
    after = collect_candidates(overlays, file, Side::kAfter, frames_by_profile);
  }
  std::vector<std::vector<FunctionFeatures>> features(overlays.size());
  run_for_each_profile(overlays, [&](std::size_t index) {
    features[index] =
        compute_features(overlays[index], frames_by_profile[index], NameStability::kUnstable);
  });
  const auto before_count = static_cast<std::size_t>(
      std::ranges::count(overlays, Side::kBefore, &FrameOverlay::get_side));
  for (const auto& [before, after] : candidates_by_file) {
    const CandidateList old_list = list_candidates(before, features, before_count);
    const CandidateList new_list = list_candidates(after, features, overlays.size() - before_count);
    const std::vector<std::size_t> old_indices =
        pair_similar_functions(old_list.features, new_list.features);
    for (std::size_t index = 0; index < old_indices.size(); ++index) {
      if (old_indices[index] == kUnpaired) continue;
      join_functions(overlays, old_list.frames[old_indices[index]], new_list.frames[index]);
    }
  }
}

}  // namespace flamediff
