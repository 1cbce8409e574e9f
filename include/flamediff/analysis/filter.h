#pragma once

#include <vector>

#include "flamediff/base/pattern.h"
#include "flamediff/profile/profile.h"

namespace flamediff {

/// A pattern matches a frame by its text or by its function's name alone.
struct Filters {
  std::vector<Pattern> focus;   ///< Keep only stacks through a frame that one of these matches.
  std::vector<Pattern> ignore;  ///< Drop such stacks.
};

/// Returns whether each frame matches a focus pattern, or nothing without filters. Throws an
/// Error if no stack is left.
std::vector<bool> filter_stacks(Profile& profile, const Filters& filters);

}  // namespace flamediff
