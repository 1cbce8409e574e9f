#include <optional>
#include <ranges>
#include <vector>

#include "flamediff/base/scan.h"
#include "flamediff/formats/input_format.h"

namespace flamediff {
namespace {

/// Whether `text` is ``module`function+0x1a`` or a bare address.
bool is_dtrace_frame(std::string_view text) { return text.contains('`') || text.starts_with("0x"); }

/// The heading, and lines such as `0  64091  :tick-60s` that name the probe that fired.
bool is_dtrace_probe_line(std::string_view text) {
  const std::string_view cpu = take_first_word(text);
  const std::string_view probe_id = take_first_word(text);
  return ((cpu == "CPU" && probe_id == "ID") || (is_digits(cpu) && is_digits(probe_id))) &&
         take_first_word(text).contains(':');
}

/// Takes the count that ends an entry: alone on its line, or after padding that follows a key.
std::optional<std::string_view> take_dtrace_count(std::string_view& text) {
  std::string_view rest = text;
  const std::string_view digits = take_trailing(rest, is_digit);
  if (digits.empty() || !(rest.empty() || rest.ends_with("  "))) return std::nullopt;
  text = trim(rest);
  return digits;
}

/// Whether the next line is a frame. A blank line or a key follows every count.
bool is_frame_next(Input& input) {
  constexpr std::size_t kLookaheadBytes = 1024;
  std::string_view bytes = input.peek(kLookaheadBytes).substr(0, kLookaheadBytes);
  return is_dtrace_frame(trim(take_until(bytes, '\n')));
}

}  // namespace

DetectionScore score_dtrace_header(const InputHeader& header) {
  if (!header.bytes.contains('`')) return DetectionScore::kNone;
  bool follows_frame = false;
  for (std::string_view bytes = header.bytes; !bytes.empty();) {
    std::string_view text = trim(take_until(bytes, '\n'));
    if (text.empty()) continue;
    const bool has_count = take_dtrace_count(text).has_value();
    if (follows_frame && has_count && !text.contains('`')) return DetectionScore::kStructure;
    follows_frame = (text.contains('`') || (follows_frame && is_dtrace_frame(text))) &&
                    !has_count && !is_digits(take_last_word(text));
  }
  return DetectionScore::kNone;
}

void parse_dtrace(Input& input, const ReadOptions& /*options*/, ProfileBuilder& builder) {
  constexpr std::size_t kFrameIndent = 14;
  std::vector<FrameId> stack;   // The scalar keys, such as `execname`, which become roots.
  std::vector<FrameId> frames;  // Leaf first. A blank line separates stack() from ustack().
  const auto append_key = [&](std::string_view key) {
    Frame frame = make_plain_frame(key);
    frame.role = Role::kThread;
    stack.push_back(builder.intern_frame(frame));
  };
  while (std::optional<std::string_view> line = input.read_line()) {
    const std::size_t indent = take_leading(*line, is_blank).size();
    std::string_view text = trim(*line);
    if (text.starts_with("dtrace: ") && text.contains(" drop")) {
      builder.mark_incomplete(input.make_line_error(text).what());
    }
    if (text.empty() || text.starts_with("dtrace: ") || is_dtrace_probe_line(text)) continue;
    if (const std::optional<std::string_view> digits = take_dtrace_count(text)) {
      const auto count = static_cast<double>(parse_digits(*digits));
      if (!text.empty()) append_key(text);
      // A numeric key before the stack, such as `pid`, is printed like a count. It is ignored.
      if (frames.empty() && is_frame_next(input)) continue;
      if (frames.empty()) frames.push_back(builder.intern_frame("[no stack]"));
      stack.append_range(frames | std::views::reverse);
      builder.add_sample(stack, {count});
      stack.clear();
      frames.clear();
    } else if (is_dtrace_frame(text) || indent >= kFrameIndent) {
      frames.push_back(builder.intern_frame(text));
    } else if (indent > 0) {
      append_key(text);
    }
    check_stack_depth(stack.size() + frames.size());
  }
  if (!frames.empty())
    throw input.make_line_error("the file is cut off: the last stack has no count");
}

}  // namespace flamediff
