#pragma once

#include <string>
#include <string_view>

#include "flamediff/match/rules/rule.h"

namespace flamediff {

/// Builds a copy of a text with some of its ranges replaced, from left to right.
class TextEditor {
 public:
  explicit TextEditor(std::string_view text) : text_(text) {}

  /// Ignores a range that overlaps the previous one.
  void replace_range(std::size_t offset, std::size_t size, std::string_view replacement) {
    if (offset < copied_size_) return;
    output_.append(text_.substr(copied_size_, offset - copied_size_)).append(replacement);
    copied_size_ = offset + size;
  }

  void replace_token(const Token& token, std::string_view replacement) {
    replace_range(token.prefix.size(), token.text.size(), replacement);
  }

  [[nodiscard]] bool has_edits() const { return copied_size_ != 0; }
  [[nodiscard]] std::string build_text() const {
    return output_ + std::string(text_.substr(copied_size_));
  }

 private:
  std::string_view text_;
  std::string output_;
  std::size_t copied_size_ = 0;
};

/// At least `min_size` hexadecimal digits, with a decimal one so that no word qualifies.
[[nodiscard]] constexpr bool is_hex_number(std::string_view text, std::size_t min_size) {
  return text.size() >= min_size && std::ranges::all_of(text, is_hex_digit) &&
         std::ranges::any_of(text, is_digit);
}

constexpr std::string_view kUuidLayout = "00000000-0000-0000-0000-000000000000";

[[nodiscard]] constexpr bool starts_with_uuid(std::string_view text) {
  return std::ranges::starts_with(text, kUuidLayout, [](char c, char expected) {
    return expected == '-' ? c == '-' || c == '_' : is_hex_digit(c);
  });
}

}  // namespace flamediff
