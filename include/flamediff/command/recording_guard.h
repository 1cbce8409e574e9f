#pragma once

#include <string>
#include <vector>

#include "flamediff/io/output_files.h"

namespace flamediff {

/// Refuses to replace a recording, as `-o run*.folded` would if the output's name is forgotten,
/// unless it is what a command that read `input_paths` writes: an SVG, two-column rows of a diff,
/// or folded rows converted from another format.
[[nodiscard]] CheckReplacement make_recording_guard(std::vector<std::string> input_paths);

}  // namespace flamediff
