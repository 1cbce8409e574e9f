#pragma once

#include <span>

#include "flamediff/profile/profile.h"

namespace flamediff {

struct UnitOptions {
  bool compares_shares = false;  ///< Plain sample counts then go with any unit.
  bool prefers_counts = false;   ///< Convert samples to time only where the sides need it.
};

/// Converts samples to time where every file states its interval, and brings all profiles to one
/// unit. Throws an Error with the reason if their units do not convert.
void unify_units(std::span<Profile> profiles, UnitOptions options);

}  // namespace flamediff
