#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace flamediff {

/// A fault that the user can act on. The message says where and why, in one line.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// What `errno` means, such as "No such file or directory".
[[nodiscard]] std::string get_errno_message();

}  // namespace flamediff
