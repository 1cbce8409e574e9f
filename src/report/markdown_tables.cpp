#include "flamediff/report/markdown_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "flamediff/base/text.h"
#include "flamediff/view/short_name.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

using markdown::Column;
using markdown::Row;

/// A category gets tables of its own from this share of either side.
constexpr double kMinCategoryShare = 0.01;

std::string format_shares(const ComparisonView& view, ValuePair amounts) {
  const std::string before = format_share(amounts.before, view.total.before);
  const std::string after = format_share(amounts.after, view.total.after);
  return replace_all(before == after ? after : before + " → " + after, "<", "&lt;");
}

std::vector<Column> list_figure_columns(const ComparisonView& view) {
  return {{"Change", true},
          {"Delta", true},
          {"%", true},
          {format_amount_heading(view.get_unit()), true}};
}

Row format_figure_cells(const ComparisonView& view, ValuePair amounts) {
  return {format_view_change(view, amounts), format_delta(amounts.delta(), view.get_unit()),
          format_shares(view, amounts), format_view_pair(view, amounts)};
}

template <typename Rank>
void sort_functions(std::vector<FrameId>& functions, const ComparisonView& view, Rank rank) {
  std::vector<std::tuple<decltype(rank(0)), std::string_view, FrameId>> keyed;
  keyed.reserve(functions.size());
  for (const FrameId id : functions) keyed.emplace_back(rank(id), view.frame(id).text, id);
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, functions.begin(),
                         [](const auto& key) { return std::get<2>(key); });
}

}  // namespace

Row format_function_cells(const ComparisonView& view, FrameId function, std::size_t name_columns) {
  constexpr std::size_t kLocationColumns = 120;
  const Frame& frame = view.frame(function);
  const std::string_view location = frame.location.empty() ? "<unknown>" : frame.location;
  return {
      markdown::format_code(fit_name(list_short_names(frame.name), name_columns)),
      markdown::format_link(markdown::format_code(format_single_line(location, kLocationColumns)),
                            view.options.source_url.format_url(frame, 0))};
}

std::string format_amount_heading(const Unit& unit) {
  if (unit.dimension == Dimension::kTime) return "Time";
  if (unit.dimension == Dimension::kBytes) return "Size";
  std::string heading = unit.name.empty() ? "count" : unit.name;
  if (heading[0] >= 'a' && heading[0] <= 'z')
    heading[0] = static_cast<char>(heading[0] - 'a' + 'A');
  return markdown::escape_text(heading);
}

std::string format_top_functions(const ComparisonView& view, Scope scope, std::size_t max_rows) {
  const auto get_amount = [&](FrameId id) { return view.functions[id][scope].amounts.after; };
  std::vector<FrameId> functions;
  for (FrameId id = 0; id < view.functions.size(); ++id) {
    if (get_amount(id) > 0) functions.push_back(id);
  }
  sort_functions(functions, view, [&](FrameId id) { return -static_cast<float>(get_amount(id)); });
  functions.resize(std::min(functions.size(), max_rows));
  std::vector<Row> rows;
  for (const FrameId id : functions) {
    const Row names = format_function_cells(view, id);
    rows.push_back({view.frame(id).location.empty() ? names[0] : names[0] + " " + names[1],
                    format_amount(get_amount(id), view.get_unit()),
                    replace_all(format_share(get_amount(id), view.total.after), "<", "&lt;")});
  }
  return markdown::format_table({{"Name"}, {"Count", true}, {"Ratio", true}}, rows);
}

MarkdownTables::MarkdownTables(const ComparisonView& view, const ReportOptions& options)
    : view_(&view), lists_noise_(options.is_top_given) {
  sum_categories(options);
  for (const Scope scope : {Scope::kSelf, Scope::kTotal}) {
    for (const Verdict direction : {Verdict::kRegression, Verdict::kImprovement}) {
      if (view.stacks.has_two_sides()) rankings_.push_back(rank_functions(scope, direction));
    }
  }
}

void MarkdownTables::sum_categories(const ReportOptions& options) {
  std::map<std::string_view, ValuePair> sums;
  for (FrameId id = 0; id < view_->functions.size(); ++id) {
    category_by_function_.push_back(get_category(view_->frame(id), options.categories));
    const ValuePair self = view_->functions[id].self.amounts;
    if (self.sum() > 0) sums[category_by_function_.back()] += self;
  }
  for (const auto& [name, self] : sums) categories_.push_back({name, self});
  std::ranges::stable_sort(categories_, std::greater(),
                           [](const Category& c) { return static_cast<float>(c.self.sum()); });
}

