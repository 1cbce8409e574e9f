#include "flamediff/formats/perf/perf_table.h"

#include <algorithm>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"

namespace flamediff {
namespace {

bool is_percent_column(std::string_view name) {
  return name == "Overhead" || name == "Children" || name == "Self" || name == "sys" ||
         name == "usr";
}

bool is_numeric_column(std::string_view name) {
  return is_percent_column(name) || name == "Samples" || name == "Period";
}

bool is_command_column(std::string_view name) { return name == "Command" || name == "Pid:Command"; }

/// Takes a cell from the left, or from the right. With only spaces between cells, it is a word.
std::string_view take_cell(std::string_view& text, char separator, bool is_from_right) {
  if (separator == ' ') return is_from_right ? take_last_word(text) : take_first_word(text);
  text = trim(text);
  if (!is_from_right) return trim(take_until(text, separator));
  take_suffix(text, {&separator, 1});
  return trim(take_trailing(text, [&](char c) { return c != separator; }));
}

bool parse_cell(PerfRow& row, std::string_view column, std::string_view cell, char separator) {
  if (is_percent_column(column)) {
    // With -t, perf leaves the percent sign out.
    if (!take_suffix(cell, "%") && separator == ' ') return false;
    const std::optional<double> percent = parse_number(replace_all(cell, ",", "."));
    constexpr double kMaxPercent = 1e6;  // Recursion takes Children past 100.
    if (!percent || *percent < 0 || *percent > kMaxPercent) return false;
    if (column == "Overhead" || column == "Self") row.percent = *percent;
  } else if (column == "Samples" || column == "Period") {
    if (!is_digits(cell)) return false;
    (column == "Samples" ? row.samples : row.period) = static_cast<double>(parse_digits(cell));
  } else if (is_command_column(column)) {
    if (column == "Pid:Command") take_until(cell, ':');
    row.command = cell;
  } else if (column == "Object") {
    row.module = cell;
  }
  return true;
}

/// Returns the text before the symbol mark, without the address and origin that `-v` adds.
std::string_view remove_verbose_fields(std::string_view text) {
  std::string_view remaining = text;
  const bool has_origin = take_last_word(remaining).size() == 1;
  const std::string_view address = take_last_word(remaining);
  return has_origin && (address.starts_with("0x") || address == "0") ? remaining : text;
}

}  // namespace

bool PerfColumns::parse_column(PerfRow& row, std::string_view name, std::string_view& text,
                               bool is_from_right) const {
  const std::size_t cell_count = is_numeric_column(name) ? event_count_ : 1;
  std::string_view cell;
  for (std::size_t index = 0; index < cell_count; ++index) {
    const std::string_view next_cell = take_cell(text, separator_, is_from_right);
    const std::size_t event_index = is_from_right ? cell_count - 1 - index : index;
    if (cell_count == 1 || event_index == event_index_) cell = next_cell;
  }
  return parse_cell(row, name, cell, separator_);
}

/// Cells are taken from both ends, so that the command, which may hold spaces, is what remains.
bool PerfColumns::parse_columns(PerfRow& row, std::span<const std::string> names,
                                std::string_view text) const {
  for (; !names.empty() && !is_command_column(names.front()); names = names.subspan(1)) {
    if (!parse_column(row, names.front(), text, false)) return false;
  }
  for (; names.size() > 1; names = names.first(names.size() - 1)) {
    if (!parse_column(row, names.back(), text, true)) return false;
    // A JIT's map shows as `[JIT] tid 123`.
    if (std::string_view remaining = trim(text); take_suffix(remaining, "[JIT] tid")) {
      text = remaining;
      row.module = "perf.map";
    }
  }
  text = trim(text);
  take_suffix(text, {&separator_, 1});
  return names.empty() || parse_cell(row, names.front(), trim(text), separator_);
}

void PerfColumns::select_event(std::size_t event_index, std::size_t event_count) {
  event_index_ = event_index;
  event_count_ = event_count;
}

std::size_t find_symbol_mark(std::string_view line) {
  for (std::size_t index = 0; (index = line.find('[', index)) != std::string_view::npos; ++index) {
    if (index + 3 < line.size() && std::string_view(".kguH").contains(line[index + 1]) &&
        line[index + 2] == ']' && is_blank(line[index + 3])) {
      return index;
    }
  }
  return std::string_view::npos;
}

std::optional<PerfColumns> PerfColumns::parse_heading(std::string_view line) {
  line = trim(line);
  take_prefix(line, "#");
  line = trim(line);
  std::string_view remaining = line;
  const std::string_view first = take_leading(remaining, is_letter);
  if (first != "Overhead" && first != "Children") return std::nullopt;
  PerfColumns columns;
  if (remaining = trim(remaining); !remaining.empty() && !is_letter(remaining[0]))
    columns.separator_ = remaining[0];
  constexpr std::size_t kMaxColumns = 32;
  while (!line.empty() && columns.names_.size() < kMaxColumns) {
    const auto is_gap = [&](char c) { return is_blank(c) || c == columns.separator_; };
    const std::string_view name = take_leading(line, [&](char c) { return !is_gap(c); });
    if (name != "Shared") columns.names_.emplace_back(name);
    take_leading(line, is_gap);
  }
  // Prose can start with the same word.
  const bool is_table = std::ranges::any_of(columns.names_, [](const std::string& name) {
    return is_command_column(name) || name == "Object" || name == "Symbol";
  });
  return is_table ? std::optional(columns) : std::nullopt;
}

PerfColumns PerfColumns::infer_from_row(std::string_view row, std::size_t event_count) {
  PerfColumns columns;
  columns.event_count_ = event_count;
  row = remove_verbose_fields(row.substr(0, find_symbol_mark(row)));
  // Moves past a numeric column, of which `word` is the first cell.
  std::string_view word = take_first_word(row);
  const auto skip_column = [&] {
    for (std::size_t index = 0; index < event_count; ++index) word = take_first_word(row);
  };
  skip_column();
  columns.names_ = {"Overhead"};
  if (word.ends_with('%')) {
    columns.names_ = {"Children", "Self"};
    skip_column();
  }
  if (is_digits(word)) {
    columns.names_.emplace_back("Samples");
    skip_column();
  }
  if (!trim(row).empty()) columns.names_.emplace_back("Command");
  if (!word.empty()) columns.names_.emplace_back("Object");
  columns.names_.emplace_back("Symbol");
  return columns;
}

bool PerfColumns::has_column(std::string_view name) const {
  return std::ranges::contains(names_, name);
}

std::optional<PerfRow> PerfColumns::parse_row(std::string_view line) const {
  line = trim(line);
  if (!take_prefix(line, "+ ")) take_prefix(line, "- ");  // Copied from perf's interactive view.
  line = trim(line);
  if (line.empty() || !is_digit(line[0])) return std::nullopt;

  PerfRow row;
  const auto symbol = std::ranges::find(names_, "Symbol");
  if (symbol != names_.end()) {
    const std::size_t mark = find_symbol_mark(line);
    if (mark == std::string_view::npos) return std::nullopt;
    std::string_view remaining = trim(line.substr(mark + 3));
    const bool is_kernel = line[mark + 1] == 'k';
    line = remove_verbose_fields(line.substr(0, mark));
    // A symbol may hold single spaces, so padding or the separator must end it.
    const std::size_t end = separator_ != ' ' ? remaining.find(separator_) : remaining.find("  ");
    const bool is_last = symbol + 1 == names_.end();
    row.symbol = is_last ? remaining : trim(remaining.substr(0, end));
    remaining.remove_prefix(is_last || end == std::string_view::npos ? remaining.size() : end + 1);
    if (is_kernel) row.module = "[kernel.kallsyms]";
    if (!parse_columns(row, {symbol + 1, names_.end()}, remaining)) return std::nullopt;
  }
  if (!parse_columns(row, {names_.begin(), symbol}, line)) return std::nullopt;
  return row;
}

}  // namespace flamediff
