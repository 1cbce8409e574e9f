#include "flamediff/base/text.h"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <utility>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

constexpr auto kIsPlain = [](char c) { return c >= ' ' && c <= '~'; };

constexpr auto kIsUnprintable = [](char32_t c) {
  if (c >= ' ' && c <= '~') return false;
  const bool is_control = (c < ' ' && c != '\t') || (c >= 0x7F && c <= 0x9F);
  const bool breaks_or_reorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
  return is_control || breaks_or_reorders || c == 0xFFFE || c == 0xFFFF;
};

/// Copies UTF-8 text, with `escape(character)` in place of each character that needs it.
template <typename NeedsEscape, typename Escape>
std::string escape_characters(std::string_view text, NeedsEscape needs_escape, Escape escape) {
  std::string result;
  result.reserve(text.size());
  const char* unchanged = text.begin();
  for (const char* at = unchanged; at != text.end();) {
    const char* const start = at;
    const char32_t character = kIsPlain(*at) ? *at++ : utf8::unchecked::next(at);
    if (!needs_escape(character)) continue;
    result.append(std::exchange(unchanged, at), start).append(escape(character));
  }
  result.append(unchanged, text.end());
  return result;
}

/// East Asian scripts and emoji take two columns. The viewer's labels.js has the same ranges.
std::size_t get_column_width(char32_t c) {
  return (c >= 0x2E80 && c <= 0xD7FF) || (c >= 0xF900 && c <= 0xFF60) || c >= 0x1F000 ? 2 : 1;
}

}  // namespace

std::string escape_invalid_utf8(std::string_view bytes) {
  std::string result;
  while (true) {
    const char* const invalid =
        utf8::find_invalid(std::ranges::find_if_not(bytes, kIsPlain), bytes.end());
    result.append(bytes.begin(), invalid);
    if (invalid == bytes.end()) return result;
    result += fmt::format("\\x{:02X}", static_cast<unsigned char>(*invalid));
    bytes = {invalid + 1, bytes.end()};
  }
}

std::string make_printable(std::string_view bytes) {
  if (all_bytes_match(bytes, kIsPlain)) return std::string(bytes);
  return escape_characters(escape_invalid_utf8(bytes), kIsUnprintable, [](std::uint32_t c) {
    return c < 0x80 ? fmt::format("\\x{:02X}", c) : fmt::format("\\u{:04X}", c);
  });
}

std::string format_single_line(std::string_view bytes, std::size_t max_columns) {
  constexpr std::size_t kMaxBytesPerColumn = 4;
  if (bytes.size() <= max_columns && all_bytes_match(bytes, kIsPlain)) return std::string(bytes);
  std::string text = make_printable(bytes.substr(0, (max_columns + 2) * kMaxBytesPerColumn));
  std::ranges::replace(text, '\t', ' ');
  return truncate_to_columns(text, max_columns);
}

std::string quote_json(std::string_view bytes) {
  const auto needs_escape = [](char32_t c) { return kIsUnprintable(c) || c == '<' || c == '>'; };
  const bool is_plain =
      all_bytes_match(bytes, [](char c) { return kIsPlain(c) && c != '"' && c != '\\'; });
  std::string quoted;
  if (is_plain) {
    quoted.reserve(bytes.size() + 2);
    quoted.append(1, '"').append(bytes) += '"';
    if (all_bytes_match(bytes, [](char c) { return c != '<' && c != '>'; })) return quoted;
  } else {
    quoted = boost::json::serialize(boost::json::string_view(escape_invalid_utf8(bytes)));
  }
  return escape_characters(quoted, needs_escape, [](std::uint32_t c) -> std::string {
    if (c == '<' || c == '>') return c == '<' ? "\\u003c" : "\\u003e";
    return fmt::format("\\u{:04x}", c);
  });
}

std::size_t count_columns(std::string_view text) {
  if (all_bytes_match(text, kIsPlain)) return text.size();
  std::size_t width = 0;
  for (const char* at = text.begin(); at != text.end();) {
    width += get_column_width(utf8::unchecked::next(at));
  }
  return width;
}

std::string truncate_to_columns(std::string_view text, std::size_t max_columns) {
  if (count_columns(text) <= max_columns) return std::string(text);
  const char* end = text.begin();
  std::size_t width = 1;
  for (const char* at = end;
       (width += get_column_width(utf8::unchecked::next(at))) <= max_columns;) {
    end = at;
  }
  return std::string(text.begin(), end) + "…";
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

}  // namespace flamediff
