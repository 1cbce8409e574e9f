#include <string>

#include "flamediff/match/passes.h"
#include "flamediff/match/rules/rules.h"

namespace flamediff {
namespace {

bool has_hidden_location(const Frame& frame) {
  return frame.role == Role::kFunction && !frame.location_in_text && !frame.location.empty();
}

/// The locations of the frames with one text.
struct LocationUsage {
  /// The first location outside the kernel, and the profile that has it.
  std::string_view first_location;
  std::size_t first_profile_index = 0;
  /// The last one, likewise.
  std::string_view last_location;
  std::size_t last_profile_index = 0;
  bool is_in_kernel = false;
  bool is_ambiguous = false;  ///< Two locations outside the kernel have different functions.
};

/// Two locations hold different functions if one run has the name in both. Otherwise the file was
/// renamed or the function moved, unless the name lacks a namespace and one run has both files.
void add_location(LocationUsage& usage, const Frame& frame, std::size_t profile_index,
                  std::span<const FileSet> files_by_profile) {
  if (frame.location == kKernelLocation) {
    usage.is_in_kernel = true;
    return;
  }
  if (usage.first_location.empty()) {
    usage.first_location = frame.location;
    usage.first_profile_index = profile_index;
  } else if (usage.last_profile_index == profile_index && usage.last_location != frame.location) {
    usage.is_ambiguous = true;
  } else if (usage.first_location != frame.location) {
    const bool is_qualified =
        is_distinctive_name(frame.name) && (frame.name.contains('.') || frame.name.contains("::"));
    usage.is_ambiguous |=
        !is_qualified && (files_by_profile[profile_index].contains(usage.first_location) ||
                          files_by_profile[usage.first_profile_index].contains(frame.location));
  }
  usage.last_location = frame.location;
  usage.last_profile_index = profile_index;
}

/// Maps keys to the one path that each was seen with.
template <typename Key>
class UniquePathIndex {
 public:
  void add_path(Key key, std::string_view path) {
    std::string_view& known_path = path_by_key_.try_emplace(std::move(key), path).first->second;
    if (known_path != path) known_path = {};
  }

  [[nodiscard]] bool is_ambiguous(const Key& key) const {
    const auto entry = path_by_key_.find(key);
    return entry != path_by_key_.end() && entry->second.empty();
  }

 private:
  std::unordered_map<Key, std::string_view> path_by_key_;  ///< Empty if there are several.
};

}  // namespace

void separate_by_location(std::span<FrameOverlay> overlays,
                          std::span<const FileSet> files_by_profile) {
  NameTable texts;
  FlatArray<LocationUsage> usages;
  std::vector<std::pair<FrameReference, std::uint32_t>> text_id_by_frame;
  for (std::uint32_t index = 0; index < overlays.size(); ++index) {
    overlays[index].for_each_frame([&](FrameId id, const Frame& frame) {
      if (!has_hidden_location(frame)) return;
      const std::uint32_t text_id = texts.intern(frame.text);
      if (text_id == usages.size()) usages.emplace_back();
      add_location(usages[text_id], frame, index, files_by_profile);
      text_id_by_frame.emplace_back(FrameReference{index, id}, text_id);
    });
  }
  for (const auto& [reference, text_id] : text_id_by_frame) {
    const LocationUsage& usage = usages[text_id];
    if (!usage.is_ambiguous && (!usage.is_in_kernel || usage.first_location.empty())) continue;
    FrameOverlay& frames = overlays[reference.profile_index];
    Frame& frame = frames.edit_frame(reference.frame);
    if (frame.location == kKernelLocation) {
      frame.text = frames.get_strings().copy_string(std::string(frame.text) + "_[k]");
    } else if (usage.is_ambiguous) {
      frame = append_location(frame, frames.get_strings());
    }
  }
}

void shorten_paths(std::span<FrameOverlay> overlays, std::span<const FileSet> files_by_profile) {
  UniquePathIndex<std::string_view> paths_by_base_name;
  for (const FileSet& files : files_by_profile) {
    for (const std::string_view path : files)
      paths_by_base_name.add_path(get_base_name(path), path);
  }
  // Where files share a base name, a function that only one of them has is still unambiguous.
  const auto make_key = [](const Frame& frame) {
    const std::string name = frame.identity == Identity::kSequence
                                 ? remove_sequence_numbers(frame.name)
                                 : std::string(frame.name);
    return (name + '\0').append(get_base_name(frame.location));
  };
  const auto has_shared_base_name = [&](const Frame& frame) {
    return paths_by_base_name.is_ambiguous(get_base_name(frame.location));
  };
  UniquePathIndex<std::string> paths_by_function;
  for (const FrameOverlay& frames : overlays) {
    frames.for_each_frame([&](FrameId, const Frame& frame) {
      if (frame.text_is_synthetic && has_shared_base_name(frame)) {
        paths_by_function.add_path(make_key(frame), frame.location);
      }
    });
  }
  run_for_each_profile(overlays, [&](std::size_t index) {
    FrameOverlay& frames = overlays[index];
    frames.for_each_frame([&](FrameId id, const Frame& frame) {
      if (!frame.text_is_synthetic) return;
      const std::string_view base_name = get_base_name(frame.location);
      if (base_name.empty() || base_name.size() == frame.location.size()) return;
      if (has_shared_base_name(frame) && paths_by_function.is_ambiguous(make_key(frame))) return;
      frames.edit_frame(id).text = replace_location(frame, base_name, frames.get_strings()).text;
    });
  });
}

}  // namespace flamediff
