#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "flamediff/profile/name_table.h"

namespace flamediff {

/// The call chains under the rows of one `perf report --no-children` table, in any of the layouts
/// graph, fractal, flat and folded. Neither their order nor the meaning of their values is
/// labelled, so both are inferred from all rows together.
class PerfCallGraphs {
 public:
  /// Marks callers that the report omits.
  static constexpr std::string_view kOmittedCallers{};

  /// Starts the next row, which has `percent` of the event count.
  void begin_row(std::string_view symbol, double percent);

  /// Returns false if `line` is not part of the last row's call graph.
  bool parse_line(std::string_view line);

  /// Infers the layout, given each row's cost. Returns whether the chains determine stacks.
  bool resolve_layout(std::span<const double> row_values);

  /// Is given the callers of a row's symbol, outermost first, and their fraction of its cost.
  using VisitChain = std::function<void(std::span<const std::string_view>, double)>;
  void visit_chains(std::size_t row_index, const VisitChain& visit_chain) const;

 private:
  /// A row, or a frame below one. A row's descendants follow it, parents first.
  struct Node {
    std::uint32_t parent;
    std::uint32_t name;
    std::optional<double> label;  ///< As printed. Without one, the node has its parent's cost.
    double fraction = 0;          ///< Of the row's cost.
    double child_label_sum = 0;
    std::uint32_t child_count = 0;
  };
  struct Branch {
    std::size_t column;
    std::uint32_t last_node;
  };

  std::uint32_t append_node(std::uint32_t parent, std::string_view name,
                            std::optional<double> label);
  std::optional<double> parse_label(std::string_view text);
  bool parse_branch(std::string_view text, std::size_t column);
  bool parse_chain(std::string_view text);
  [[nodiscard]] std::uint32_t get_row_end(std::size_t row_index) const;
  [[nodiscard]] bool is_row_symbol(std::uint32_t node, std::uint32_t row) const;
  bool infer_order();
  [[nodiscard]] bool has_relative_labels() const;
  [[nodiscard]] double infer_label_weight(std::span<const double> row_values) const;
  void assign_fractions(std::span<const double> row_values);

  NameTable names_;
  FlatArray<Node> nodes_;
  std::vector<std::uint32_t> rows_;  ///< Their indices in `nodes_`.
  std::vector<Branch> open_branches_;
  std::optional<double> flat_label_;  ///< Of the flat chain whose first frame comes next.
  bool has_percent_labels_ = true;
  bool has_lost_indentation_ = false;
  bool is_leaf_first_ = true;
};

}  // namespace flamediff
