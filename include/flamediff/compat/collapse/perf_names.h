#pragma once

#include <string>
#include <string_view>

#include "flamediff/formats/perf/perf_line.h"

// The frame names of stackcollapse-perf.pl.

namespace flamediff {

struct CollapseOptions {
  bool include_pid = false;
  bool include_tid = false;
  bool annotate_kernel = false;
  bool annotate_jit = false;
  bool include_addresses = false;
  bool expand_inlined = false;
  bool include_inline_context = false;
  bool include_source_lines = false;
  std::string event_filter;  ///< Empty for the first event in the input.
};

/// Appends the root frame: the command, and the ids that `options` ask for.
void append_root_name(std::string& out, const PerfHeader& header, const CollapseOptions& options);

/// Whether `module` is a JIT compiler's `/tmp/perf-PID.map`.
[[nodiscard]] bool is_jit_map(std::string_view module);

/// Removes `+0x1f` from the end of `symbol`, and returns its digits.
std::string_view take_symbol_offset(std::string_view& symbol);

/// The frames of one line, outermost first, each preceded by `;`. `is_java` says that the sample's
/// command is a JVM.
[[nodiscard]] std::string format_frame_names(const PerfFrame& frame, bool is_java,
                                             const CollapseOptions& options);

/// What a line of `perf script -F +srcline` appends to its frame's name.
[[nodiscard]] std::string format_source_suffix(std::string_view line);

}  // namespace flamediff
