#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flamediff/command/arguments.h"
#include "flamediff/formats/options.h"
#include "flamediff/io/input.h"
#include "flamediff/layout/min_width.h"
#include "flamediff/match/frame_rules.h"

// Input handling that the commands share.

namespace flamediff {

/// Throws if a path is unreadable, or if stdin is given twice.
void check_inputs(const std::vector<std::string>& paths);

/// Reads the files in parallel, with one metric if their defaults differ, and applies the frame
/// rules.
[[nodiscard]] std::vector<Profile> read_inputs(const std::vector<std::string>& paths,
                                               const ReadOptions& options,
                                               const NameOptions& names);

/// The profiles' warnings, to report once the run has succeeded.
[[nodiscard]] std::vector<std::string> collect_warnings(const std::vector<Profile>& profiles);

/// A small text file, decoded as profiles are.
[[nodiscard]] std::string read_text_file(const std::string& path);

[[nodiscard]] Columns parse_columns_option(const Arguments& arguments);
[[nodiscard]] std::optional<MinWidth> parse_min_width_option(const Arguments& arguments);

}  // namespace flamediff
