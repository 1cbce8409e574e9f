#pragma once

#include <string_view>

#include "flamediff/formats/input_format.h"

namespace flamediff {

/// If an unsupported format scores above `supported_score` for `header`, throws an Error that
/// names it and gives the command that converts it. Also throws if nothing scores at all.
void reject_unsupported_format(const InputHeader& header, DetectionScore supported_score,
                               std::string_view file_name);

}  // namespace flamediff
