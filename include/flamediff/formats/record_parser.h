#pragma once

#include <functional>

#include "flamediff/io/block_pipeline.h"
#include "flamediff/io/line_cursor.h"
#include "flamediff/profile/profile_builder.h"

namespace flamediff {

/// Parses the lines of one block. It may cache, but its samples must not depend on other blocks.
using BlockParser = std::move_only_function<void(LineCursor&)>;

/// Parses the rest of `input` on the available threads, with the same result for any number.
/// `make_parser` is called once for each thread, with the builder that its parser writes to. That
/// builder takes frames, stacks, metrics, line values and skipped lines, but no nodes or metadata.
void parse_records(Input& input, FindRecordBoundary find_boundary, ProfileBuilder& builder,
                   const std::function<BlockParser(ProfileBuilder&)>& make_parser);

}  // namespace flamediff
