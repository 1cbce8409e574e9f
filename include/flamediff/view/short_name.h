#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "flamediff/profile/frame.h"

namespace flamediff {

/// The function's name for display. That of an anonymous function includes its file.
[[nodiscard]] std::string_view get_display_name(const Frame& frame);

/// Printable forms of `name`, longest first: whole, without template and call arguments, without
/// its package, and its last component alone.
[[nodiscard]] std::vector<std::string> list_short_names(std::string_view name);

/// The first of `short_names` that fits in `max_columns`, or else the last one truncated.
[[nodiscard]] std::string fit_name(const std::vector<std::string>& short_names,
                                   std::size_t max_columns);

}  // namespace flamediff
