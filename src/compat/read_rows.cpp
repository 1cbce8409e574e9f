#include "flamediff/compat/read_rows.h"

#include <algorithm>
#include <array>
#include <utility>

#include "flamediff/base/hex_mask.h"
#include "flamediff/base/limits.h"
#include "flamediff/base/parallel.h"
#include "flamediff/base/scan.h"
#include "flamediff/command/inputs.h"
#include "flamediff/command/progress.h"
#include "flamediff/compat/row_tree.h"
#include "flamediff/formats/folded_line.h"
#include "flamediff/io/block_pipeline.h"
#include "flamediff/io/decode.h"
#include "flamediff/profile/skipped_lines.h"

namespace flamediff {
namespace {

struct LineVisitor {
  std::function<void(std::string_view comment)> visit_comment;
  /// A line's text stays valid until `finish_batch`.
  std::function<void(std::string_view stack, ValuePair values)> visit_row;
  std::function<void()> finish_batch;
};

void check_row_depth(std::string_view stack, const Input& input) {
  if (stack.size() < limits::kStackDepth ||
      std::cmp_less(std::ranges::count(stack, ';'), limits::kStackDepth)) {
    return;
  }
  throw input.make_line_error(
      fmt::format("a stack is more than {} frames deep, the limit", limits::kStackDepth));
}

/// Returns a warning if lines were invalid.
std::optional<std::string> parse_rows(Input& input, bool has_two_counts,
                                      const LineVisitor& visitor) {
  SkippedLines skipped_lines;
  for (std::string_view batch; !(batch = input.peek(RowSorter::kBatchBytes)).empty();) {
    // `read_line` does not refill the buffer for a line that ends in it.
    const std::uint64_t batch_end =
        input.get_offset() + find_line_boundary(batch.substr(0, RowSorter::kBatchBytes));
    do {  // NOLINT(*-avoid-do-while): a line that is longer than a batch is a batch of its own.
      const std::string_view line = input.read_line().value_or("");
      if (is_blank_or_comment(line)) {
        visitor.visit_comment(trim(line));
      } else if (const auto row = parse_folded_line(line, has_two_counts)) {
        check_row_depth(row->stack, input);
        visitor.visit_row(row->stack, row->counts);
      } else {
        skipped_lines.add_line(input.get_line_number(), row.error(), SkippedCost::kUnbounded);
      }
    } while (input.get_offset() < batch_end);
    visitor.finish_batch();
  }
  if (skipped_lines.is_empty()) return std::nullopt;
  return "Ignored " + skipped_lines.describe_lines(input.get_name());
}

/// Converts counts that include callees into self counts. A caller without a row has its callees'
/// total, and the count of a callee without a row stays with its caller.
void subtract_callee_counts(RowList& list) {
  constexpr double kRoundingError = 1e-13;
  std::vector<ValuePair> callee_totals;  // By depth.
  walk_row_tree(
      list,
      [&](const RowNode&) {
        callee_totals.emplace_back();
        return true;
      },
      [&](const RowNode& node) {
        const ValuePair callee_total = callee_totals.back();
        callee_totals.pop_back();
        if (node.depth == 0) return;
        for (const Side side : {Side::kBefore, Side::kAfter}) {
          callee_totals.back()[side] += std::max(node.self[side], callee_total[side]);
          const double self = node.self[side] - callee_total[side];
          if (!node.self_row) continue;
          list.rows[*node.self_row].values[side] =
              self > kRoundingError * callee_total[side] ? self : 0;
        }
      });
}

class GraphInputReader {
 public:
  explicit GraphInputReader(const GraphInputOptions& options)
      : options_(options), sorter_(options.order) {}

  void read_file(Input input) {
    const bool has_two_counts = options_.columns == Columns::kDetect
                                    ? flamediff::has_two_counts(input)
                                    : options_.columns == Columns::kTwo;
    result_.has_two_counts = result_.has_two_counts || has_two_counts;
    std::optional<RowSorter> inclusive_rows;
    bool has_rows = false;
    const auto add_row = [&](std::string_view stack, ValuePair values) {
      has_rows = true;
      take_trailing(stack, [](char c) { return c == ';'; });
      (inclusive_rows ? *inclusive_rows : sorter_).add_row(stack, values);
    };
    const auto add_elided_row = [&](const FoldedLine& row) {
      // Elided changes are below the threshold, so their sum must not colour a frame as its self
      // change.
      const bool is_total = inclusive_rows && !row.stack.empty();
      add_row(row.stack.substr(row.stack.empty() ? 0 : 1),
              is_total ? row.counts : ValuePair{row.counts.after, row.counts.after});
    };
    const LineVisitor visitor{[&](std::string_view comment) {
                                if (!has_rows && comment == kInclusiveCountsComment)
                                  inclusive_rows.emplace();
                                if (!take_elided_row(comment)) return;
                                if (const auto row = parse_folded_line(comment, true))
                                  add_elided_row(*row);
                              },
                              add_row,
                              [&] { (inclusive_rows ? *inclusive_rows : sorter_).finish_batch(); }};
    if (auto warning = parse_rows(input, has_two_counts, visitor))
      result_.warnings.push_back(*std::move(warning));
    if (!inclusive_rows) return;

    result_.was_inclusive = true;
    RowList list = std::move(*inclusive_rows).finish_list();
    subtract_callee_counts(list);
    for_each_row(list, [&](std::string_view stack, ValuePair values) {
      sorter_.add_row_copy(stack, values);
    });
    sorter_.finish_batch();
  }

  FoldedRows finish_rows() && {
    result_.list = std::move(sorter_).finish_list();
    return std::move(result_);
  }

 private:
  GraphInputOptions options_;
  RowSorter sorter_;
  FoldedRows result_;
};

}  // namespace

FoldedRows read_difffolded_rows(const std::string& before_path, const std::string& after_path,
                                bool strip_hex) {
  const std::vector paths{before_path, after_path};
  check_inputs(paths);
  Progress progress(paths);
  std::array<RowList, 2> lists;
  std::array<std::optional<std::string>, 2> warnings;
  parallel_for(paths.size(), [&](std::size_t index) {
    Input input = decode_input(open_file(paths[index], progress.get_byte_counter()));
    RowSorter sorter;
    const LineVisitor visitor{[](std::string_view) {},
                              [&](std::string_view stack, ValuePair values) {
                                values[index == 0 ? Side::kAfter : Side::kBefore] = 0;
                                if (!strip_hex || !stack.contains("0x"))
                                  return sorter.add_row(stack, values);
                                sorter.add_row_copy(mask_hex_numbers(stack), values);
                              },
                              [&] { sorter.finish_batch(); }};
    warnings[index] = parse_rows(input, false, visitor);
    lists[index] = std::move(sorter).finish_list();
  });
  FoldedRows result{merge_row_lists(lists), true};
  for (const std::optional<std::string>& warning : warnings) {
    if (warning) result.warnings.push_back(*warning);
  }
  return result;
}

FoldedRows read_flamegraph_rows(const std::vector<std::string>& paths,
                                const GraphInputOptions& options) {
  check_inputs(paths);
  Progress progress(paths);
  GraphInputReader reader(options);
  for (const std::string& path : paths)
    reader.read_file(decode_input(open_file(path, progress.get_byte_counter())));
  return std::move(reader).finish_rows();
}

}  // namespace flamediff
