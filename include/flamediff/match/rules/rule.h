#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "flamediff/base/scan.h"
#include "flamediff/profile/frame.h"

// The built-in name rules are scanners, not regular expressions: compiling and running those would
// take longer than the rest of a small diff.

namespace flamediff {

/// Which punctuation characters a text contains, and whether it contains a digit.
class CharacterSet {
 public:
  /// Any digit in `text` represents all ten.
  constexpr explicit CharacterSet(std::string_view text) {
#pragma GCC unroll 4
    for (const char c : text) bits_ |= kBitByCharacter[static_cast<unsigned char>(c)];
  }

  [[nodiscard]] constexpr bool contains_all(CharacterSet other) const {
    return (bits_ & other.bits_) == other.bits_;
  }

  [[nodiscard]] constexpr bool contains_any(CharacterSet other) const {
    return (bits_ & other.bits_) != 0;
  }

 private:
  static constexpr auto kBitByCharacter = [] {
    std::array<std::uint32_t, 256> bits{};
    for (unsigned char digit = '0'; digit <= '9'; ++digit) bits[digit] = 1;
    std::uint32_t bit = 1;
    for (const char c : std::string_view(" #$'(+-./:<=@[_{")) {
      bits[static_cast<unsigned char>(c)] = bit <<= 1;
    }
    return bits;
  }();

  std::uint32_t bits_ = 0;
};

/// What the whole profile shows about the syntax of its frames.
struct FrameDialect {
  bool is_austin = false;
  bool has_line_suffixes = false;  ///< Most frames end in `:LINE`.
};

/// The frame that the rules edit. Until a rule finds a location in its text, `name` equals `text`.
struct RuleContext {
  Frame& frame;
  StringArena& strings;
  FrameDialect dialect;
  CharacterSet characters;  ///< Of the original text.
  /// Identifies the removed parts of the name that distinguish functions within a build.
  std::uint64_t token_hash = 0;
  std::uint32_t sampled_line = 0;

  [[nodiscard]] std::string_view concatenate(std::initializer_list<std::string_view> parts) const;
  void set_name(std::string_view name) const { frame = replace_name(frame, name, strings); }
  /// Profilers that write a column give the definition's position, not the sampled one.
  void set_sampled_position(Position position) {
    if (position.column == 0) sampled_line = static_cast<std::uint32_t>(position.line);
  }
};

enum class RuleResult : bool { kContinue, kStop };

struct Rule {
  consteval Rule(std::string_view characters, RuleResult (*function)(RuleContext&))
      : required_characters(characters), apply(function) {}

  CharacterSet required_characters;  ///< Without all of these in the text, the rule is skipped.
  RuleResult (*apply)(RuleContext&);
};

/// Applies `rules` in order until one returns kStop.
[[gnu::always_inline]] inline RuleResult apply_rules(std::span<const Rule> rules,
                                                     RuleContext& context) {
#pragma GCC unroll 16
  for (const Rule& rule : rules) {
    if (context.characters.contains_all(rule.required_characters) &&
        rule.apply(context) == RuleResult::kStop) {
      return RuleResult::kStop;
    }
  }
  return RuleResult::kContinue;
}

[[nodiscard]] constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
[[nodiscard]] constexpr bool is_uppercase(char c) { return c >= 'A' && c <= 'Z'; }

constexpr bool take_any_prefix(std::string_view& text,
                               std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return take_prefix(text, prefix); });
}

constexpr bool take_any_suffix(std::string_view& text,
                               std::initializer_list<std::string_view> suffixes) {
  return std::ranges::any_of(suffixes, [&](auto suffix) { return take_suffix(text, suffix); });
}

[[nodiscard]] constexpr bool ends_with_any(std::string_view text,
                                           std::initializer_list<std::string_view> suffixes) {
  return take_any_suffix(text, suffixes);
}

/// A faster `ends_with_any` for the tests that nearly every frame fails.
class SuffixSet {
 public:
  consteval SuffixSet(std::initializer_list<std::string_view> suffixes) {
    for (std::size_t index = 0; const std::string_view suffix : suffixes) {
      masks_by_last_byte_[static_cast<unsigned char>(suffix.back())] |= 1U << index;
      suffixes_.at(index++) = suffix;
    }
  }

  [[nodiscard]] constexpr bool matches_end(std::string_view text) const {
    if (text.empty()) return false;
    for (std::uint32_t mask = masks_by_last_byte_[static_cast<unsigned char>(text.back())];
         mask != 0; mask &= mask - 1) {
      const std::string_view suffix = suffixes_[static_cast<std::size_t>(std::countr_zero(mask))];
      if (text.size() >= suffix.size() && text[text.size() - suffix.size()] == suffix[0] &&
          text.ends_with(suffix)) {
        return true;
      }
    }
    return false;
  }

 private:
  std::array<std::string_view, 32> suffixes_;
  std::array<std::uint32_t, 256> masks_by_last_byte_{};
};

/// Takes a final `separator` and digits, and returns the digits. Takes nothing if either is
/// missing.
template <auto IsDigit = is_digit>
constexpr std::string_view take_number_suffix(std::string_view& text, std::string_view separator) {
  std::string_view rest = text;
  const std::string_view digits = take_trailing(rest, IsDigit);
  if (digits.empty() || !take_suffix(rest, separator)) return {};
  text = rest;
  return digits;
}

/// Takes a leading `123` or `0x7f`.
std::optional<std::uint64_t> take_numeric_id(std::string_view& text);

/// A maximal run of characters of one class, with the text on either side of it.
struct Token {
  std::string_view prefix;
  std::string_view text;
  std::string_view suffix;
};

/// Calls `visit(token)` for each run of `IsTokenCharacter` in `text`.
template <auto IsTokenCharacter, typename Visit>
void for_each_token(std::string_view text, Visit visit) {
  for (std::string_view rest = text;;) {
    take_leading(rest, [](char c) { return !IsTokenCharacter(c); });
    if (rest.empty()) return;
    const std::string_view prefix = text.substr(0, text.size() - rest.size());
    const std::string_view token = take_leading(rest, IsTokenCharacter);
    visit(Token{prefix, token, rest});
  }
}

}  // namespace flamediff
