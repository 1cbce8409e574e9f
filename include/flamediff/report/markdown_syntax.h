#pragma once

#include <string>
#include <string_view>
#include <vector>

// GitHub's Markdown, written so that users' text stays text.

namespace flamediff::markdown {

/// A code span, in which nothing is markup and nobody is mentioned. `text` must be one line.
[[nodiscard]] std::string format_code(std::string_view text);

/// Running text with its markup escaped. Words that GitHub would link become code.
[[nodiscard]] std::string escape_text(std::string_view text);

/// `markup` as a link to `url`, which has been through `sanitize_http_url`, or as it is if there is
/// none.
[[nodiscard]] std::string format_link(const std::string& markup, std::string_view url);

struct Column {
  std::string heading;
  bool is_number = false;
};

using Row = std::vector<std::string>;

[[nodiscard]] std::string format_table(const std::vector<Column>& columns,
                                       const std::vector<Row>& rows);

/// A visible heading over a collapsed body.
[[nodiscard]] std::string format_collapsed_section(int level, std::string_view heading,
                                                   std::string_view summary, std::string_view body);

}  // namespace flamediff::markdown
