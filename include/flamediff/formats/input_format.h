#pragma once

#include <cstdint>
#include <string_view>

#include "flamediff/formats/options.h"
#include "flamediff/io/input.h"
#include "flamediff/io/json_outline.h"
#include "flamediff/profile/profile_builder.h"

namespace flamediff {

/// How strongly a file's header indicates a format. The highest score wins; a tie is an error.
enum class DetectionScore : std::uint8_t {
  kNone,
  kPartial,      ///< Some of the header fits, so that the parser can report what is wrong.
  kHeuristic,    ///< The header fits a grammar that other formats' text may also fit.
  kStructure,    ///< The header has records or JSON members that are specific to the format.
  kMagicNumber,  ///< The file declares its format.
};

constexpr std::size_t kHeaderBytes = std::size_t{128} << 10;

/// The first kHeaderBytes of `input`, which are not consumed.
[[nodiscard]] inline std::string_view peek_header(Input& input) {
  return input.peek(kHeaderBytes).substr(0, kHeaderBytes);
}

/// The start of a decompressed file.
struct InputHeader {
  explicit InputHeader(std::string_view first_bytes) : bytes(first_bytes), json(first_bytes) {}

  std::string_view bytes;  ///< At most kHeaderBytes; may end inside a record.
  JsonOutline json;
};

struct InputFormat {
  std::string_view name;          ///< The value of --input-format.
  std::string_view display_name;  ///< For messages and `Profile::format`.
  bool has_metrics;
  DetectionScore (*score_header)(const InputHeader&);
  /// Throws an Error with the file name and position if the input is malformed.
  void (*parse_input)(Input&, const ReadOptions&, ProfileBuilder&);
};

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage)
#define FLAMEDIFF_INPUT_FORMAT(id, ...)                                        \
  [[nodiscard]] DetectionScore score_##id##_header(const InputHeader& header); \
  void parse_##id(Input& input, const ReadOptions& options, ProfileBuilder& builder);
#include "flamediff/formats/format_list.inc"
#undef FLAMEDIFF_INPUT_FORMAT

}  // namespace flamediff
