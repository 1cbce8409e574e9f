#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flamediff/match/files.h"
#include "flamediff/match/frame_overlay.h"

// The passes of `match_frames`, in order. Each edits the overlays, so that after the last pass two
// frames are one function exactly if their `text` is equal.

namespace flamediff {

/// A RenamedFile whose frames have no function ids yet.
struct PendingRename {
  std::string before;
  std::string after;
  std::vector<FrameReference> frames;  ///< Of both sides.
};

/// Moves paths from each run's checkout directory into that of the last run.
void match_checkouts(std::span<FrameOverlay> overlays, std::span<FileSet> files_by_profile);

/// Unifies paths that differ only in a version, a hash or an id.
void match_path_tokens(std::span<FrameOverlay> overlays, std::span<FileSet> files_by_profile);

/// Unifies a file that only before runs have with one that only after runs have, if they contain
/// the same functions.
[[nodiscard]] std::vector<PendingRename> match_renamed_files(std::span<FrameOverlay> overlays,
                                                             std::span<FileSet> files_by_profile);

/// Appends the location to the text of functions that nothing else distinguishes.
void separate_by_location(std::span<FrameOverlay> overlays,
                          std::span<const FileSet> files_by_profile);

/// Shortens the paths in synthetic text to their base names, where that is unambiguous.
void shorten_paths(std::span<FrameOverlay> overlays, std::span<const FileSet> files_by_profile);

/// Pairs the frames whose Identity is not kText, since their positions differ between builds.
void match_positions(std::span<FrameOverlay> overlays);

/// Joins, as `old → new`, the functions of renamed `files` that have the same callers, callees and
/// size under different names.
void match_minified_names(std::span<FrameOverlay> overlays, std::span<const PendingRename> files);

/// Gives the threads of one pool one name.
void merge_thread_pools(std::span<FrameOverlay> overlays);

/// Drops process ids from root frames, and joins the roots of two binaries as `old → new`.
[[nodiscard]] std::optional<PendingRename> match_roots(std::span<FrameOverlay> overlays);

}  // namespace flamediff
