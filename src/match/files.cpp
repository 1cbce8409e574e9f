#include "flamediff/match/files.h"

#include <algorithm>
#include <map>

#include "flamediff/match/passes.h"
#include "flamediff/match/rules/rules.h"

namespace flamediff {
namespace {

using PathPair = std::pair<std::string_view, std::string_view>;

/// The files of `side` that no run of the other side has.
FileSet find_one_sided_files(std::span<const FrameOverlay> overlays,
                             std::span<const FileSet> files_by_profile, Side side) {
  FileSet files;
  for (std::size_t index = 0; index < overlays.size(); ++index) {
    if (overlays[index].get_side() == side) files.insert_range(files_by_profile[index]);
  }
  for (std::size_t index = 0; index < overlays.size(); ++index) {
    if (overlays[index].get_side() == side) continue;
    for (const std::string_view file : files_by_profile[index]) files.erase(file);
  }
  std::erase_if(files, [](std::string_view file) { return file.starts_with('['); });  // `[kernel]`
  return files;
}

/// The distinctive names in the one-sided files of one side.
struct NameIndex {
  /// Empty for a name that several files have.
  std::unordered_map<std::string_view, std::string_view> file_by_name;
  std::unordered_map<std::string_view, std::size_t> name_count_by_file;
};

NameIndex index_names(std::span<const FrameOverlay> overlays, const FileSet& files, Side side) {
  NameIndex index;
  for (const FrameOverlay& frames : overlays) {
    if (frames.get_side() != side) continue;
    frames.for_each_frame([&](FrameId, const Frame& frame) {
      if (!files.contains(frame.location) || !is_distinctive_name(frame.name)) return;
      const auto [entry, is_new] = index.file_by_name.try_emplace(frame.name, frame.location);
      if (!is_new && entry->second != frame.location) entry->second = {};
    });
  }
  for (const auto& [name, file] : index.file_by_name) ++index.name_count_by_file[file];
  return index;
}

/// A minifier keeps only the names of methods and exports, so a large file needs a smaller
/// fraction.
bool has_enough_shared_names(std::size_t shared_count, std::size_t name_count) {
  return (shared_count >= 2 && 2 * shared_count > name_count) ||
         (shared_count >= 5 && 4 * shared_count >= name_count);
}

/// One-to-one pairs of a before file and an after file, those with most shared names first.
std::vector<PathPair> pair_files(const NameIndex& before, const NameIndex& after) {
  std::map<PathPair, std::size_t> shared_counts;
  for (const auto& [name, file] : before.file_by_name) {
    const auto other = after.file_by_name.find(name);
    if (other == after.file_by_name.end() || file.empty() || other->second.empty()) continue;
    ++shared_counts[{file, other->second}];
  }
  std::vector<std::pair<PathPair, std::size_t>> candidates(std::from_range, shared_counts);
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const auto& entry) { return entry.second; });
  std::vector<PathPair> pairs;
  FileSet paired_files;
  for (const auto& [files, shared_count] : candidates) {
    const std::size_t name_count = std::max(before.name_count_by_file.at(files.first),
                                            after.name_count_by_file.at(files.second));
    if (!has_enough_shared_names(shared_count, name_count) || paired_files.contains(files.first) ||
        paired_files.contains(files.second)) {
      continue;
    }
    paired_files.insert({files.first, files.second});
    pairs.push_back(files);
  }
  return pairs;
}

}  // namespace

FileSet collect_files(const FrameOverlay& frames) {
  FileSet files;
  std::string_view previous_file;
  frames.for_each_frame([&](FrameId, const Frame& frame) {
    if (frame.location.empty() || frame.location == previous_file) return;
    previous_file = *files.insert(frame.location).first;
  });
  return files;
}

void replace_paths(FrameOverlay& frames, FileSet& files, const PathMap& new_paths) {
  if (std::ranges::none_of(files,
                           [&](std::string_view file) { return new_paths.contains(file); })) {
    return;
  }
  frames.for_each_frame([&](FrameId id, const Frame& frame) {
    const auto entry = new_paths.find(frame.location);
    if (entry == new_paths.end()) return;
    frames.edit_frame(id) = replace_location(frame, entry->second, frames.get_strings());
  });
  files = collect_files(frames);
}

bool is_distinctive_name(std::string_view name) { return !take_any_prefix(name, {"<", "(", "["}); }

void match_path_tokens(std::span<FrameOverlay> overlays, std::span<FileSet> files_by_profile) {
  /// The paths that are equal after masking.
  struct PathClass {
    std::string_view last_path;
    std::size_t last_profile_index = 0;
    bool is_ambiguous = false;  ///< One run has two of its paths, so they are different files.
  };
  if (overlays.size() < 2) return;
  std::unordered_map<std::string, PathClass> classes;
  std::unordered_map<std::string_view, PathClass*> class_by_path;
  for (std::size_t index = 0; index < overlays.size(); ++index) {
    for (const std::string_view path : files_by_profile[index]) {
      PathClass*& path_class = class_by_path[path];
      if (path_class == nullptr) path_class = &classes[mask_path_tokens(path)];
      const bool is_repeat =
          !path_class->last_path.empty() && path_class->last_profile_index == index;
      *path_class = {path, index, path_class->is_ambiguous || is_repeat};
    }
  }
  PathMap new_paths;
  for (const auto& [path, path_class] : class_by_path) {
    if (!path_class->is_ambiguous && path != path_class->last_path) {
      new_paths[path] = path_class->last_path;
    }
  }
  for (std::size_t index = 0; index < overlays.size(); ++index) {
    replace_paths(overlays[index], files_by_profile[index], new_paths);
  }
}

std::vector<PendingRename> match_renamed_files(std::span<FrameOverlay> overlays,
                                               std::span<FileSet> files_by_profile) {
  // One format may give modules where the other gives source files.
  if (overlays.front().get_profile().format != overlays.back().get_profile().format) return {};
  const FileSet before_files = find_one_sided_files(overlays, files_by_profile, Side::kBefore);
  const FileSet after_files = find_one_sided_files(overlays, files_by_profile, Side::kAfter);
  if (before_files.empty() || after_files.empty()) return {};

  std::vector<PendingRename> renames;
  PathMap new_paths;
  std::unordered_map<std::string_view, std::size_t> rename_index_by_path;
  for (const auto& [before, after] : pair_files(index_names(overlays, before_files, Side::kBefore),
                                                index_names(overlays, after_files, Side::kAfter))) {
    new_paths[before] = after;
    rename_index_by_path[after] = renames.size();
    renames.push_back({std::string(before), std::string(after), {}});
  }
  for (std::uint32_t index = 0; index < overlays.size() && !renames.empty(); ++index) {
    replace_paths(overlays[index], files_by_profile[index], new_paths);
    overlays[index].for_each_frame([&](FrameId id, const Frame& frame) {
      const auto entry = rename_index_by_path.find(frame.location);
      if (entry != rename_index_by_path.end() && frame.role == Role::kFunction) {
        renames[entry->second].frames.push_back({index, id});
      }
    });
  }
  return renames;
}

}  // namespace flamediff
