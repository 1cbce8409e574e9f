#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "flamediff/formats/input_format.h"

namespace flamediff {

[[nodiscard]] std::span<const InputFormat> get_input_formats();

/// The values of --input-format, such as `perf-script`.
[[nodiscard]] std::vector<std::string_view> list_input_format_names();

/// Throws an Error that lists the valid names if no format has `name`.
[[nodiscard]] const InputFormat& get_input_format(std::string_view name);

/// The format with the highest score for the start of `input`, which is not consumed. Throws an
/// Error if the file is in an unsupported format, or if two formats tie.
[[nodiscard]] const InputFormat& detect_input_format(Input& input);

}  // namespace flamediff
