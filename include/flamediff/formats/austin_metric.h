#pragma once

#include <string_view>

#include "flamediff/formats/options.h"
#include "flamediff/io/input.h"
#include "flamediff/profile/profile.h"

namespace flamediff {

/// Sets the metric (`wall`, `cpu` or `memory`), unit and notes of `profile` for a recording with
/// the metadata `mode`. Throws if that mode lacks the metric in `options`.
void select_austin_metric(std::string_view mode, const Input& input, const ReadOptions& options,
                          Profile& profile);

}  // namespace flamediff
