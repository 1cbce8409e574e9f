#pragma once

#include <cstdint>
#include <string>

namespace flamediff {

/// How many counts end a line of folded text.
enum class Columns : std::uint8_t { kDetect, kOne, kTwo };

struct ReadOptions {
  std::string input_format;  ///< A format's name; empty to detect it.
  std::string metric;        ///< Which measurement to read; empty for the file's default.
  Columns columns = Columns::kDetect;
};

}  // namespace flamediff
