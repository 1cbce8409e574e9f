#pragma once

#include <string>
#include <vector>

#include "flamediff/compat/collapse/perf_names.h"
#include "flamediff/compat/read_rows.h"

namespace flamediff {

/// Sums the `perf script` samples in the files by stack. The counts are on the after side.
[[nodiscard]] FoldedRows collapse_perf_script(const std::vector<std::string>& paths,
                                              const CollapseOptions& options);

}  // namespace flamediff
