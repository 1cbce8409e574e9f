#pragma once

#include <cstdint>
#include <string_view>

#include "flamediff/profile/profile.h"

namespace flamediff::test {

[[nodiscard]] inline double sum_profile(const Profile& profile) {
  return profile.runs.back().get_total();
}

/// Sums the stacks whose leaf, or any frame if `includes_callees`, has this function name.
[[nodiscard]] inline double sum_function(const Profile& profile, std::string_view name,
                                         bool includes_callees = false) {
  double sum = 0;
  for (const auto& [leaf, value] : profile.runs.back().stacks) {
    bool is_match = false;
    for (NodeId node = leaf; node != kRoot;
         node = includes_callees ? profile.tree[node].parent : kRoot) {
      is_match = is_match || profile.frames[profile.tree[node].frame].name == name;
    }
    if (is_match) sum += value;
  }
  return sum;
}

[[nodiscard]] inline double sum_line(const Profile& profile, std::string_view name,
                                     std::uint32_t line) {
  double sum = 0;
  for (const LineValue& entry : profile.runs.back().line_values) {
    if (profile.frames[entry.frame].name == name && entry.line == line) sum += entry.value;
  }
  return sum;
}

}  // namespace flamediff::test
