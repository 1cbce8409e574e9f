#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "flamediff/base/scan.h"
#include "flamediff/match/passes.h"

namespace flamediff {
namespace {

using SortedPaths = std::set<std::string_view>;

/// A directory of one run that corresponds to a directory of the reference run.
struct DirectoryMove {
  std::string_view source;
  std::string_view destination;

  auto operator<=>(const DirectoryMove&) const = default;
};

struct MoveCandidate {
  DirectoryMove move;
  int vote_count;  ///< The distinctive functions that it matches.
};

bool is_path_separator(char c) { return c == '/' || c == '\\'; }

std::string_view get_directory(std::string_view path) {
  return path.substr(0, path.size() - get_base_name(path).size());
}

SortedPaths sort_paths_with_directory(const FileSet& files) {
  SortedPaths paths;
  for (const std::string_view file : files) {
    if (!get_directory(file).empty()) paths.insert(file);
  }
  return paths;
}

/// The files that `other_files` lacks, but whose base name an unmatched file there has.
FileSet find_moved_files(const FileSet& files, const FileSet& other_files) {
  FileSet base_names;
  for (const std::string_view file : other_files) {
    if (!files.contains(file)) base_names.insert(get_base_name(file));
  }
  FileSet moved_files;
  for (const std::string_view file : files) {
    if (!other_files.contains(file) && base_names.contains(get_base_name(file)) &&
        !get_directory(file).empty()) {
      moved_files.insert(file);
    }
  }
  return moved_files;
}

/// For each function name and base name, the members of `files` that have it.
auto index_files_by_function(const FrameOverlay& frames, const FileSet& files) {
  std::map<std::pair<std::string_view, std::string_view>, SortedPaths> files_by_function;
  frames.for_each_frame([&](FrameId, const Frame& frame) {
    if (!files.contains(frame.location)) return;
    files_by_function[{frame.name, get_base_name(frame.location)}].insert(frame.location);
  });
  return files_by_function;
}

/// Two paths without the whole components that both end in.
DirectoryMove strip_common_suffix(std::string_view source, std::string_view destination) {
  const auto is_directory = [](std::string_view path) {
    return path.empty() || is_path_separator(path.back());
  };
  DirectoryMove move{source, destination};
  while (!source.empty() && !destination.empty() && source.back() == destination.back()) {
    source.remove_suffix(1);
    destination.remove_suffix(1);
    if (is_directory(source) && is_directory(destination)) move = {source, destination};
  }
  return move;
}

/// The moves that would match some function, those with most votes first.
std::vector<MoveCandidate> rank_moves(const FrameOverlay& frames, const FileSet& files,
                                      const FrameOverlay& reference,
                                      const FileSet& reference_files) {
  constexpr std::size_t kMaxFilesPerFunction = 8;  // Beyond this, `index.js` is no evidence.
  constexpr std::size_t kMaxCandidateCount = 100;
  const FileSet moved_files = find_moved_files(files, reference_files);
  if (moved_files.empty()) return {};
  const auto targets = index_files_by_function(reference, find_moved_files(reference_files, files));
  std::map<DirectoryMove, int> vote_counts;
  for (const auto& [function, sources] : index_files_by_function(frames, moved_files)) {
    const auto target = targets.find(function);
    if (target == targets.end() ||
        std::max(sources.size(), target->second.size()) > kMaxFilesPerFunction) {
      continue;
    }
    for (const std::string_view source : sources) {
      for (const std::string_view destination : target->second) {
        vote_counts[strip_common_suffix(source, destination)] +=
            is_distinctive_name(function.first) ? 1 : 0;
      }
    }
  }
  std::vector<MoveCandidate> candidates;
  candidates.reserve(vote_counts.size());
  for (const auto& [move, vote_count] : vote_counts) candidates.push_back({move, vote_count});
  std::ranges::stable_sort(candidates, std::greater(), &MoveCandidate::vote_count);
  candidates.resize(std::min(candidates.size(), kMaxCandidateCount));
  return candidates;
}

auto select_paths_under(const SortedPaths& paths, std::string_view directory) {
  return std::ranges::subrange(paths.lower_bound(directory), paths.end()) |
         std::views::take_while([=](std::string_view path) { return path.starts_with(directory); });
}

/// Only one run uses each checkout directory. One vote is insufficient when the directories are
/// beside files that both runs have: `json/util.py` is not `xml/util.py`.
bool is_checkout_move(const MoveCandidate& candidate, const SortedPaths& paths,
                      const SortedPaths& reference_paths) {
  const auto uses_directory = [](const SortedPaths& run_paths, std::string_view directory,
                                 std::string_view own_directory) {
    const bool is_nested = own_directory.starts_with(directory);  // A worktree in the checkout.
    return std::ranges::any_of(
        select_paths_under(run_paths, directory),
        [&](std::string_view path) { return !is_nested || !path.starts_with(own_directory); });
  };
  const auto [source, destination] = candidate.move;
  if (uses_directory(reference_paths, source, destination) ||
      uses_directory(paths, destination, source)) {
    return false;
  }
  const std::string_view parent =
      get_directory({source.begin(), std::ranges::mismatch(source, destination).in1});
  return candidate.vote_count > 1 || parent == "/" ||
         std::ranges::none_of(select_paths_under(paths, parent), [&](std::string_view path) {
           return reference_paths.contains(path);
         });
}

void move_checkout(FrameOverlay& frames, FileSet& files, const FrameOverlay& reference,
                   const FileSet& reference_files) {
  const std::vector<MoveCandidate> candidates =
      rank_moves(frames, files, reference, reference_files);
  if (candidates.empty()) return;
  const SortedPaths paths = sort_paths_with_directory(files);
  const SortedPaths reference_paths = sort_paths_with_directory(reference_files);
  std::vector<DirectoryMove> moves;
  PathMap new_paths;
  for (const MoveCandidate& candidate : candidates) {
    const auto [source, destination] = candidate.move;
    const bool is_covered = std::ranges::any_of(moves, [&](const DirectoryMove& move) {
      return source.starts_with(move.source) || destination.starts_with(move.destination);
    });
    if (is_covered || !is_checkout_move(candidate, paths, reference_paths)) continue;
    moves.push_back(candidate.move);
    for (const std::string_view file : files) {
      if (!file.starts_with(source) || reference_files.contains(file)) continue;
      const std::string path = std::string(destination).append(file.substr(source.size()));
      new_paths.try_emplace(file, frames.get_strings().copy_string(path));
    }
  }
  replace_paths(frames, files, new_paths);
}

}  // namespace

void match_checkouts(std::span<FrameOverlay> overlays, std::span<FileSet> files_by_profile) {
  run_for_each_profile(overlays.first(overlays.size() - 1), [&](std::size_t index) {
    move_checkout(overlays[index], files_by_profile[index], overlays.back(),
                  files_by_profile.back());
  });
}

}  // namespace flamediff
