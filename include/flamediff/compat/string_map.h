#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace flamediff {

struct StringHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
};

/// A hash map that `find` searches by string_view, without a copy.
template <typename Value>
using StringMap = std::unordered_map<std::string, Value, StringHash, std::equal_to<>>;

}  // namespace flamediff
