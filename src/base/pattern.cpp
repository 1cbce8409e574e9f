#include "flamediff/base/pattern.h"

#include <re2/re2.h>

#include "flamediff/base/error.h"
#include "flamediff/base/text.h"

namespace flamediff {

Pattern::Pattern(std::string_view expression, std::string_view origin)
    : compiled_(std::make_shared<RE2>(expression, RE2::Quiet)) {
  if (compiled_->ok()) return;
  const RE2::ErrorCode code = compiled_->error_code();
  const bool is_perl_syntax = code == RE2::ErrorBadPerlOp || code == RE2::ErrorBadEscape;
  throw Error("{}: bad regular expression: {}{}", origin, compiled_->error(),
              is_perl_syntax ? " (RE2 has no lookahead or backreferences)" : "");
}

bool Pattern::matches_text(std::string_view text) const {
  return RE2::PartialMatch(escape_invalid_utf8(text), *compiled_);
}

void Pattern::check_replacement(std::string_view replacement, std::string_view origin) const {
  std::string reason;
  if (!compiled_->CheckRewriteString(replacement, &reason)) throw Error("{}: {}", origin, reason);
}

bool Pattern::replace(std::string& text, std::string_view replacement) const {
  std::string repaired = escape_invalid_utf8(text);
  if (RE2::GlobalReplace(&repaired, *compiled_, replacement) == 0) return false;
  text = std::move(repaired);
  return true;
}

}  // namespace flamediff
