#pragma once

namespace flamediff {

/// `--minwidth`: pixels, or percent of the full width.
struct MinWidth {
  double value = 0.1;
  bool is_percent = false;
};

}  // namespace flamediff
