#include "flamediff/formats/perf/perf_call_graph.h"

#include <algorithm>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/formats/perf/perf_table.h"

namespace flamediff {
namespace {

/// The largest error of a percentage with two decimals.
constexpr double kLabelRoundingError = 0.00501;
constexpr std::string_view kInlinedSuffix = " (inlined)";

}  // namespace

std::uint32_t PerfCallGraphs::append_node(std::uint32_t parent, std::string_view name,
                                          std::optional<double> label) {
  nodes_[parent].child_label_sum += label.value_or(0);
  ++nodes_[parent].child_count;
  nodes_.push_back({parent, names_.intern(trim(name)), label});
  return static_cast<std::uint32_t>(nodes_.size() - 1);
}

void PerfCallGraphs::begin_row(std::string_view symbol, double percent) {
  rows_.push_back(static_cast<std::uint32_t>(nodes_.size()));
  nodes_.push_back({rows_.back(), names_.intern(symbol), percent, 1});
  open_branches_.clear();
  flat_label_.reset();
}

std::optional<double> PerfCallGraphs::parse_label(std::string_view text) {
  const bool is_percent = take_suffix(text, "%");
  if (text.empty() || !is_digit(text[0])) return std::nullopt;
  const std::optional<double> label =
      text.contains(',') ? parse_number(replace_all(text, ",", ".")) : parse_number(text);
  if (label) has_percent_labels_ = is_percent;
  return label;
}

/// `--12.50%--name`, or `---name` for the only branch of a row.
bool PerfCallGraphs::parse_branch(std::string_view text, std::size_t column) {
  std::optional<double> label;
  if (!take_prefix(text, "---")) {
    take_prefix(text, "--");
    label = parse_label(take_until(text, '-'));
    if (!label || !take_prefix(text, "-")) return false;
  }
  while (!open_branches_.empty() && open_branches_.back().column >= column) {
    open_branches_.pop_back();
  }
  constexpr std::size_t kMinIndentation = 4;
  if (column < (open_branches_.empty() ? 0 : open_branches_.back().column) + kMinIndentation) {
    has_lost_indentation_ = true;
  }
  if (text == "[...]") return true;  // The remainder, in the fractal layout.
  const std::uint32_t parent =
      open_branches_.empty() ? rows_.back() : open_branches_.back().last_node;
  open_branches_.push_back({column, append_node(parent, text, label)});
  return true;
}

/// `12.50% a;b;c` in the folded layout, or the lone `12.50%` that starts a flat chain.
bool PerfCallGraphs::parse_chain(std::string_view text) {
  std::optional<double> label = parse_label(take_first_word(text));
  if (!label) return false;
  open_branches_.clear();
  if (text.empty()) flat_label_ = label;
  for (std::uint32_t node = rows_.back(); !text.empty();) {
    node = append_node(node, take_until(text, ';'), std::exchange(label, std::nullopt));
  }
  return true;
}

bool PerfCallGraphs::parse_line(std::string_view line) {
  if (rows_.empty()) return false;
  const std::string_view margin = take_leading(line, [](char c) { return c == ' ' || c == '|'; });
  line = trim(line);
  if (line.empty()) {
    if (!margin.contains('|')) open_branches_.clear();
    return true;
  }
  if (line.starts_with("--")) return parse_branch(line, margin.size());
  if (is_digit(line[0]) && find_symbol_mark(line) != std::string_view::npos) return false;
  constexpr std::size_t kMinFrameColumn = 12;
  if (margin.size() < kMinFrameColumn || (open_branches_.empty() && !flat_label_)) {
    return (margin.empty() || !line.contains(' ')) && parse_chain(line);
  }
  if (open_branches_.empty()) open_branches_.push_back({0, rows_.back()});
  std::uint32_t& last_node = open_branches_.back().last_node;
  last_node = append_node(last_node, line, std::exchange(flat_label_, std::nullopt));
  return true;
}

std::uint32_t PerfCallGraphs::get_row_end(std::size_t row_index) const {
  return row_index + 1 < rows_.size() ? rows_[row_index + 1]
                                      : static_cast<std::uint32_t>(nodes_.size());
}

bool PerfCallGraphs::is_row_symbol(std::uint32_t node, std::uint32_t row) const {
  // An unresolved row has an offset in its module, and its chains have the address.
  return nodes_[node].name == nodes_[row].name || (names_[nodes_[node].name].starts_with("0x") &&
                                                   names_[nodes_[row].name].starts_with("0x"));
}

/// The end of the chains that holds the row's symbol is the leaf.
bool PerfCallGraphs::infer_order() {
  std::size_t first_count = 0;
  std::size_t last_count = 0;
  std::size_t first_match_count = 0;
  std::size_t last_match_count = 0;
  std::uint32_t row = 0;
  for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
    const Node& node = nodes_[index];
    if (node.parent == index) row = index;
    if (index == row || names_[node.name].ends_with(kInlinedSuffix)) continue;
    const std::size_t match_count = is_row_symbol(index, row) ? 1 : 0;
    if (node.parent == row) {
      ++first_count;
      first_match_count += match_count;
    }
    if (node.child_count == 0) {
      ++last_count;
      last_match_count += match_count;
    }
  }
  is_leaf_first_ = first_match_count * last_count >= last_match_count * first_count;
  return is_leaf_first_ ? 2 * first_match_count > first_count : 2 * last_match_count > last_count;
}

