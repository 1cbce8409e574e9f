#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace flamediff {

/// A regular expression in RE2's syntax, for names that may not be valid UTF-8.
class Pattern {
 public:
  /// Throws an Error that begins with `origin`, such as the option that gave the expression.
  Pattern(std::string_view expression, std::string_view origin);

  [[nodiscard]] bool matches_text(std::string_view text) const;

  /// Throws unless `replacement` refers only to groups (`\1`) that the expression has.
  void check_replacement(std::string_view replacement, std::string_view origin) const;

  /// Replaces every match, and says whether there was one.
  bool replace(std::string& text, std::string_view replacement) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace flamediff
