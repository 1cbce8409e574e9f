#pragma once

#include <string_view>
#include <vector>

#include "flamediff/profile/profile_builder.h"

namespace flamediff {

/// The root frame for a perf command, spelt as stackcollapse-perf.pl spells it.
[[nodiscard]] FrameId intern_perf_command(std::string_view command, ProfileBuilder& builder);

/// Appends the frames of a perf symbol in `module`, innermost first. There are several if a
/// JIT's map lists inlined calls.
void append_perf_frames(std::string_view symbol, std::string_view module, ProfileBuilder& builder,
                        std::vector<FrameId>& frames);

}  // namespace flamediff
