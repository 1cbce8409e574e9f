#pragma once

#include <span>

#include "flamediff/match/frame_mapping.h"

namespace flamediff {

struct MatchOptions {
  bool raw_names = false;  ///< Frames are one function exactly if their `text` is equal.
};

/// Decides which frames of `profiles` are one function. Before runs precede after runs, and a
/// function is named as in the last profile that has it.
[[nodiscard]] FrameMapping match_frames(std::span<const Profile> profiles,
                                        const MatchOptions& options);

}  // namespace flamediff
