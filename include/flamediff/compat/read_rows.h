#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flamediff/compat/row_sorter.h"
#include "flamediff/formats/options.h"

namespace flamediff {

/// The folded input of a Perl-named command. Invalid lines are skipped, however many there are.
struct FoldedRows {
  RowList list;  ///< Self counts. A line with one count has it on both sides.
  bool has_two_counts = false;
  bool was_inclusive = false;  ///< A file's counts included callees.
  std::vector<std::string> warnings;
};

/// The union of the two files, as difffolded.pl reads them.
[[nodiscard]] FoldedRows read_difffolded_rows(const std::string& before_path,
                                              const std::string& after_path, bool strip_hex);

struct GraphInputOptions {
  Columns columns = Columns::kDetect;
  RowOrder order = RowOrder::kBytewise;
};

/// The concatenation of the files, as flamegraph.pl reads them.
[[nodiscard]] FoldedRows read_flamegraph_rows(const std::vector<std::string>& paths,
                                              const GraphInputOptions& options);

}  // namespace flamediff
