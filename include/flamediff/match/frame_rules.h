#pragma once

#include <string>
#include <vector>

#include "flamediff/base/pattern.h"
#include "flamediff/profile/profile.h"

namespace flamediff {

struct Rename {
  Pattern pattern;
  std::string replacement;
};

struct NameOptions {
  bool raw = false;        ///< Skip the built-in rules.
  bool strip_hex = false;  ///< Write every `0x1f2e` as `0x...`.
  std::vector<Rename> renames;
};

/// Removes from each frame what differs between two runs of one program, such as thread ids, line
/// numbers and compiler suffixes, and splits the rest into name, location and position. The lines
/// of leaf frames go to `Run::line_values`, unless the reader has filled that.
void apply_frame_rules(Profile& profile, const NameOptions& options);

}  // namespace flamediff
