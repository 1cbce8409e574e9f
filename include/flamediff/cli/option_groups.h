#pragma once

#include <span>
#include <string>
#include <utility>

#include "flamediff/command/arguments.h"
#include "flamediff/formats/options.h"
#include "flamediff/match/frame_rules.h"
#include "flamediff/report/report.h"
#include "flamediff/svg/picture.h"

// The options that every comparing command takes, by topic. Each parser throws UsageError.

namespace flamediff {

[[nodiscard]] std::span<const OptionSpec> get_compare_option_specs();
[[nodiscard]] CompareOptions parse_compare_options(const Arguments& arguments);
[[nodiscard]] ViewOptions parse_view_options(const Arguments& arguments);
[[nodiscard]] ReportOptions parse_report_options(const Arguments& arguments);

[[nodiscard]] std::span<const OptionSpec> get_read_option_specs();
[[nodiscard]] ReadOptions parse_read_options(const Arguments& arguments);

[[nodiscard]] std::span<const OptionSpec> get_name_option_specs();
[[nodiscard]] NameOptions parse_name_options(const Arguments& arguments);

[[nodiscard]] std::span<const OptionSpec> get_picture_option_specs();
[[nodiscard]] PictureOptions parse_picture_options(const Arguments& arguments);

/// Splits `text` at the first `=` that no backslash escapes. `option` and `form` are for errors.
[[nodiscard]] std::pair<std::string, std::string> split_assignment(std::string_view option,
                                                                   std::string_view form,
                                                                   const std::string& text);

}  // namespace flamediff
