#pragma once

#include "flamediff/formats/options.h"
#include "flamediff/io/input.h"
#include "flamediff/profile/profile.h"

namespace flamediff {

/// Reads a profile in any format, compressed or not. Throws an Error that
/// names the file if it is malformed, holds no stack, or is in a format that we do not read.
[[nodiscard]] Profile read_profile(Input input, const ReadOptions& options);

}  // namespace flamediff
