#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace flamediff {

/// One row of a `perf report` table. The views point into the line.
struct PerfRow {
  double percent = 0;  ///< Of the event count, in the symbol itself.
  std::optional<double> samples;
  std::optional<double> period;
  std::string_view command;
  std::string_view module;
  std::string_view symbol;
};

/// The columns of a `perf report` table, which `--sort` and other options change.
class PerfColumns {
 public:
  /// The columns that a heading such as `# Overhead  Command  Symbol` names, if `line` is one.
  [[nodiscard]] static std::optional<PerfColumns> parse_heading(std::string_view line);

  /// For rows that were pasted without their heading.
  [[nodiscard]] static PerfColumns infer_from_row(std::string_view row, std::size_t event_count);

  /// In the report of a group, each numeric column has a cell for each of `event_count` events.
  void select_event(std::size_t event_index, std::size_t event_count);

  /// Nothing for call graphs, comments and other text.
  [[nodiscard]] std::optional<PerfRow> parse_row(std::string_view line) const;

  [[nodiscard]] bool has_column(std::string_view name) const;

 private:
  bool parse_column(PerfRow& row, std::string_view name, std::string_view& text,
                    bool is_from_right) const;
  bool parse_columns(PerfRow& row, std::span<const std::string> names, std::string_view text) const;

  std::vector<std::string> names_;
  char separator_ = ' ';
  std::size_t event_index_ = 0;
  std::size_t event_count_ = 1;
};

/// The index of the `[.] ` or `[k] ` before a row's symbol, or npos.
[[nodiscard]] std::size_t find_symbol_mark(std::string_view line);

}  // namespace flamediff
