#pragma once

#include <string_view>
#include <vector>

#include "flamediff/profile/profile.h"

namespace flamediff {

enum class FrameRole : std::uint8_t {
  kOrdinary,
  kIdle,         ///< Waiting, not work.
  kTransparent,  ///< Injected into arbitrary callers, which its cost belongs to.
  // The runtime's own work, which varies between runs far more than sampling explains.
  kGarbageCollector,
  kCompiler,
  kScheduler,
};

[[nodiscard]] FrameRole get_frame_role(std::string_view name);

/// The functions that had a role, and the mean amount in their stacks.
struct RoleAmount {
  std::vector<FrameId> functions;
  ValuePair amounts;
};

/// What `normalize_stacks` did and found.
struct RoleSummary {
  RoleAmount idle;               ///< Excluded.
  RoleAmount transparent;        ///< Moved to the callers.
  ValuePair truncated;           ///< In stacks whose outer callers are unknown.
  std::vector<bool> is_runtime;  ///< By FrameId: it only occurs at or under a runtime frame.
};

struct RoleOptions {
  bool keeps_idle = false;
  bool keeps_transparent = false;
};

/// Drops idle stacks, and ends each stack at the caller of its first transparent frame.
[[nodiscard]] RoleSummary normalize_stacks(Profile& profile, RoleOptions options);

}  // namespace flamediff
