#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flamediff/compat/string_map.h"

namespace flamediff {

/// What `--nameattr` gives the frames of one name.
struct NameAttributes {
  std::optional<std::string> tooltip;
  bool is_link = false;
  std::vector<std::pair<std::string, std::string>> attributes;

  /// Of the frame's `g` element or, for a link, its `a`.
  [[nodiscard]] std::string format_start_tag() const;
};

using NameAttributeMap = StringMap<NameAttributes>;

/// Throws an Error with `file_name` and the line if one is malformed.
[[nodiscard]] NameAttributeMap parse_name_attributes(std::string_view text,
                                                     std::string_view file_name);

/// Decodes valid XML entities, which scripts written for flamegraph.pl had to use, and leaves
/// every other `&` as it is.
[[nodiscard]] std::string decode_entities(std::string_view text);

}  // namespace flamediff
