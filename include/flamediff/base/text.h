#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Names from a profile are any bytes at all. These make them safe to show.

namespace flamediff {

/// `bytes` as UTF-8, with `\xE9` in place of each invalid byte, so that names stay distinct.
[[nodiscard]] std::string escape_invalid_utf8(std::string_view bytes);

/// As `escape_invalid_utf8`, and escapes what XML forbids or a terminal would obey. Tabs stay.
[[nodiscard]] std::string make_printable(std::string_view bytes);

/// As `make_printable`, with a space for each tab, and cut to `max_columns`.
[[nodiscard]] std::string format_single_line(std::string_view bytes, std::size_t max_columns);

/// A JSON string, quotes included, that is also safe inside a script element or a terminal.
[[nodiscard]] std::string quote_json(std::string_view bytes);

/// The width of UTF-8 text in a monospace font.
[[nodiscard]] std::size_t count_columns(std::string_view text);

/// UTF-8 text cut between characters to `max_columns`, ending in `…` if it was cut.
[[nodiscard]] std::string truncate_to_columns(std::string_view text, std::size_t max_columns);

/// Replaces every `from`, which must not be empty.
[[nodiscard]] std::string replace_all(std::string_view text, std::string_view from,
                                      std::string_view to);

}  // namespace flamediff
