#pragma once

#include <vector>

#include "flamediff/match/frame_mapping.h"

namespace flamediff {

/// One profile with every run of `profiles`, whose frames are the functions of `mapping`. Its unit
/// is that of the last profile; warnings, notes and flags are the union.
[[nodiscard]] Profile merge_profiles(std::vector<Profile> profiles, FrameMapping mapping);

}  // namespace flamediff
