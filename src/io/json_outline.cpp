#include "flamediff/io/json_outline.h"

#include <vector>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

constexpr std::uint64_t kEmptyPathHash = 0xCBF29CE484222325;

/// FNV-1a, since a path's hash must follow from its parent's.
std::uint64_t extend_path_hash(std::uint64_t hash, std::string_view text) {
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return hash;
}

bool starts_with_json_member(std::string_view text) {
  const std::string_view opening =
      take_leading(text, [](char c) { return is_blank(c) || c == '\n' || c == '{' || c == '['; });
  return opening.contains('{') && text.starts_with('"');
}

}  // namespace

JsonOutline::JsonOutline(std::string_view prefix) {
  if (!starts_with_json_member(prefix)) return;
  std::vector<std::uint64_t> open_hashes;
  std::uint64_t hash = kEmptyPathHash;
  std::string_view last_string;
  for (std::size_t index = 0; index < prefix.size(); ++index) {
    const char c = prefix[index];
    if (c == '"') {
      const std::size_t start = ++index;
      while (index < prefix.size() && prefix[index] != '"') index += prefix[index] == '\\' ? 2 : 1;
      last_string = prefix.substr(start, index - start);
    } else if (c == '{' || c == '[') {
      open_hashes.push_back(hash);
      if (c == '[') hash = extend_path_hash(hash, "[]");
    } else if (open_hashes.empty()) {
      continue;
    } else if (c == ':') {
      hash = open_hashes.back();
      hash =
          extend_path_hash(extend_path_hash(hash, hash == kEmptyPathHash ? "" : "."), last_string);
      path_hashes_.insert(hash);
    } else if (c == '}' || c == ']') {
      hash = open_hashes.back();
      open_hashes.pop_back();
    }
  }
}

bool JsonOutline::has_path(std::string_view path) const {
  return path_hashes_.contains(extend_path_hash(kEmptyPathHash, path));
}

}  // namespace flamediff
