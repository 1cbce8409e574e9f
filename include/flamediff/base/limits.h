#pragma once

#include <cstddef>

#include "flamediff/base/error.h"

// Input past these is refused. docs/formats.md states them for users.

namespace flamediff {

/// The input exceeds a limit. `read_profile` adds the file name and line to the message.
class LimitError : public Error {
 public:
  using Error::Error;
};

}  // namespace flamediff

namespace flamediff::limits {

constexpr std::size_t kLineBytes = std::size_t{64} << 20;
constexpr std::size_t kStackDepth = 100'000;
constexpr std::size_t kTreeNodes = 100'000'000;
constexpr std::size_t kMetrics = 4096;
constexpr std::size_t kJsonNesting = 2'000;
constexpr std::size_t kPprofBytes = std::size_t{2} << 30;
/// Far above any real count, and low enough that sums of squares stay finite.
constexpr double kAmount = 1e100;

}  // namespace flamediff::limits
