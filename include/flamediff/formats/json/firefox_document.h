#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "flamediff/io/input.h"

// The members of a processed Firefox Profiler document that hold stacks. A table is an object of
// parallel arrays; which of them exist, and where, depends on the format version.

namespace flamediff {

/// One array of a table. Null and -1 both mean that a row has no value.
struct FirefoxColumn {
  std::vector<double> values;

  /// Returns nothing if the row has no value, or the column has no such row.
  [[nodiscard]] std::optional<std::size_t> find_index(std::optional<std::size_t> row) const {
    if (!row || *row >= values.size() || values[*row] < 0 || values[*row] > 0x1p53) return {};
    return static_cast<std::size_t>(values[*row]);
  }
};

/// In each thread before version 60 (`strings`: before 56), and in `shared` since.
struct FirefoxTables {
  std::vector<std::string> strings;
  FirefoxColumn stack_frame;
  FirefoxColumn stack_prefix;
  FirefoxColumn stack_prefix_offset;  ///< Replaces `stack_prefix` in version 66.
  FirefoxColumn frame_function;
  FirefoxColumn frame_address;
  FirefoxColumn frame_line;
  FirefoxColumn frame_library;  ///< Replaces `resource_library` in version 70.
  FirefoxColumn frame_flags;    ///< Since version 71.
  FirefoxColumn function_name;
  FirefoxColumn function_resource;
  FirefoxColumn function_file;
  FirefoxColumn function_source;  ///< Replaces `function_file` in version 58.
  FirefoxColumn function_line;
  FirefoxColumn function_column;
  FirefoxColumn function_flags;  ///< Since version 75.
  FirefoxColumn resource_name;
  FirefoxColumn resource_library;
  FirefoxColumn source_file;
};

struct FirefoxThread {
  FirefoxTables tables;
  FirefoxColumn sample_stack;
  FirefoxColumn sample_weight;  ///< Empty if every weight is 1.
  FirefoxColumn sample_cpu_delta;
  std::string weight_type = "samples";
};

struct FirefoxLibrary {
  std::string name;
  std::string breakpad_id;
};

struct FirefoxDocument {
  double version = 0;
  double interval_milliseconds = 0;
  bool is_symbolicated = true;
  std::string cpu_delta_unit;
  std::vector<FirefoxLibrary> libraries;
  std::vector<FirefoxThread> threads;
  FirefoxTables shared;
};

[[nodiscard]] FirefoxDocument parse_firefox_document(Input& input);

}  // namespace flamediff