/// In the fractal layout percentages are of the parent, so children can sum to more than it.
bool PerfCallGraphs::has_relative_labels() const {
  std::vector<double> labels(nodes_.size());
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const Node& node = nodes_[index];
    labels[index] = node.label.value_or(labels[node.parent]);
    if (node.child_label_sum > labels[index] + kLabelRoundingError * (node.child_count + 1)) {
      return true;
    }
  }
  return false;
}

/// The cost of 1 in a label that is a period or a sample count: the median over the rows.
double PerfCallGraphs::infer_label_weight(std::span<const double> row_values) const {
  std::vector<double> weights;
  for (std::size_t row_index = 0; row_index < rows_.size(); ++row_index) {
    std::uint32_t fork = rows_[row_index];
    while (nodes_[fork].child_count > 0 && nodes_[fork].child_label_sum == 0) ++fork;
    const double label_sum = nodes_[fork].child_label_sum;
    if (label_sum > 0) weights.push_back(row_values[row_index] / label_sum);
  }
  if (weights.empty()) return 1;
  std::ranges::sort(weights);
  return weights[(weights.size() - 1) / 2];
}

void PerfCallGraphs::assign_fractions(std::span<const double> row_values) {
  // Sample counts convert to cost only roughly, since periods vary.
  constexpr double kCountTolerance = 0.1;
  constexpr double kMaxPeriodWeight = 1.5;
  const bool is_relative = has_percent_labels_ && has_relative_labels();
  const double weight = has_percent_labels_ ? 1 : infer_label_weight(row_values);
  const bool has_count_labels = weight > kMaxPeriodWeight;
  std::vector<double> totals(nodes_.size());  // Of each node, in the unit of its children's labels.
  for (std::size_t row_index = 0; row_index < rows_.size(); ++row_index) {
    const std::uint32_t row = rows_[row_index];
    const double row_total = has_percent_labels_
                                 ? nodes_[row].label.value_or(0)
                                 : row_values[row_index] / (has_count_labels ? weight : 1);
    for (std::uint32_t index = row; index < get_row_end(row_index); ++index) {
      Node& node = nodes_[index];
      double total = row_total;
      if (index != row) {
        const double parent_total = totals[node.parent];
        total = node.label.value_or(parent_total);
        node.fraction = nodes_[node.parent].fraction *
                        (node.label && parent_total > 0 ? total / parent_total : 1);
      }
      if (is_relative) total = 100;
      double tolerance = kLabelRoundingError * (node.child_count + 1);
      if (!has_percent_labels_) {
        const bool is_estimate = total == row_total;
        tolerance = is_estimate ? total * (has_count_labels ? kCountTolerance : 0.001) : 0;
      }
      const bool is_covered = node.child_label_sum > 0 && node.child_label_sum >= total - tolerance;
      totals[index] = is_covered ? node.child_label_sum : total;
    }
  }
}

bool PerfCallGraphs::resolve_layout(std::span<const double> row_values) {
  if (has_lost_indentation_ || !infer_order()) return false;
  assign_fractions(row_values);
  return true;
}

void PerfCallGraphs::visit_chains(std::size_t row_index, const VisitChain& visit_chain) const {
  constexpr double kMinFraction = 1e-9;
  const std::uint32_t row = rows_[row_index];
  std::vector<double> self_fractions(get_row_end(row_index) - row);
  for (std::uint32_t index = row; index < get_row_end(row_index); ++index) {
    self_fractions[index - row] = nodes_[index].fraction;
    if (index != row) self_fractions[nodes_[index].parent - row] -= nodes_[index].fraction;
  }
  std::vector<std::uint32_t> chain;  // Outermost first.
  std::vector<std::string_view> callers;
  for (std::uint32_t end = row; end < get_row_end(row_index); ++end) {
    if (self_fractions[end - row] < kMinFraction) continue;
    chain.clear();
    for (std::uint32_t node = end; node != row; node = nodes_[node].parent) chain.push_back(node);
    if (!is_leaf_first_) std::ranges::reverse(chain);
    // The row's symbol includes what was inlined into it.
    while (!chain.empty() && names_[nodes_[chain.back()].name].ends_with(kInlinedSuffix)) {
      chain.pop_back();
    }
    const bool ends_in_symbol = !chain.empty() && is_row_symbol(chain.back(), row);
    if (ends_in_symbol) chain.pop_back();
    callers.clear();
    if (end == row || (is_leaf_first_ && nodes_[end].child_count > 0)) {
      callers.push_back(kOmittedCallers);
    }
    for (const std::uint32_t node : chain) {
      take_suffix(callers.emplace_back(names_[nodes_[node].name]), kInlinedSuffix);
    }
    if (!is_leaf_first_ && end != row && !ends_in_symbol) callers.push_back(kOmittedCallers);
    visit_chain(callers, self_fractions[end - row]);
  }
}

}  // namespace flamediff
