#pragma once

#include <vector>

#include "flamediff/profile/profile.h"

namespace flamediff {

/// The functions that one input frame maps to. kNoFrame removes the frame from its stacks.
struct FrameTarget {
  FrameId function;
  /// Used instead of `function` where only thread frames precede the frame in a stack.
  FrameId root_function;
  bool is_thread;
};

/// The function of every frame of several profiles. The views in `functions` point into `strings`
/// or into the profiles' arenas.
struct FrameMapping {
  StringArena strings;
  FlatArray<Frame> functions;  ///< Their `text` is distinct.
  std::vector<FlatArray<FrameTarget>> targets_by_profile;
  std::vector<RenamedFile> renamed_files;
};

}  // namespace flamediff
