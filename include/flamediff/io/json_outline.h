#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_set>

namespace flamediff {

/// The member paths that occur in a prefix of a JSON document, for format detection.
class JsonOutline {
 public:
  explicit JsonOutline(std::string_view prefix);

  /// Whether the text starts like an object, or an array of objects.
  [[nodiscard]] bool is_json() const { return !path_hashes_.empty(); }

  /// `path` is as for JsonRoutes and ends in a member name: `nodes[].callFrame` or `[].ph`.
  [[nodiscard]] bool has_path(std::string_view path) const;

 private:
  std::unordered_set<std::uint64_t> path_hashes_;
};

}  // namespace flamediff
