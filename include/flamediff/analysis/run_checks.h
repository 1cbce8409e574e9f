#pragma once

#include <span>

#include "flamediff/profile/profile.h"

namespace flamediff {

/// Throws an Error if a profile has no cost, or if only some of them have callers.
void check_profiles(std::span<const Profile> profiles);

/// Keeps one of the runs of a side that are the same recording, with a warning, since a copy is
/// no evidence. Throws an Error if a recording is on both sides among other runs.
void remove_duplicate_runs(Profile& merged);

}  // namespace flamediff