MarkdownTables::Ranking MarkdownTables::rank_functions(Scope scope, Verdict direction) const {
  Ranking ranking{scope, direction, {}};
  const auto get_change = [&](FrameId id) -> const Change& { return view_->functions[id][scope]; };
  for (FrameId id = 0; id < view_->functions.size(); ++id) {
    const Change& change = get_change(id);
    const std::optional<double> elide = view_->options.elide_percent;
    const bool is_elided =
        elide && (change.verdict == Verdict::kNoise ||
                  100 * std::abs(change.amounts.delta()) < *elide * change.amounts.before);
    if (classify_change(change.amounts.delta()) == direction && !is_elided &&
        (lists_noise_ || change.verdict != Verdict::kNoise))
      ranking.functions.push_back(id);
  }
  sort_functions(ranking.functions, *view_, [&](FrameId id) {
    return std::pair(get_change(id).verdict == Verdict::kNoise,
                     -static_cast<float>(std::abs(get_change(id).amounts.delta())));
  });
  return ranking;
}

std::string MarkdownTables::format_category_table() const {
  const bool has_two_sides = view_->stacks.has_two_sides();
  std::vector<Column> columns{{"Count", true}, {"Ratio", true}};
  if (has_two_sides) columns = list_figure_columns(*view_);
  columns.insert(columns.begin(), {"Category"});
  std::vector<Row> rows;
  for (const Category& category : categories_) {
    const double after = category.self.after;
    Row& row =
        rows.emplace_back(Row{format_amount(after, view_->get_unit()),
                              replace_all(format_share(after, view_->total.after), "<", "&lt;")});
    if (has_two_sides) row = format_figure_cells(*view_, category.self);
    row.insert(row.begin(), markdown::escape_text(category.name));
  }
  return markdown::format_table(columns, rows);
}

std::string MarkdownTables::format_function_table(const Ranking& ranking, std::string_view category,
                                                  std::size_t max_rows) const {
  std::vector<Row> rows;
  for (const FrameId id : ranking.functions) {
    if (rows.size() == max_rows) break;
    if (!category.empty() && category_by_function_[id] != category) continue;
    const Change& change = view_->functions[id][ranking.scope];
    Row& row = rows.emplace_back(format_figure_cells(*view_, change.amounts));
    row[0] = change.verdict == Verdict::kNoise ? row[0] + " (noise)" : "**" + row[0] + "**";
    std::ranges::move(format_function_cells(*view_, id), std::back_inserter(row));
  }
  std::vector<Column> columns = list_figure_columns(*view_);
  columns.insert(columns.end(), {{"Function"}, {"Location"}});
  return rows.empty() ? "" : markdown::format_table(columns, rows);
}

std::string MarkdownTables::format_ranking_section(const Ranking& ranking, RowLimits limits) const {
  const std::string overall = format_function_table(ranking, {}, limits.overall);
  if (overall.empty()) return "";
  const bool grew = ranking.direction == Verdict::kRegression;
  std::string text = fmt::format("#### {}\n\n{}", grew ? "Regressions" : "Improvements", overall);
  for (const Category& category : categories_) {
    const bool is_large = category.self.before >= kMinCategoryShare * view_->total.before ||
                          category.self.after >= kMinCategoryShare * view_->total.after;
    const std::string rows = is_large && categories_.size() > 1
                                 ? format_function_table(ranking, category.name, limits.by_category)
                                 : "";
    if (!rows.empty()) {
      text += markdown::format_collapsed_section(
          5, markdown::escape_text(category.name),
          grew ? "Regressions in this category" : "Improvements in this category", rows);
    }
  }
  return text;
}

std::string MarkdownTables::render(RowLimits limits) const {
  std::string text = markdown::format_collapsed_section(
      3, "Categories", "What kinds of code the run is made of", format_category_table());
  if (!view_->stacks.has_two_sides()) {
    return text + markdown::format_collapsed_section(
                      3, "Total", "Functions with their callees",
                      format_top_functions(*view_, Scope::kTotal, limits.overall));
  }
  for (const Scope scope : {Scope::kSelf, Scope::kTotal}) {
    std::string body;
    for (const Ranking& ranking : rankings_) {
      if (ranking.scope == scope) body += format_ranking_section(ranking, limits);
    }
    if (body.empty()) continue;
    text += scope == Scope::kSelf
                ? markdown::format_collapsed_section(
                      3, "Self", "Changes in a function's own body, without its callees", body)
                : markdown::format_collapsed_section(3, "Total",
                                                     "Changes in a function and its callees", body);
  }
  return text;
}

}  // namespace flamediff
