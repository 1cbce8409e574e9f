#include "flamediff/view/source_url.h"

#include <algorithm>

#include "flamediff/base/error.h"
#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"

namespace flamediff {
namespace {

/// Percent-encodes all bytes but letters, digits and `unreserved`.
std::string encode_url_text(std::string_view text, std::string_view unreserved) {
  std::string encoded;
  for (const char c : text) {
    if (is_word_char(c) || unreserved.contains(c)) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

/// Excludes modules and the runtime's placeholders, such as `libc.so.6` and `<frozen runpy>`.
bool is_source_file(std::string_view path) {
  const std::string_view name = get_base_name(path);
  const auto is_module_extension = [&](std::string_view extension) {
    return name.ends_with(extension);
  };
  return name.contains('.') && !path.starts_with('[') && !path.starts_with('<') &&
         !path.starts_with("node:") && !name.contains(".so.") &&
         std::ranges::none_of(std::array{".so", ".dll", ".dylib", ".exe", ".map"},
                              is_module_extension);
}

}  // namespace

std::string sanitize_http_url(std::string_view url, std::string_view option) {
  if (!url.starts_with("https://") && !url.starts_with("http://"))
    throw Error("{} takes an http or https URL, not '{}'", option, url);
  return encode_url_text(url, "-.~/:?#@!$&*+,;=%{}");
}

SourceUrl::SourceUrl(std::string_view url_template)
    : template_(sanitize_http_url(url_template, "--source-url")) {
  if (!url_template.contains("{file}"))
    throw Error("--source-url needs {{file}} in its URL, which '{}' lacks", url_template);
}

std::string SourceUrl::format_file_url(const Frame& frame) const {
  if (template_.empty()) return "";
  std::string_view path = frame.location;
  // A location may end in `:line` or `:line:column`.
  for (std::string_view rest = path;
       !take_trailing(rest, is_digit).empty() && take_suffix(rest, ":");)
    path = rest;
  take_prefix(path, "file://");
  if (!is_source_file(path)) return "";
  take_prefix(path, "./");
  if (template_.contains("/{file}")) take_prefix(path, "/");
  return replace_all(template_, "{file}", encode_url_text(replace_all(path, "\\", "/"), "-.~/"));
}

std::string SourceUrl::format_url(const Frame& frame, std::uint64_t line) const {
  return replace_all(
      format_file_url(frame), "{line}",
      std::to_string(line != 0 ? line : std::max<std::uint64_t>(frame.position.line, 1)));
}

}  // namespace flamediff
