#include "flamediff/view/short_name.h"

#include <algorithm>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"

namespace flamediff {
namespace {

/// Joins the two names of a renamed function.
constexpr std::string_view kRenameArrow = " → ";

/// `f<int>(char)` becomes `f<…>(…)`. Brackets that follow no word, as in `<module>` or Go's
/// `(*Client)`, are part of the name.
std::string elide_arguments(std::string_view name) {
  std::string result;
  int depth = 0;
  char previous = ' ';
  for (const char c : name) {
    const bool is_opening_bracket = c == '<' || c == '(';
    if (depth > 0) {
      if (is_opening_bracket) ++depth;
      if ((c == ')' || (c == '>' && previous != '-')) && --depth == 0) {
        result.append(previous == '(' && result.ends_with('(') ? "" : "…") += c;
      }
    } else {
      if (is_opening_bracket && (is_word_char(previous) || previous == '>') &&
          !result.ends_with("operator"))
        depth = 1;
      result += c;
    }
    previous = c;
  }
  // Some tools truncate a name inside its arguments.
  return depth == 0 ? result : result + "…";
}

/// The offsets of the components of a qualified name such as `a/b/C.d` or `a::b::c`, outside
/// brackets. A name with spaces is prose, unless it is a C++ or Rust path.
std::vector<std::size_t> find_component_offsets(std::string_view name) {
  const bool is_scoped = name.contains("::");
  const bool has_space = name.contains(' ');
  std::vector<std::size_t> offsets;
  if (!is_scoped && (has_space || name.starts_with('[') || name.starts_with('<'))) return offsets;
  int depth = 0;
  for (std::size_t i = 0; i + 1 < name.size(); ++i) {
    if (is_word_char(name[i])) continue;
    if (std::string_view("<([").contains(name[i])) ++depth;
    if (std::string_view(">)]").contains(name[i]) && depth > 0) --depth;
    if (i == 0 || depth > 0) continue;
    const bool is_separator = (name[i] == ':' && name[i - 1] == ':') ||
                              ((name[i] == '/' || name[i] == '.') && !has_space);
    if (is_separator && !std::string_view("./:").contains(name[i + 1]) && !is_digit(name[i + 1]))
      offsets.push_back(i + 1);
  }
  return offsets;
}

}  // namespace

std::string_view get_display_name(const Frame& frame) {
  const bool is_anonymous =
      frame.name == "<module>" || frame.name == "(anonymous)" || frame.name == "<lambda>";
  return is_anonymous ? frame.text : frame.name;
}

std::vector<std::string> list_short_names(std::string_view name) {
  constexpr std::size_t kMaxLabelColumns = 400;
  std::vector<std::string> short_names;
  const auto add_name = [&](std::string_view form) {
    std::string text = format_single_line(form, kMaxLabelColumns);
    if (short_names.empty() || text.size() < short_names.back().size())
      short_names.push_back(std::move(text));
  };
  add_name(name);
  if (std::ranges::all_of(name, is_word_char)) return short_names;
  if (const std::size_t arrow = name.find(kRenameArrow); arrow != std::string_view::npos) {
    const std::string new_name =
        list_short_names(name.substr(name.rfind(kRenameArrow) + kRenameArrow.size())).back();
    add_name(list_short_names(name.substr(0, arrow)).back().append(kRenameArrow).append(new_name));
    add_name(new_name);
    return short_names;
  }
  const std::string elided = elide_arguments(name);
  add_name(elided);
  if (std::string_view rest = elided; take_prefix(rest, "(anonymous) ")) add_name(rest);
  if (elided.ends_with(":<module>")) return short_names;
  const std::vector<std::size_t> offsets = find_component_offsets(elided);
  if (offsets.size() > 1) add_name(std::string_view(elided).substr(offsets[offsets.size() - 2]));
  if (!offsets.empty()) add_name(std::string_view(elided).substr(offsets.back()));
  return short_names;
}

std::string fit_name(const std::vector<std::string>& short_names, std::size_t max_columns) {
  for (const std::string& form : short_names) {
    if (count_columns(form) <= max_columns) return form;
  }
  return truncate_to_columns(short_names.back(), max_columns);
}

}  // namespace flamediff
