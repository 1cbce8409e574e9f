#include "flamediff/compat/difffolded.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "flamediff/base/text.h"
#include "flamediff/compat/row_sorter.h"
#include "flamediff/compat/row_tree.h"
#include "flamediff/formats/folded_line.h"
#include "flamediff/report/folded.h"

namespace flamediff {
namespace {

/// Integer counts stay integers. Rounding the running total keeps every count, every caller's total
/// and the grand total within 1 of its exact value.
void normalize_rows(RowList& list) {
  const ValuePair total = list.compute_total();
  if (total.before <= 0 || total.after <= 0 || total.delta() == 0) return;
  const bool has_integer_counts = std::ranges::all_of(list.rows, [](const StackRow& row) {
    return is_integer(row.values.before) && is_integer(row.values.after);
  });
  const auto scale = [&](long double before) { return before * total.after / total.before; };
  long double running_total = 0;
  long double scaled_total = 0;
  for (StackRow& row : list.rows) {
    running_total += row.values.before;
    const long double scaled = has_integer_counts ? std::round(scale(running_total)) - scaled_total
                                                  : scale(row.values.before);
    scaled_total += scaled;
    row.values.before = static_cast<double>(scaled);
  }
}

/// Multiplies, since a division could round a change of exactly the threshold below it.
bool is_row_kept(ValuePair values, const DifffoldedOptions& options) {
  if (!options.min_change_percent) return true;
  const double percent = *options.min_change_percent;
  if (values.before == 0) return (values.after == 0 ? 0 : 100) >= percent;
  return 100 * std::abs(values.delta()) >= percent * values.before * (1 - 1e-14);
}

/// The counts of the node's row before `-z`, if it has one. The root's row is never inclusive.
std::optional<ValuePair> get_row_values(const RowNode& node, const DifffoldedOptions& options) {
  const bool has_text = node.name_offset + node.name.size() > 0;
  const bool adds_row = has_text && (options.prefixes || options.inclusive);
  if (!node.self_row && !adds_row) return std::nullopt;
  return options.inclusive && node.depth > 0 ? node.total : node.self;
}

RowList add_prefix_rows(const RowList& list, const DifffoldedOptions& options) {
  RowSorter sorter;
  std::string path;
  std::size_t shared_size = 0;  // With the last row that was added.
  walk_row_tree(
      list,
      [&](const RowNode& node) {
        node.update_path(path);
        shared_size = std::min<std::size_t>(shared_size, std::max(node.name_offset, 1U) - 1);
        const std::optional<ValuePair> values = get_row_values(node, options);
        if (values && is_row_kept(*values, options))
          sorter.add_row_suffix(path, std::exchange(shared_size, path.size()), *values);
        return true;
      },
      [](const RowNode&) {});
  return std::move(sorter).finish_list();
}

/// Writes, as comments, the counts that `-z` dropped from the frames that remain visible, so that
/// flamegraph.pl draws true totals. They do not end in a number, so the Perl script skips them.
void write_elided_rows(const RowList& list, const DifffoldedOptions& options, Sink& sink) {
  struct Subtree {
    bool has_visible_callee = false;
    ValuePair hidden_callee_total;
  };
  std::vector<Subtree> subtrees;  // By depth.
  std::string path;
  std::string line;
  const auto enter_node = [&](const RowNode& node) {
    node.update_path(path);
    subtrees.emplace_back();
    return true;
  };
  const auto leave_node = [&](const RowNode& node) {
    const Subtree subtree = subtrees.back();
    subtrees.pop_back();
    const std::optional<ValuePair> row_values = get_row_values(node, options);
    const bool has_row = row_values && is_row_kept(*row_values, options);
    if (node.depth > 0 && !has_row && !subtree.has_visible_callee) {
      subtrees.back().hidden_callee_total += node.total;
      return;
    }
    if (node.depth > 0) subtrees.back().has_visible_callee = true;
    const bool is_inclusive = options.inclusive && node.depth > 0;
    ValuePair elided = has_row ? ValuePair{} : is_inclusive ? node.total : node.self;
    if (!is_inclusive) elided += subtree.hidden_callee_total;
    if (elided.sum() == 0) return;
    line = "# ";
    append_folded_row(line, std::string_view(path).substr(0, node.name_offset + node.name.size()),
                      elided, true);
    sink.write(line.insert(line.size() - 1, kElidedRowSuffix));
  };
  walk_row_tree(list, enter_node, leave_node);
}

}  // namespace

void write_difffolded(RowList list, const DifffoldedOptions& options, Sink& sink,
                      Sink* debug_sink) {
  const ValuePair total = debug_sink != nullptr ? list.compute_total() : ValuePair{};
  if (options.normalize) normalize_rows(list);
  std::optional<RowList> with_prefixes;
  if (options.prefixes || options.inclusive) with_prefixes = add_prefix_rows(list, options);
  const RowList& rows = with_prefixes ? *with_prefixes : list;

  if (options.inclusive) sink.write(fmt::format("{}\n", kInclusiveCountsComment));
  write_rows(
      rows,
      [&](std::string_view stack, ValuePair values, std::string& out) {
        if (is_row_kept(values, options)) append_folded_row(out, stack, values, true);
      },
      sink);
  if (options.min_change_percent) write_elided_rows(list, options, sink);
  if (debug_sink == nullptr) return;

  debug_sink->write(
      fmt::format("DEBUG: mode: {}\nDEBUG: total before: {}\nDEBUG: total after: {}\n",
                  options.inclusive  ? "inclusive"
                  : options.prefixes ? "self, with prefixes"
                                     : "self",
                  format_plain_number(total.before), format_plain_number(total.after)));
  for_each_row(rows, [&](std::string_view stack, ValuePair values) {
    if (!is_row_kept(values, options)) return;
    debug_sink->write(fmt::format("DEBUG: {} {} {} ({}{})\n", make_printable(stack),
                                  format_plain_number(values.before),
                                  format_plain_number(values.after), values.delta() < 0 ? "" : "+",
                                  format_plain_number(values.delta())));
  });
  debug_sink->write("DEBUG: done\n");
}

}  // namespace flamediff
