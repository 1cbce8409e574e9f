#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// Small steps for taking text apart. A `take_` function removes what it returns from `text`.

namespace flamediff {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
[[nodiscard]] constexpr bool is_hex_digit(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}
[[nodiscard]] constexpr bool is_word_char(char c) {
  return is_letter(c) || is_digit(c) || c == '_';
}
[[nodiscard]] constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
[[nodiscard]] constexpr bool is_not_blank(char c) { return !is_blank(c); }

/// Written without an early exit, so that it compiles to vector instructions.
template <typename Test>
[[nodiscard]] constexpr bool all_bytes_match(std::string_view text, Test test) {
  unsigned char failed = 0;
  for (const char c : text) failed |= static_cast<unsigned char>(!test(c));
  return failed == 0;
}

constexpr bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

template <typename Test>
constexpr std::string_view take_leading(std::string_view& text, Test test) {
  std::size_t size = 0;
  while (size < text.size() && test(text[size])) ++size;
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

template <typename Test>
constexpr std::string_view take_trailing(std::string_view& text, Test test) {
  std::size_t start = text.size();
  while (start > 0 && test(text[start - 1])) --start;
  const std::string_view taken = text.substr(start);
  text.remove_suffix(taken.size());
  return taken;
}

/// Takes the text up to `separator`, or all of it. The separator is dropped.
constexpr std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(taken.size() + (taken.size() < text.size() ? 1 : 0));
  return taken;
}

constexpr std::string_view take_first_word(std::string_view& text) {
  take_leading(text, is_blank);
  return take_leading(text, is_not_blank);
}

constexpr std::string_view take_last_word(std::string_view& text) {
  take_trailing(text, is_blank);
  return take_trailing(text, is_not_blank);
}

[[nodiscard]] constexpr std::string_view trim(std::string_view text) {
  take_leading(text, is_blank);
  take_trailing(text, is_blank);
  return text;
}

[[nodiscard]] constexpr bool is_digits(std::string_view text) {
  return !take_leading(text, is_digit).empty() && text.empty();
}

[[nodiscard]] constexpr std::string_view get_base_name(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

/// Takes a final ` (...)`, whose own parentheses must balance, and returns what it holds.
std::optional<std::string_view> take_parenthesized_suffix(std::string_view& text);

/// The finite decimal number that is the whole of `text`, such as `-1.5e3`.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// The value of `digits`, or 0 if it has none or is too large.
[[nodiscard]] std::uint64_t parse_digits(std::string_view digits, int base = 10);

}  // namespace flamediff
