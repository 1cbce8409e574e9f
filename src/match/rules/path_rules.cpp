#include "flamediff/match/rules/rules.h"
#include "flamediff/match/rules/tokens.h"

namespace flamediff {
namespace {

/// Bundlers end a file's stem with 8 characters of base 64 or base 32.
bool take_bundle_hash(std::string_view& stem) {
  constexpr std::size_t kHashSize = 8;
  if (stem.size() <= kHashSize) return false;
  const std::string_view hash = stem.substr(stem.size() - kHashSize);
  const std::string_view head = stem.substr(0, stem.size() - kHashSize);
  const bool is_hash =
      ends_with_any(head, {"-", "."}) &&
      all_bytes_match(hash, [](char c) { return is_word_char(c) || c == '-'; }) &&
      std::ranges::count_if(hash, is_uppercase) + std::ranges::count_if(hash, is_digit) >= 2;
  if (is_hash) stem = head;
  return is_hash;
}

}  // namespace

std::string mask_path_tokens(std::string_view path) {
  constexpr std::size_t kMinIdSize = 4;
  constexpr std::size_t kMinHashSize = 6;
  constexpr std::size_t kMinBase32HashSize = 26;
  path = path.substr(0, path.find('?'));
  if (std::string_view stem = path;
      take_any_suffix(stem, {".js", ".mjs", ".cjs"}) && take_bundle_hash(stem)) {
    path = stem;
  }
  if (std::string_view stem = path;
      !take_trailing(stem, [](char c) { return is_digit(c) || c == '.'; }).empty() &&
      stem.ends_with(".so")) {
    path = stem;
  }
  TextEditor editor(path);
  for_each_token<is_alphanumeric>(path, [&](const Token& token) {
    if (starts_with_uuid(path.substr(token.prefix.size()))) {
      return editor.replace_range(token.prefix.size(), kUuidLayout.size(), "*");
    }
    if (is_hex_number(token.text, kMinHashSize) ||
        (token.text.size() >= kMinBase32HashSize && std::ranges::any_of(token.text, is_digit))) {
      return editor.replace_token(token, "*");
    }
    std::string_view letters = token.text;
    const std::size_t digit_count = take_trailing(letters, is_digit).size();
    std::string_view head = token.prefix;
    std::string_view tail = token.suffix;
    const bool starts_version = take_prefix(tail, ".") && !tail.empty() && is_digit(tail[0]);
    const bool ends_version =
        letters.empty() && take_suffix(head, ".") && !head.empty() && is_digit(head.back());
    if (digit_count >= kMinIdSize || (digit_count > 0 && (starts_version || ends_version))) {
      editor.replace_range(token.prefix.size() + letters.size(), digit_count, "*");
    }
  });
  return editor.build_text();
}

}  // namespace flamediff
