#pragma once

#include "flamediff/io/input.h"

namespace flamediff {

/// What `input` holds once gzip, zstd and UTF-16, each known by its magic number, are undone,
/// and so are old Mac line endings and a Markdown code fence.
/// Reading throws if the data is cut off or corrupt.
[[nodiscard]] Input decode_input(Input input);

}  // namespace flamediff
