#pragma once

#include <string>
#include <string_view>

#include "flamediff/base/scan.h"

namespace flamediff {

/// `text` with `0x...` in place of every hexadecimal number such as `0x1f2e`.
[[nodiscard]] inline std::string mask_hex_numbers(std::string_view text) {
  std::string masked;
  for (std::size_t index = 0; (index = text.find("0x")) != std::string_view::npos;) {
    masked += text.substr(0, index + 2);
    text.remove_prefix(index + 2);
    if (!take_leading(text, is_hex_digit).empty()) masked += "...";
  }
  masked += text;
  return masked;
}

}  // namespace flamediff
