#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "flamediff/profile/frame.h"

namespace flamediff {

/// `url` with spaces, quotes and brackets percent-encoded. Throws an Error that names `option`
/// unless it is an http or https URL.
[[nodiscard]] std::string sanitize_http_url(std::string_view url, std::string_view option);

/// `--source-url`: a template with `{file}` and optionally `{line}`.
class SourceUrl {
 public:
  /// Makes no links.
  SourceUrl() = default;
  /// Throws an Error unless `url_template` is an http or https URL that contains `{file}`.
  explicit SourceUrl(std::string_view url_template);

  /// The URL of the frame's source file, with `{line}` left in it. Empty if there is no template
  /// or the frame's location is no source file. It has no spaces, quotes or brackets, but `&`
  /// still needs escaping in XML.
  [[nodiscard]] std::string format_file_url(const Frame& frame) const;

  /// As `format_file_url`, at `line`, or at the frame's definition if `line` is 0.
  [[nodiscard]] std::string format_url(const Frame& frame, std::uint64_t line) const;

 private:
  std::string template_;
};

}  // namespace flamediff
