#include "flamediff/report/markdown_syntax.h"

#include <fmt/format.h>

#include <algorithm>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"

namespace flamediff::markdown {

std::string format_code(std::string_view text) {
  if (text.empty()) return "` `";
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const char c : text) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  const std::string fence(longest + 1, '`');
  const bool needs_padding =
      std::string_view("` ").contains(text.front()) || std::string_view("` ").contains(text.back());
  return fmt::format("{0}{1}{2}{1}{0}", fence, needs_padding && !trim(text).empty() ? " " : "",
                     text);
}

std::string escape_text(std::string_view text) {
  constexpr std::size_t kMaxColumns = 1000;
  const std::string line = format_single_line(text, kMaxColumns);
  std::string result;
  for (std::string_view rest = trim(line); !rest.empty();) {
    const std::string_view word = take_until(rest, ' ');
    const bool would_link = word.contains('@') || word.contains('#') || word.contains("://") ||
                            word.contains("www.") || std::ranges::count(word, ':') > 1;
    // At the start of a line, `- x`, `1. x` and `---` are markup too.
    const bool starts_block = result.empty() &&
                              word.find_first_not_of("0123456789") == word.find_first_of("-+=.)") &&
                              !is_digit(word.back());
    if (would_link) {
      result += format_code(word);
    } else {
      for (const char c : word) {
        if (std::string_view("\\`*_[]<>&~$").contains(c) ||
            (starts_block && std::string_view("-+=.)").contains(c)))
          result += '\\';
        result += c;
      }
    }
    if (!rest.empty()) result += ' ';
  }
  return result;
}

std::string format_link(const std::string& markup, std::string_view url) {
  return url.empty() ? markup : fmt::format("[{}]({})", markup, replace_all(url, "&", "&amp;"));
}

std::string format_table(const std::vector<Column>& columns, const std::vector<Row>& rows) {
  std::string text;
  const auto add_cell = [&](std::string_view cell) {
    text.append("| ").append(replace_all(cell, "|", "\\|")) += ' ';
  };
  for (const Column& column : columns) add_cell(column.heading);
  text += "|\n";
  for (const Column& column : columns) add_cell(column.is_number ? "--:" : ":--");
  text += "|\n";
  for (const Row& row : rows) {
    std::ranges::for_each(row, add_cell);
    text += "|\n";
  }
  return text + "\n";
}

std::string format_collapsed_section(int level, std::string_view heading, std::string_view summary,
                                     std::string_view body) {
  return fmt::format("{} {}\n\n<details>\n<summary>{}</summary>\n\n{}</details>\n\n",
                     std::string(static_cast<std::size_t>(level), '#'), heading, summary, body);
}

}  // namespace flamediff::markdown
