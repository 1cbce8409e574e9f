#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "flamediff/base/pattern.h"
#include "flamediff/profile/frame.h"

namespace flamediff {

/// `--category NAME=REGEX`, matched against a frame's text, name and location.
struct CategoryRule {
  std::string name;
  Pattern pattern;
};

/// Whose code a function is: Ours, Third-party, Standard library, Kernel and so on. The user's
/// rules come before the built-in ones.
[[nodiscard]] std::string_view get_category(const Frame& frame,
                                            const std::vector<CategoryRule>& rules);

}  // namespace flamediff
