#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "flamediff/report/markdown_syntax.h"
#include "flamediff/report/report.h"

namespace flamediff {

/// How many rows a table of all functions may have, and one of a category.
struct RowLimits {
  std::size_t overall;
  std::size_t by_category;
};

/// The collapsed part of a Markdown report: categories, and functions by self and total. Functions
/// are sorted once, so that trying shorter tables is cheap.
class MarkdownTables {
 public:
  MarkdownTables(const ComparisonView& view, const ReportOptions& options);

  [[nodiscard]] std::string render(RowLimits limits) const;

 private:
  struct Category {
    std::string_view name;
    ValuePair self;
  };

  /// The functions that moved one way in one scope, those beyond noise first.
  struct Ranking {
    Scope scope;
    Verdict direction;
    std::vector<FrameId> functions;
  };

  void sum_categories(const ReportOptions& options);
  [[nodiscard]] Ranking rank_functions(Scope scope, Verdict direction) const;
  [[nodiscard]] std::string format_category_table() const;
  [[nodiscard]] std::string format_function_table(const Ranking& ranking, std::string_view category,
                                                  std::size_t max_rows) const;
  [[nodiscard]] std::string format_ranking_section(const Ranking& ranking, RowLimits limits) const;

  const ComparisonView* view_;
  bool lists_noise_;
  std::vector<std::string_view> category_by_function_;  ///< By FrameId.
  std::vector<Category> categories_;                    ///< Largest first.
  std::vector<Ranking> rankings_;
};

/// A function's name, and its location, as cells.
[[nodiscard]] markdown::Row format_function_cells(const ComparisonView& view, FrameId function,
                                                  std::size_t name_columns = 100);

/// The heading of a column of amounts: `Samples`, `Time`.
[[nodiscard]] std::string format_amount_heading(const Unit& unit);

/// A single profile's functions with the most in `scope`: name, count and ratio.
[[nodiscard]] std::string format_top_functions(const ComparisonView& view, Scope scope,
                                               std::size_t max_rows);

}  // namespace flamediff
