#include "flamediff/profile/frame.h"

#include <fmt/format.h>

#include <string>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

/// Replaces the `part` that starts `text`, or else its last occurrence.
std::string_view replace_text_part(std::string_view text, std::string_view part,
                                   std::string_view replacement, StringArena& strings) {
  if (text == part) return replacement;
  const std::size_t offset = text.starts_with(part) ? 0 : text.rfind(part);
  if (offset == std::string_view::npos) return text;
  return strings.copy_string(std::string(text).replace(offset, part.size(), replacement));
}

}  // namespace

Frame replace_name(Frame frame, std::string_view name, StringArena& strings) {
  frame.text = replace_text_part(frame.text, frame.name, name, strings);
  frame.name = name;
  return frame;
}

Frame replace_location(Frame frame, std::string_view location, StringArena& strings) {
  // An unresolved frame is named after its module: `[libz.so.1]`.
  if (std::string_view module = frame.name; take_prefix(module, "[") && take_suffix(module, "]") &&
                                            module == get_base_name(frame.location)) {
    const std::string name = fmt::format("[{}]", get_base_name(location));
    frame = replace_name(frame, strings.copy_string(name), strings);
  }
  if (frame.location_in_text) {
    if (frame.name == frame.location) frame.name = location;
    frame.text = replace_text_part(frame.text, frame.location, location, strings);
  }
  frame.location = location;
  return frame;
}

Frame append_location(Frame frame, StringArena& strings) {
  frame.text = strings.copy_string(fmt::format("{} ({})", frame.text, frame.location));
  frame.location_in_text = frame.text_is_synthetic = true;
  return frame;
}

Frame append_position(Frame frame, StringArena& strings) {
  if (frame.position.line == 0) return frame;
  std::string suffix = fmt::format(":{}", frame.position.line);
  if (frame.position.column != 0) suffix += fmt::format(":{}", frame.position.column);
  const bool is_parenthesized = frame.location_in_text && frame.text.ends_with(')');
  std::string text(frame.text);
  frame.text = strings.copy_string(text.insert(text.size() - (is_parenthesized ? 1 : 0), suffix));
  frame.location = strings.copy_string(std::string(frame.location) + suffix);
  return frame;
}

}  // namespace flamediff
