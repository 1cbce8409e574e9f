#include "flamediff/match/rules/rules.h"

namespace flamediff {
namespace {

bool is_anonymous_name(std::string_view name) {
  static constexpr SuffixSet kNames{"(anonymous)", "<anonymous>", "(anonymous function)",
                                    "<lambda>",    "<genexpr>",   "<listcomp>",
                                    "<dictcomp>",  "<setcomp>",   "{closure}"};
  return name.empty() || kNames.matches_end(name);
}

void apply_function_rules(RuleContext& context) {
  Frame& frame = context.frame;
  if (!frame.location_in_text) {
    strip_code_marks(context);
    parse_source_position(context);
  } else if (frame.position.column != 0 && is_script_path(frame.location)) {
    frame.identity = Identity::kDefinition;
  }
  if (is_anonymous_name(frame.name)) {
    if (!frame.location_in_text && !frame.location.empty()) {
      frame = append_location(frame, context.strings);
    }
    if (frame.position.line != 0) frame.identity = Identity::kAnonymous;
    return;
  }
  mask_name_tokens(context);
  if (frame.identity == Identity::kGenerated || frame.identity == Identity::kAnonymous) return;
  parse_sequence_numbers(context);
  if (context.token_hash != 0 && frame.identity != Identity::kSequence) {
    frame.identity = Identity::kHashed;
    frame.position = {context.token_hash};
  }
  detect_pool_thread(context);
}

}  // namespace

std::string_view RuleContext::concatenate(std::initializer_list<std::string_view> parts) const {
  std::string text;
  for (const std::string_view part : parts) text += part;
  return strings.copy_string(text);
}

std::optional<std::uint64_t> take_numeric_id(std::string_view& text) {
  const bool is_hex = take_prefix(text, "0x");
  const std::string_view digits = take_leading(text, is_hex ? is_hex_digit : is_digit);
  if (digits.empty()) return std::nullopt;
  return parse_digits(digits, is_hex ? 16 : 10);
}

std::uint32_t apply_builtin_rules(Frame& frame, StringArena& strings, FrameDialect dialect) {
  if (frame.role != Role::kFunction && frame.role != Role::kThread) return 0;
  if (frame.text.starts_with("RegExp:")) return 0;  // V8 appends the pattern, which is any text.
  RuleContext context{frame, strings, dialect, CharacterSet(frame.text)};
  if (frame.identity == Identity::kText) context.set_sampled_position(frame.position);
  const bool is_unsplit = !frame.location_in_text && frame.name == frame.text;
  if (is_unsplit && parse_thread_frame(context) == RuleResult::kStop) return 0;
  if (frame.role == Role::kThread) return 0;

  const bool is_kernel = is_unsplit && take_suffix(frame.text, "_[k]");
  if (is_kernel) frame.name = frame.text;
  apply_function_rules(context);
  // The mark stays in the text: a kernel function is not the library function of the same name.
  if (is_kernel) {
    frame.text = context.concatenate({frame.text, "_[k]"});
    if (frame.location.empty()) frame.location = kKernelLocation;
  }
  if (frame.identity == Identity::kText) frame.position = {};
  return frame.identity == Identity::kAnonymous ? 0 : context.sampled_line;
}

}  // namespace flamediff
