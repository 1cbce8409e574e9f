#pragma once

#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "flamediff/match/frame_overlay.h"

namespace flamediff {

/// The locations of one profile's functions: source files or modules.
using FileSet = std::unordered_set<std::string_view>;
/// The new path for each old path.
using PathMap = std::unordered_map<std::string_view, std::string_view>;

[[nodiscard]] FileSet collect_files(const FrameOverlay& frames);

/// Applies `new_paths` to `frames` and to `files`, their FileSet. The paths must outlive `frames`.
void replace_paths(FrameOverlay& frames, FileSet& files, const PathMap& new_paths);

/// Whether `name` is evidence that two files are one, unlike `<module>` or `(anonymous)`.
[[nodiscard]] bool is_distinctive_name(std::string_view name);

}  // namespace flamediff
