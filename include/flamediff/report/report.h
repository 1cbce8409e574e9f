#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "flamediff/base/sink.h"
#include "flamediff/io/json_writer.h"
#include "flamediff/view/category.h"
#include "flamediff/view/comparison_view.h"

namespace flamediff {

struct ReportOptions {
  std::string title;
  std::string subtitle;
  std::size_t top = 20;       ///< Rows in a table.
  bool is_top_given = false;  ///< Tables then fill their rows with functions within noise too.
  std::string report_url;     ///< Where the graph is published.
  std::vector<CategoryRule> categories;
  bool use_color = false;  ///< For text on a terminal.
};

/// The headline and the causes, in about a screen.
void write_text(const ComparisonView& view, const ReportOptions& options, Sink& sink);

/// Never longer than a comment on GitHub may be.
void write_markdown(const ComparisonView& view, const ReportOptions& options, Sink& sink);

/// As docs/report.schema.json describes.
void write_json(const ComparisonView& view, const ReportOptions& options, Sink& sink);

/// The members of `write_json`'s object, for a report that is part of a larger document.
void write_report_members(JsonWriter& json, const ComparisonView& view,
                          const ReportOptions& options);

}  // namespace flamediff
