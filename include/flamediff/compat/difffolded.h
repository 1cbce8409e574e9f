#pragma once

#include <optional>

#include "flamediff/base/sink.h"
#include "flamediff/compat/row_list.h"

namespace flamediff {

/// The flags of difffolded.pl and of FlameGraph's pull request 346.
struct DifffoldedOptions {
  bool normalize = false;
  bool prefixes = false;   ///< Also write rows for callers that have no self count.
  bool inclusive = false;  ///< As `prefixes`, with counts that include callees.
  std::optional<double> min_change_percent;
};

/// `debug_sink`, if given, gets a description of each row.
void write_difffolded(RowList list, const DifffoldedOptions& options, Sink& sink, Sink* debug_sink);

}  // namespace flamediff
